"""A kernel's websocket, with no server behind it."""

from unittest.mock import Mock

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from jupyter_server.services.kernels.websocket import KernelWebsocketHandler

from vadviz.serving.sockets import Connection


def test_a_connection_sends_at_once(monkeypatch):
    monkeypatch.setattr(ZMQChannelsWebsocketConnection, "connect", lambda _: "connecting")
    handler = Mock(KernelWebsocketHandler)
    assert Connection(websocket_handler=handler).connect() == "connecting"
    handler.set_nodelay.assert_called_once_with(True)
