import json
import signal
import socket
import subprocess
import sys
import urllib.request
from urllib.parse import urlsplit

import pytest

import tickwork as tw
from tickwork.cli import main
from tickwork.core import limits
from tickwork.viewer.server import listen
from tickwork.world.output.protocol import reply

ROUTES = {"": None, "main.js": None, "save": None, "api": {"op": "step"}, "wish": {"seek": 3}}


def test_the_api_answers_as_serve_does(view, pond):
    client, twin = view(pond.fork()), pond
    for request in [
        {"id": 1, "op": "command", "text": "(put fish shore 2)"},
        {"id": "b", "op": "step", "ticks": 4, "events": True},
        {"op": "query", "text": "(at fish ?p ?n)"},
        {"op": "agent", "agent": "hob"},
        {"op": "why", "agent": 0},
        {"op": "rewind", "tick": 2},
        {"op": "metrics"},
        {"op": "command", "text": "(put fihs shore 2)"},
        {"op": "step", "ticks": -1},
        {"op": "digest"},
    ]:
        assert client.post("api", **request) == reply(twin, json.dumps(request).encode())


@pytest.mark.parametrize("route, body", [("save", None), ("api", {"op": "save"})])
def test_a_save_is_a_download_that_reopens(view, pond, tmp_path, route, body):
    client = view(pond)
    client.ask("step", ticks=5)
    response = client.send(route, body)
    (tmp_path / "got.tick").write_bytes(response.body)
    assert response.headers["content-disposition"].endswith("pond-5.tick")
    assert tw.load(tmp_path / "got.tick").digest() == client.ask("digest")


def test_no_request_names_a_file(view, pond, tmp_path):
    client = view(pond)
    assert "path" in client.post("api", op="save", path=str(tmp_path / "a.tick"))["error"]
    assert not list(tmp_path.iterdir())
    assert "world" in client.post("restart", world="village")["error"]
    assert client.send("../server.py").status == client.send("%2e%2e/server.py").status == 404


@pytest.mark.parametrize(
    "spoiled",
    [
        {"root": "/"},
        {"root": f"/{'0' * 32}/"},
        {"root": "/%C3%A9/"},
        {"headers": {"Host": "elsewhere.invalid"}},
        {"headers": {"Host": "127.0.0.1.elsewhere.invalid"}},
        {"headers": {"Origin": "http://elsewhere.invalid"}},
        {"headers": {"Origin": "http://127.0.0.1:1"}},
        {"headers": {"Origin": "null"}},
        {"root": "/", "headers": {"Connection": "Upgrade", "Upgrade": "websocket"}},
    ],
)
def test_a_wrong_token_host_or_origin_is_refused_on_every_route(view, pond, spoiled):
    client = view(pond)
    assert {client.send(route, body, **spoiled).status for route, body in ROUTES.items()} == {403}
    assert client.scene()["tick"] == 0


def test_its_own_page_is_answered_by_any_local_name(view, pond):
    client = view(pond)
    for host in (client.url.netloc, "localhost:9000", "[::1]:9000"):
        headers = {"Host": host, "Origin": f"http://{host}"}
        assert {client.send(r, body, headers).status for r, body in ROUTES.items()} == {200}


def test_each_run_has_its_own_token(view, pond):
    assert view(pond.fork()).url.path != view(pond).url.path


@pytest.mark.parametrize("route", ["api", "frame", "wish", "restart"])
@pytest.mark.parametrize("body", [b"", b"[1]", b"\xff{", b'{"speed": 0}', b"[" * 50_000])
def test_a_bad_body_gets_an_error(view, pond, route, body):
    assert json.loads(view(pond).send(route, body).body)["error"]


def test_a_body_over_the_limit_is_refused(view, pond):
    assert b"at most" in view(pond).send("api", b" " * (limits.REQUEST_BYTES + 1)).body


def test_small_replies_are_sent_at_once():
    with (
        listen("127.0.0.1", 0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_a_port_in_use_is_bad_input(capsys):
    with listen("127.0.0.1", 0) as taken, pytest.raises(SystemExit) as raised:
        main(["view", "village", "--no-browser", "--port", str(taken.getsockname()[1])])
    assert raised.value.code == 2
    assert "is in use" in capsys.readouterr().err


def test_the_command_prints_a_loopback_address_and_stops_at_ctrl_c(tmp_path):
    (tmp_path / "void.world").write_text("(world void)")
    command = [sys.executable, "-m", "tickwork", "view", tmp_path / "void.world", "--no-browser"]
    with (
        socket.socket() as stalled,
        subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
    ):
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            url = urlsplit(address)
            head = f"POST {url.path}api HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n"
            stalled.connect((url.hostname, url.port))
            stalled.sendall(head.encode())
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                f"{address}api", b'{"op": "step", "ticks": 2}'
            ) as response:
                assert json.load(response)["result"]["tick"] == 2
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
        assert "Traceback" not in process.stderr.read()
