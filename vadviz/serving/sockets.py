"""Kernel websockets that send at once, and that close on a malformed frame."""

import json
import struct
from typing import Any

from jupyter_server.services.kernels.connection.base import deserialize_msg_from_ws_v1
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection

V1_PROTOCOL = "v1.kernel.websocket.jupyter.org"
MOST_OFFSETS = 10_000  # a message has six, and one more for each buffer
INVALID_DATA = 1007  # a close code of RFC 6455


class Connection(ZMQChannelsWebsocketConnection):
    """The `kernel_websocket_connection_class` of both servers."""

    def connect(self) -> Any:
        # Nagle's algorithm would hold a fill for up to 40 ms, until the message before it is acknowledged.
        self.websocket_handler.set_nodelay(True)
        return super().connect()

    def handle_incoming_message(self, frame: str) -> None:
        try:
            check_frame(frame, self.subprotocol)
            super().handle_incoming_message(frame)
        except Exception as error:  # Tornado too would drop the socket, but with a traceback and no reason
            self.log.warning("Closed a kernel's websocket on a malformed message: %.200r", error)
            self.websocket_handler.close(INVALID_DATA, "That is not a Jupyter message.")


def check_frame(frame: str | bytes, protocol: str | None) -> None:
    """Raise for what Jupyter would trust. It refuses the rest itself, such as text that is not JSON."""
    if isinstance(frame, str):
        return
    if protocol != V1_PROTOCOL:
        _check_offsets(frame, ">", "I")
        return
    _check_offsets(frame, "<", "Q")
    _, parts = deserialize_msg_from_ws_v1(frame)
    # Under this protocol they reach the kernel unread, and it would print a traceback for each.
    if [type(json.loads(part)) for part in parts[:4]] != [dict] * 4:
        raise ValueError("The header, parent header, metadata and content must be JSON objects.")


def _check_offsets(frame: bytes, byte_order: str, integer: str) -> None:
    """A binary frame begins with a count, and then that many offsets of its parts.

    Jupyter loops as often as the count says, and copies each part even if they overlap.
    """
    width = struct.calcsize(byte_order + integer)
    (count,) = struct.unpack_from(byte_order + integer, frame)
    if not 1 <= count <= min(MOST_OFFSETS, len(frame) // width - 1):
        raise ValueError(f"A frame of {len(frame)} bytes claims {count} offsets.")
    offsets = struct.unpack_from(f"{byte_order}{count}{integer}", frame, width)
    bounds = [width * (count + 1), *offsets, len(frame)]
    if bounds != sorted(bounds):
        raise ValueError("The frame's parts overlap, or lie outside it.")
