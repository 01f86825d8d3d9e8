"""The dashboard's own routes: its page, with the door and the waiting room before it, and leaving."""

from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl, urlencode

from jupyter_server.auth.decorator import allow_unauthenticated, authorized
from jupyter_server.base.handlers import APIHandler, JupyterHandler
from tornado.web import HTTPError, authenticated
from voila.request_info_handler import RequestInfoSocketHandler

from vadviz.serving.kernels import Kernels


class _Notices(JupyterHandler):
    """Answers with a short page of ours. Jupyter's would link to files that Voila does not serve."""

    kernel_manager: Kernels

    def notice(self, name: str, status: int, **values: Any) -> None:
        self.set_status(status)
        template = self.settings["voila_jinja2_env"].get_template(f"{name}.html.j2")
        self.finish(template.render(base_url=self.base_url, **values))

    def write_error(self, status_code: int, **_: Any) -> None:
        if not self.check_host():
            self.notice("local", status_code)
        else:
            self.notice("failure", status_code, code=status_code, phrase=HTTPStatus(status_code).phrase)


class Page(_Notices):
    gone = False

    @allow_unauthenticated
    async def get(self) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("Referrer-Policy", "same-origin")
        fields = parse_qsl(self.request.query, keep_blank_values=True)
        link = [(name, value) for name, value in fields if name != "token"]
        if not self.current_user:
            self.notice("door", 403, link=link, wrong=link != fields)
        elif link != fields:  # the cookie has taken over, so the token can stay out of shared links
            self.redirect(f"{self.base_url}?{urlencode(link)}".rstrip("?"))
        elif place := await self.kernel_manager.admit(self.current_user.username):
            await self._render(*place)
        else:
            self.set_header("Retry-After", 5)
            self.notice("full", 503, places=self.kernel_manager.places)

    def on_connection_close(self) -> None:
        self.gone = True

    async def _render(self, rendering: Any, ready: list[str], kernel_id: str) -> None:
        """As Voila's handler does, which has no cap, and starts a cold kernel for some queries."""
        kernels, finished = self.kernel_manager, False
        try:
            self.xsrf_token  # noqa: B018 (sets the cookie that the page needs to say that it has closed)
            query = {"QUERY_STRING": self.request.query}
            RequestInfoSocketHandler.send_updates({"kernel_id": kernel_id, "payload": query})
            self.write("".join(ready))
            self.flush()
            rendered, rest = await rendering
            self.write("".join(rendered[len(ready) :]))
            async for html, _ in rest:
                self.write(html)
            finished = not self.gone
        finally:
            RequestInfoSocketHandler._cache.pop(kernel_id, None)
            kernels.touch(kernel_id)
            kernels.loading.discard(kernel_id)
            if not finished:
                await kernels.release(kernel_id)


class Missing(_Notices):
    async def prepare(self, **_: Any) -> None:
        raise HTTPError(404)


class Places(APIHandler):
    kernel_manager: Kernels

    @authenticated
    def get(self) -> None:
        self.finish({"taken": self.kernel_manager.taken, "places": self.kernel_manager.places})


class Leave(APIHandler):
    """Voila's page posts here as it closes. Voila's own handler would end anyone's kernel."""

    kernel_manager: Kernels
    auth_resource = "kernels"

    @authenticated
    @authorized
    async def post(self, kernel_id: str) -> None:
        await self.kernel_manager.release(kernel_id)
        self.set_status(204)
