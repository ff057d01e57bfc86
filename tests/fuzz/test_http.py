import contextlib
import functools
import json
import logging
import re
import socket
import threading
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest

from tests.fuzz.campaign import campaign
from tests.fuzz.samples import open_sample
from tests.fuzz.trees import mutate_json, scramble
from tests.viewer.conftest import PATIENCE
from tickwork.core import limits
from tickwork.core.errors import BadInput
from tickwork.viewer import director
from tickwork.viewer.server import listen, serving
from tickwork.world.output import protocol as requests

pytestmark = pytest.mark.usefixtures("compiled")

TOKEN = "0123456789abcdef" * 2
LENS = {"pane": "truth", "window": [0, 0, 3, 3], "agent": 0, "question": "(fed self)"}
SAMPLES = [
    ("", None),
    ("main.js", None),
    ("save", None),
    ("api", {"id": 1, "op": "query", "text": "(at ?who ?where)"}),
    ("api", {"op": "command", "text": "(put fish pond 1)"}),
    ("api", {"op": "save"}),
    ("frame", {"tab": "a", "lens": LENS | {"believed": True}}),
    ("frame", {"tab": "b", "lens": {"pane": "lattice", "slice": 1}}),
    ("wish", {"playing": False, "speed": 5, "step": 1}),
    ("wish", {"seek": 2}),
    ("restart", {"values": {"rail_gate": "64"}, "seed": "2"}),
]
METHODS = ["GET", "POST", "HEAD", "PUT", "OPTIONS", "TRACE", "CONNECT", "get", ""]
DETOURS = ["/", "..", "../", "%2e%2e/", "%00", "%ff", "%", "%0d%0a", "?a=%", "#", "é", "a" * 70_000]
HOSTS = [
    "localhost:",
    "localhost:x",
    "localhost:99999",
    "[::1",
    "[::1]x",
    "[::1%25a]",
    "127.0.0.1:[",
    "LOCALHOST",
]
HEADERS = [
    *({"Host": host} for host in HOSTS),
    *({"Content-Length": size} for size in ["0", "1", "-1", "1, 2", "9" * 30, "99999"]),
    {"Transfer-Encoding": "gzip"},
    {"Connection": "Upgrade", "Upgrade": "websocket"},
    {"Expect": "100-continue"},
    {"Range": "bytes=9-1"},
    {"Cookie": "a" * 70_000},
]
BODIES = [b"[" * 100_000, b'{"a":' * 50_000, b" " * (limits.REQUEST_BYTES + 1)]
FOREIGN = ["elsewhere.invalid", "localhost.elsewhere.invalid", "localhost@elsewhere.invalid", ""]


class Letter(NamedTuple):
    data: bytes
    is_foreign: bool
    """Whether its token, its host or its origin is wrong."""
    may_be_cut: bool
    """Whether the server may rightly wait for more."""


def _mutate(rng):
    route, fields = rng.choice(SAMPLES)
    method, path = "POST" if fields else "GET", f"/{TOKEN}/{route}"
    headers, body = {"Host": "localhost"}, json.dumps(fields).encode() if fields else b""
    for _ in range(rng.choice([1, 1, 2, 3])):
        match rng.randrange(10):
            case 0:
                method = rng.choice(METHODS)
            case 1:
                path = rng.choice([path, path.rstrip("/"), path + rng.choice(DETOURS)])
            case 2:
                path = path.replace("/", rng.choice(DETOURS) + "/", rng.randint(1, 2))
            case 3 | 4:
                headers |= rng.choice(HEADERS)
            case 5:
                body = rng.choice([scramble(body, rng), rng.choice(BODIES)])
            case 6:
                headers["Transfer-Encoding"] = "chunked"
                body = scramble(b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body), rng)
            case _:
                body = json.dumps(mutate_json(fields, rng)).encode()
    headers.setdefault("Content-Length", len(body))
    spoiled = rng.choice([None] * 9 + ["token", "Host", "Origin"])
    if spoiled == "token":
        path = path.replace(TOKEN, rng.choice([TOKEN[:-1], TOKEN + "0", TOKEN.upper(), ""]))
    elif spoiled:
        headers[spoiled] = "http://" * (spoiled == "Origin") + rng.choice(FOREIGN)
    lines = [f"{method} {path} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
    head = "\r\n".join([*lines, "", ""]).encode()
    is_scrambled = not spoiled and rng.random() < 0.15
    may_be_cut = is_scrambled or "Transfer-Encoding" in headers
    may_be_cut |= headers["Content-Length"] != len(body)
    return Letter((scramble(head, rng) if is_scrambled else head) + body, bool(spoiled), may_be_cut)


class Viewer:
    """A server on loopback, and the exceptions that it has logged or sent as errors."""

    def __init__(self):
        self._stack, self.failures = contextlib.ExitStack(), []
        boss = director.Director(open_sample("mixed").run(5))
        threading.Thread(target=boss.run, daemon=True).start()
        address = self._stack.enter_context(serving(boss, listen("127.0.0.1", 0), "127.0.0.1"))
        self._port = urlsplit(address).port
        handler = logging.Handler(logging.ERROR)
        handler.emit = lambda record: self.failures.append(AssertionError(handler.format(record)))
        for name in ("uvicorn.error", "asyncio"):
            logging.getLogger(name).addHandler(handler)
        director.describe_failure = requests.describe_failure = self._note

    def _note(self, error):
        self.failures += [] if isinstance(error, BadInput) else [error]
        return str(error)

    def status(self, data, seconds):
        """That of the reply, or None if there is none in time."""
        with (
            socket.create_connection(("127.0.0.1", self._port), seconds) as link,
            contextlib.suppress(TimeoutError),
        ):
            # A server that has refused a request need not take the rest of it.
            with contextlib.suppress(ConnectionError):
                link.sendall(data)
            reply = b""
            while not (final := re.search(rb"HTTP/1.1 ([2-5]\d\d)", reply)):
                if not (more := link.recv(4096)):
                    return None
                reply += more
            return int(final[1])


def test_mutated_http_is_answered_and_strangers_are_refused(monkeypatch):
    monkeypatch.setattr("secrets.token_hex", lambda _: TOKEN)
    viewer = functools.cache(Viewer)  # Threads do not survive a fork, so each child starts its own.
    rewind = b'{"op": "rewind", "tick": 0}'
    head = f"POST /{TOKEN}/api HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(rewind)}\r\n\r\n"

    def consume(letter):
        status = viewer().status(letter.data, 0.05 if letter.may_be_cut else PATIENCE)
        assert viewer().status(head.encode() + rewind, PATIENCE) == 200
        if viewer().failures:
            raise viewer().failures.pop()
        assert status or letter.may_be_cut
        assert status in ((None, 400, 403) if letter.is_foreign else (None, *range(200, 500)))
        if status != 200:
            raise BadInput(status)

    campaign(_mutate, consume, 300)
