"""Kernel websockets that send at once."""

from typing import Any

from jupyter_server.services.kernels.websocket import KernelWebsocketHandler


def send_without_delay() -> None:
    """Turn off Nagle's algorithm, for which the server has no setting.

    With it, a fill waits up to 40 ms for the browser to acknowledge the status message before it.
    """
    original = KernelWebsocketHandler.open

    async def open_promptly(self: KernelWebsocketHandler, *args: Any, **kwargs: Any) -> None:
        self.set_nodelay(True)
        await original(self, *args, **kwargs)

    KernelWebsocketHandler.open = open_promptly  # type: ignore[method-assign]
