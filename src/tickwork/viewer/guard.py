"""Who may ask: every request passes here before it reaches a route."""

import ipaddress
import secrets
import socket

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_POLICY = {
    "content-security-policy": "default-src 'self'; img-src 'self' data:; base-uri 'none';"
    " form-action 'none'; frame-ancestors 'none'",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


class TokenGuard:
    """The token is the first part of every path, so the page's relative links all carry it.

    A cookie would do the same, but browsers send cookies to every other port of the host too.
    """

    def __init__(self, app: ASGIApp, token: str, host: str, is_local: bool) -> None:
        self._app, self._token, self._is_local = app, token, is_local
        self._names = {"localhost", host.lower()}
        if not is_local:
            self._names.add(socket.gethostname().lower())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_POLICY)
            await send(message)

        refusal = self._refusal(scope["path"], Headers(scope=scope))
        app = PlainTextResponse(refusal, 403) if refusal else self._app
        await app(scope, receive, send_with_policy)

    def _refusal(self, path: str, headers: Headers) -> str | None:
        host = headers.get("host", "").lower()
        if not self._answers_to(host):
            return "This viewer does not answer to that host name."
        if headers.get("origin", f"http://{host}").lower() != f"http://{host}":
            return "This viewer does not answer other sites' pages."
        token = path.removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(token.encode(errors="replace"), self._token.encode()):
            return "Open the whole address that `tickwork view` printed. It is new on every run."
        return None

    def _answers_to(self, host: str) -> bool:
        """A stranger's name can be pointed at this machine, but a number cannot be rebound."""
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        try:
            return ipaddress.ip_address(name).is_loopback or not self._is_local
        except ValueError:
            return name in self._names
