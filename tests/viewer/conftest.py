import contextlib
import http.client
import json
import threading
import time
from urllib.parse import urlsplit

import pytest

import tickwork as tw
from tickwork.core.substrate import Substrate
from tickwork.viewer.director import Director
from tickwork.viewer.server import listen, serving

PATIENCE = 600
"""Seconds. Any answer may have to wait for the engine to compile, on a busy machine."""


class Client:
    def __init__(self, address):
        self.address, self.url = address, urlsplit(address)

    def send(self, route, body=None, headers=(), root=None):
        link = http.client.HTTPConnection(self.url.netloc, timeout=PATIENCE)
        with contextlib.closing(link):
            path = (self.url.path if root is None else root) + route
            data = json.dumps(body).encode() if isinstance(body, dict) else body
            link.request("GET" if body is None else "POST", path, data, dict(headers))
            response = link.getresponse()
            response.body = response.read()
            return response

    def post(self, route, **body):
        return json.loads(self.send(route, body).body)

    def ask(self, op, **fields):
        return self.post("api", op=op, **fields)["result"]

    def until(self, holds, tab="tab", **lens):
        """The first frame of which something holds, with the last scene that came."""
        scene, deadline = None, time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            frame = self.post("frame", tab=tab, lens=lens)
            scene = frame["scene"] or scene
            if holds(frame):
                return frame | {"scene": scene}
        raise TimeoutError(frame)

    def scene(self, **lens):
        return self.until(lambda frame: frame["settled"], str(time.monotonic_ns()), **lens)["scene"]

    def seek(self, tick):
        self.post("wish", seek=tick)
        return self.until(lambda frame: frame["settled"])


class Hook(Substrate):
    heads, on_step = (), None

    def step(self):
        type(self).on_step(self.stage.tick)

    def snapshot(self):
        return {}

    def restore(self, snapshot):
        pass


def hooked(on_step):
    return tw.loads("(world hooked)", plugins=[type("Hooked", (Hook,), {"on_step": on_step})])


@pytest.fixture
def view():
    """Serves a world, or a built-in one by name, until the test ends."""
    with contextlib.ExitStack() as stack:

        def serve(world, source=None, **values):
            director = Director(tw.load(world, values) if isinstance(world, str) else world, source)
            thread = threading.Thread(target=director.run, daemon=True)
            thread.start()
            stack.callback(thread.join)
            listener = stack.enter_context(listen("127.0.0.1", 0))
            return Client(stack.enter_context(serving(director, listener, "127.0.0.1")))

        yield serve


@pytest.fixture
def pond():
    return tw.loads(
        """(world pond :ticks 50) (param start 3) (places shore deep) (path shore deep)
        (things fish) (stock fish :at deep :amount $start)
        (kind heron) (agent hob :kind heron :at shore)
        (law breed :does ((put fish deep 1))) (metric fish (total fish))"""
    )
