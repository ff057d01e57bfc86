"""Whatever is passed to the Python API, it does the work or raises `BadInput`."""

import contextlib
import io

import numpy as np
import pytest

import tickwork as tw

TEXT = "(world w :ticks 1) (param p 1) (things c) (kind k) (agents 2 :kind k)"
JUNK = [None, -1, 1.5, "x y", b"b", [None], [[1], [1, 2]], {1: 2}, object(), np.zeros((2, 2))]


def built(method, *given):
    builder = tw.Builder("w").add("(kind k)")
    getattr(builder, method)(*given)
    builder.build().step()


def in_a_system(use):
    tw.loads(TEXT, plugins=[use]).step()


CALLS = [
    lambda junk: tw.loads(junk),
    lambda junk: tw.loads(TEXT, junk),
    *[
        lambda junk, option=option: tw.loads(TEXT, **{option: junk})
        for option in ("threads", "plugins", "history_bytes", "unattended")
    ],
    lambda junk: tw.diff(junk, junk),
    lambda junk: tw.verify(junk),
    lambda junk: tw.sweep(tw.Builder.from_text(TEXT), fixed=junk, progress=junk),
    lambda junk: tw.loads(TEXT).save(io.StringIO() if isinstance(junk, str) else junk),
    lambda junk: tw.loads(TEXT).reload(None, junk),
    lambda junk: tw.loads(TEXT).why(junk, junk, past=junk),
    lambda junk: tw.loads(TEXT).agents.table(junk),
    lambda junk: tw.loads(TEXT).agents[0].believes(junk),
    *[
        lambda junk, method=method: built(method, junk)
        for method in ("add", "form", "data", "network", "terrain", "use")
    ],
    lambda junk: built("population", "k", {"at": junk}),
    lambda junk: built("component", "c", junk, True),
    lambda junk: in_a_system(lambda now: now.apply(junk)),
    lambda junk: in_a_system(lambda now: now.random(junk)),
    lambda junk: in_a_system(lambda now: now.bind(a=(junk, [0]))),
    lambda junk: in_a_system(lambda now: now.bind(a=("real", junk))),
    lambda junk: in_a_system(lambda now: now.match("(is ?a k)")[junk]),
]


@pytest.mark.parametrize("call", CALLS)
def test_no_raw_exception_escapes(call):
    accepted = []
    for junk in JUNK:
        with contextlib.suppress(tw.BadInput):
            call(junk)
            accepted.append(junk)
    assert len(accepted) < len(JUNK) / 2
