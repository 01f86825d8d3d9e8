"""A malformed frame closes its own websocket, under each of Jupyter's two protocols."""

import json
import struct
from contextlib import contextmanager

import psutil
import pytest
from jupyter_server.services.kernels.connection.base import (
    deserialize_binary_message,
    serialize_binary_message,
    serialize_msg_to_ws_v1,
)
from websockets.exceptions import ConnectionClosed

from tests.browser import harness
from tests.serving.visitor import PATIENCE, PROTOCOL, Visitor

pytestmark = pytest.mark.slow

HEADER = {"msg_id": "mine", "msg_type": "kernel_info_request", "session": "visitor", "version": "5.3"}
MESSAGE = {"header": HEADER, "parent_header": {}, "metadata": {}, "content": {}}
PARTS = [json.dumps(part).encode() for part in MESSAGE.values()]
WHOLE = serialize_msg_to_ws_v1(PARTS, "shell")
LEGACY = {**MESSAGE, "channel": "shell"}
MALFORMED = {
    PROTOCOL: {
        "junk": b"junk",
        "a huge count": b"junk" * 20,
        "empty": b"",
        "text": "junk",
        "cut short": WHOLE[:-20],
        "overlapping parts": struct.pack("<9001Q", 9000, *[0, 2**20] * 4500).ljust(2**20),
        "a million buffers": serialize_msg_to_ws_v1(PARTS + [b""] * 10**6, "shell"),
        "no content": serialize_msg_to_ws_v1(PARTS[:3], "shell"),
        "content that is not JSON": serialize_msg_to_ws_v1([*PARTS[:3], b"junk"], "shell"),
    },
    None: {
        "junk": b"junk",
        "empty": b"",
        "text": "junk",
        "a list": "[]",
        "no header": "{}",
        "deep": "[" * 10**5,
        "overlapping parts": struct.pack(">9001I", 9000, *[0, 2**20] * 4500).ljust(2**20),
    },
}


@contextmanager
def memory_limit(server):
    """Without the guard, these frames take all the memory that the server can get."""
    if not hasattr(psutil, "RLIMIT_AS"):
        pytest.skip("needs Linux, to limit the server's memory")
    soft, hard = server.rlimit(psutil.RLIMIT_AS)
    server.rlimit(psutil.RLIMIT_AS, (server.memory_info().vms + 2**29, hard))
    yield
    server.rlimit(psutil.RLIMIT_AS, (soft, hard))  # not after a failure, when it may still be growing


def close_code(visitor, protocol, frame):
    visitor.connect(protocol=protocol)
    visitor.socket.send(frame)
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            visitor.socket.recv(PATIENCE / 4)
    return closed.value.rcvd and closed.value.rcvd.code


def assert_each_is_refused(visitor, server):
    with memory_limit(server):
        for protocol, frames in MALFORMED.items():
            for name, frame in frames.items():
                assert close_code(visitor, protocol, frame) == 1007, (protocol, name)


def test_a_malformed_frame_closes_only_its_own_socket(school, visitor):
    bystander, sender = visitor().arrive(), visitor().arrive()
    (log,) = school.folder.glob("server-*.log")
    before, own = log.read_text(), sender.socket
    assert_each_is_refused(sender, school.process)
    sender.socket = own
    assert bystander.fill()["steps"] and sender.fill()["steps"]
    assert log.read_text() == before


@pytest.mark.parametrize(
    "frame",
    [json.dumps(LEGACY), serialize_binary_message({**LEGACY, "buffers": [b"", b"abc"]})],
    ids=["text", "binary"],
)
def test_a_sound_frame_of_the_legacy_protocol_is_answered(visitor, frame):
    pupil = visitor()
    pupil.load()
    pupil.connect(protocol=None)
    pupil.socket.send(frame)
    frames = iter(lambda: pupil.socket.recv(PATIENCE), None)
    # A widget's update may come first, and with its buffers that is a binary frame.
    messages = (
        json.loads(one) if isinstance(one, str) else deserialize_binary_message(one) for one in frames
    )
    reply = next(message for message in messages if message["channel"] == "shell")
    assert (reply["msg_type"], reply["parent_header"]["msg_id"]) == ("kernel_info_reply", "mine")


def test_jupyterlab_has_the_same_guard(tmp_path):
    with (
        harness.server(["vadviz", "lab", "notebooks"], tmp_path) as (address, server),
        Visitor(address) as user,
    ):
        user.request(f"lab?token={harness.TOKEN}")
        user.kernel_id = user.request("api/kernels", "POST").json()["id"]
        assert_each_is_refused(user, server)
        user.connect()
        asked = user.send("kernel_info_request", {})
        while user.receive()["parent"] != asked:
            pass
