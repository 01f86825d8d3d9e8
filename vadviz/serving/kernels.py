"""Who holds which kernel, and when they lose it. Voila builds its pool on top of this class."""

import asyncio
from datetime import UTC, datetime
from typing import Any

from jupyter_server.auth import Authorizer
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager, ServerKernelManager
from tornado.web import HTTPError
from traitlets import Int

from vadviz.serving import forking

RELOAD_SECONDS = 1  # a reload's request can overtake the old page's farewell


class Kernel(ServerKernelManager):
    # Jupyter defines this on the manager of all kernels, but reads it here, and the websocket then dies.
    traceback_replacement_message = "The server could not do that."

    async def _async_pre_start_kernel(self, **options: Any) -> Any:
        if forking.AVAILABLE:  # Jupyter's own way to name a provisioner needs an installed entry point
            self.provisioner = forking.Provisioner(
                kernel_id=options["kernel_id"], kernel_spec=self.kernel_spec, parent=self
            )
        return await super()._async_pre_start_kernel(**options)


class Kernels(AsyncMappingKernelManager):
    places = Int(1, config=True)

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.arriving = 0  # visitors who have a place, and wait for its kernel
        self.loading: set[str] = set()  # kernels whose page is still being written
        self._owners: dict[str, str] = {}
        self._queue = asyncio.Lock()

    @property
    def taken(self) -> int:
        return self.arriving + len(self._owners)

    def owner(self, kernel_id: str) -> str | None:
        return self._owners.get(kernel_id)

    async def admit(self, visitor: str) -> tuple[asyncio.Task, list[str], str] | None:
        """A warm kernel's rendering, its page so far and its id, or None if every place is taken."""
        if self.taken >= self.places and visitor in self._owners.values():
            await asyncio.sleep(RELOAD_SECONDS)
            for kernel_id, owner in list(self._owners.items()):
                if owner == visitor and self._abandoned(kernel_id):
                    await self.release(kernel_id)
        if self.taken >= self.places:
            return None
        self.arriving += 1
        try:
            async with self._queue:  # Voila refills its pool only after it has handed a kernel over
                return await self._hand_over(visitor)
        finally:
            self.arriving -= 1

    async def release(self, kernel_id: str) -> None:
        if self._owners.pop(kernel_id, None) and kernel_id in self:
            await self.shutdown_kernel(kernel_id, now=True)  # it has nothing to save

    def touch(self, kernel_id: str) -> None:
        """Start the wait before culling afresh."""
        if kernel_id in self:
            kernel: Any = self.get_kernel(kernel_id)
            kernel.last_activity = datetime.now(UTC)

    def notify_disconnect(self, kernel_id: str) -> None:
        super().notify_disconnect(kernel_id)
        self.touch(kernel_id)

    def remove_kernel(self, kernel_id: str) -> Any:
        self._owners.pop(kernel_id, None)
        return super().remove_kernel(kernel_id)

    async def cull_kernel_if_idle(self, kernel_id: str) -> None:
        if kernel_id in self._owners and kernel_id not in self.loading:
            await super().cull_kernel_if_idle(kernel_id)

    async def shutdown_all(self, now: bool = True) -> None:  # type: ignore[override]
        await super().shutdown_all(now=now)

    def _abandoned(self, kernel_id: str) -> bool:
        return kernel_id not in self.loading and not self._kernel_connections.get(kernel_id)

    async def _hand_over(self, visitor: str) -> tuple[asyncio.Task, list[str], str]:
        pool: Any = self  # as Voila has extended it
        for _ in range(pool.get_pool_size(pool.notebook_path) + 1):  # those that waited may have died
            rendering, page, kernel_id = await pool.get_rendered_notebook(pool.notebook_path)
            if kernel_id in self and await pool.get_kernel(kernel_id).is_alive():
                self._owners[kernel_id] = visitor
                self.loading.add(kernel_id)
                return rendering, page, kernel_id
            rendering.cancel()
        self.log.error("Kernels die as soon as they start. If memory is short, lower --visitors.")
        raise HTTPError(500)


class OwnKernelOnly(Authorizer):
    """A kernel's id is not enough to use it: the request must come from the browser that it was given to."""

    def is_authorized(self, handler: Any, user: Any, action: str, resource: str) -> bool:
        kernels, kernel_id = handler.kernel_manager, handler.path_kwargs["kernel_id"]
        # A kernel that is gone answers 404, which tells its page to stop trying.
        return kernel_id not in kernels or kernels.owner(kernel_id) == user.username
