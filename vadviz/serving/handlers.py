"""The dashboard's own routes: its page, with the door and the waiting room before it, and leaving."""

from http import HTTPStatus
from http.cookies import SimpleCookie
from typing import Any
from urllib.parse import parse_qsl, urlencode

from jupyter_server.auth.decorator import allow_unauthenticated, authorized
from jupyter_server.base.handlers import APIHandler, JupyterHandler
from tornado.escape import native_str
from tornado.web import HTTPError, authenticated

from vadviz.serving.kernels import Kernels, KernelsKeepDying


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
    begun = ""  # what has been sent of the page

    @allow_unauthenticated
    async def get(self) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("Referrer-Policy", "same-origin")
        self.xsrf_token  # noqa: B018 (sets the cookie that the page needs to say that it has closed)
        fields = parse_qsl(self.request.query, keep_blank_values=True)
        link = [(name, value) for name, value in fields if name != "token"]
        if not self.current_user:
            self.notice("door", 403, link=link, wrong=link != fields)
        elif link != fields:  # the cookie has taken over, so the token can stay out of shared links
            self.redirect(f"{self.base_url}?{urlencode(link)}".rstrip("?"))
        else:
            await self._admit()

    def set_cookie(self, name: str, value: str | bytes, *args: Any, **options: Any) -> None:
        """In another site's frame, a browser keeps only a partitioned cookie, which no third site can use.

        It must be Secure too. Browsers send Sec-Fetch-Dest just where they take those: HTTPS and loopback.
        """
        if not (self.settings["frame_origins"] and self.request.headers.get("Sec-Fetch-Dest") == "iframe"):
            return super().set_cookie(name, value, *args, **options)
        cookie = SimpleCookie({name: native_str(value)})[name]
        for key in options.keys() & {"path", "httponly"}:
            cookie[key] = options[key]
        # Python's cookies know Partitioned only from 3.14.
        self.add_header("Set-Cookie", f"{cookie.OutputString()}; Secure; SameSite=None; Partitioned")

    def on_connection_close(self) -> None:
        self.gone = True

    async def _admit(self) -> None:
        kernels = self.kernel_manager
        try:
            place = await kernels.admit(self.current_user.username, self.request.query, self._begin)
        except KernelsKeepDying:
            if not self.begun:
                raise HTTPError(500) from None
            self.notice("unfinished", 500)
            return
        if place is None:
            self.set_header("Retry-After", 5)
            self.notice("full", 503, places=kernels.places)
            return
        kernel_id, page = place
        if self.gone:
            await kernels.release(kernel_id)
        else:
            self.write(page.removeprefix(self.begun))

    def _begin(self, start: str) -> None:
        """Show the spinner while the kernel works."""
        if not self.begun:
            self.begun = start
            self.write(start)
            self.flush()


class OwnTab(_Notices):
    """Where the page goes if it is in a frame that keeps no cookies."""

    @allow_unauthenticated
    def get(self) -> None:
        self.notice("own-tab", 200, query=self.request.query)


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
