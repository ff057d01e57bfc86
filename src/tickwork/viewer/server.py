"""HTTP: the page's files, its frames and wishes, and the JSON API. Nothing here touches a world."""

import asyncio
import contextlib
import errno
import ipaddress
import secrets
import socket
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import quote

import h11
import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Mount, Route
from uvicorn.protocols.http.h11_impl import H11Protocol

from tickwork.core import limits
from tickwork.core.errors import BadInput
from tickwork.core.notation.reader import read_one
from tickwork.viewer.director import Director, Glance, Wish
from tickwork.viewer.guard import TokenGuard
from tickwork.viewer.scene import encode
from tickwork.world.output import protocol as requests
from tickwork.world.world import World

_STATIC = Path(__file__).parent / "static"
_MEDIA = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_BLOCK = 2**20
_GRACE_SECONDS = 1


class Saved(NamedTuple):
    name: str
    file: IO[bytes]


class Download(requests.Request):
    """The op `save`, as HTTP has it. It takes no path."""

    def answer(self, world: World) -> Saved:
        file: Any = tempfile.TemporaryFile()  # noqa: SIM115 (it is closed once it has been sent)
        world.save(file)
        file.seek(0)
        return Saved(f"{world.name}-{world.tick}.tick", file)


class Restart(msgspec.Struct, forbid_unknown_fields=True):
    values: dict[str, str] = {}
    seed: str | None = None
    """As it was typed, since JavaScript's numbers cannot hold every seed."""


class DatedQuery(requests.Query):
    """While the world plays, the page could not tell which tick an answer is about."""

    def answer(self, world: World) -> Any:
        return {"tick": world.tick, "rows": super().answer(world)}


OPS: requests.Ops = {**requests.OPS, "save": Download, "dated-query": DatedQuery}


class Site:
    def __init__(self, director: Director) -> None:
        self._director = director

    def app(self, token: str) -> Starlette:
        routes = [
            Route("/api", self.api, methods=["POST"]),
            Route("/save", self.save),
            Route("/frame", self.frame, methods=["POST"]),
            Route("/wish", self.wish, methods=["POST"]),
            Route("/restart", self.restart, methods=["POST"]),
            _file_route("/", _STATIC / "index.html"),
            *(_file_route(f"/{p.name}", p) for p in _STATIC.iterdir() if p.suffix in _MEDIA),
        ]
        refused = dict.fromkeys([BadInput, msgspec.DecodeError, ClientDisconnect], _bad_request)
        return Starlette(routes=[Mount(f"/{token}", routes=routes)], exception_handlers=refused)

    async def api(self, request: Request) -> Response:
        return await self._reply(await _body(request))

    async def save(self, _: Request) -> Response:
        return await self._reply(b'{"op": "save"}')

    async def frame(self, request: Request) -> Response:
        glance = _decode(await _body(request), Glance)
        return _json(await run_in_threadpool(self._director.frame, glance))

    async def wish(self, request: Request) -> Response:
        self._director.grant(_decode(await _body(request), Wish))
        return _json({})

    async def restart(self, request: Request) -> Response:
        asked = _decode(await _body(request), Restart)
        seed = None if asked.seed is None else _read_seed(asked.seed)
        await asyncio.wrap_future(self._director.restart(asked.values, seed))
        return _json({})

    async def _reply(self, message: bytes) -> Response:
        job = self._director.perform(lambda world: requests.reply(world, message, OPS))
        reply = await asyncio.wrap_future(job)
        saved = reply.get("result")
        return _download(saved) if isinstance(saved, Saved) else _json(reply)


class _Connection(H11Protocol):
    """Ends quietly in the two cases in which uvicorn's own prints a traceback."""

    def shutdown(self) -> None:
        """A route whose client has stalled is hung up on, before uvicorn would cancel it."""
        super().shutdown()
        self.loop.call_later(_GRACE_SECONDS, self.transport.abort)

    def send_400_response(self, msg: str) -> None:
        """A body can prove malformed after its route has begun, and only one may answer."""
        if self.cycle:
            self.cycle.disconnected = True
        with contextlib.closing(self.transport), contextlib.suppress(h11.LocalProtocolError):
            super().send_400_response(msg)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        # With an empty name, the system would listen on every address.
        listener = socket.create_server((host or "127.0.0.1", port), family=family)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise BadInput(f"port {port} is in use; choose another, or leave out --port") from None
        raise BadInput(f"cannot listen on {host}, port {port}: {error}") from None
    # Connections inherit this. Without it a reply's body waits 40 ms for its head's receipt.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextlib.contextmanager
def serving(director: Director, listener: socket.socket, host: str) -> Iterator[str]:
    """Serve on a thread, and give the address. The caller runs the director."""
    number, port, *_ = listener.getsockname()
    bound, token = ipaddress.ip_address(number), secrets.token_hex(16)
    app = TokenGuard(Site(director).app(token), token, host, bound.is_loopback)
    server = uvicorn.Server(
        uvicorn.Config(
            app,
            http=_Connection,
            ws="none",
            lifespan="off",
            log_level="error",
            proxy_headers=False,
            timeout_graceful_shutdown=5 * _GRACE_SECONDS,
        )
    )
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    name = socket.gethostname() if bound.is_unspecified else number
    try:
        yield f"http://{f'[{name}]' if ':' in name else name}:{port}/{token}/"
    finally:
        director.stop()
        server.should_exit = True
        thread.join()


async def _body(request: Request) -> bytes:
    """Of one that is over the limit, only enough is read to refuse it."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limits.REQUEST_BYTES:
            raise BadInput(f"a request may have {limits.REQUEST_BYTES:,} bytes at most")
    return bytes(body)


def _read_seed(text: str) -> int:
    return read_one(text, "<seed>").integer(0, limits.SEED)


def _decode(body: bytes, shape: type[Any]) -> Any:
    return msgspec.json.decode(body.decode(errors="replace"), type=shape)


def _json(value: Any, status: int = 200) -> Response:
    return Response(encode(value), status, media_type="application/json")


def _bad_request(_: Any, error: Exception) -> Response:
    return _json({"id": None, "error": str(error)}, 400)


def _file_route(path: str, file: Path) -> Route:
    content, media = file.read_bytes(), _MEDIA[file.suffix]
    return Route(path, lambda _: Response(content, media_type=media))


def _download(saved: Saved) -> Response:
    def blocks() -> Iterator[bytes]:
        with saved.file as file:
            while block := file.read(_BLOCK):
                yield block

    disposition = f"attachment; filename*=utf-8''{quote(saved.name, safe='')}"
    headers = {"content-disposition": disposition}
    return StreamingResponse(blocks(), headers=headers, media_type="application/octet-stream")
