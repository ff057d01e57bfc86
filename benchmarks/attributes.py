"""Laws on attributes beside NumPy and SciPy, and what a comparison costs a sense."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

import tickwork as tw
from benchmarks.table import Options, Row, side_by_side

_GROWTH = """
(world growth) (kind cell) (agents {size} :kind cell)
(attribute mass (agent) :real true :start (uniform 0.1 0.9) :min 0 :max 1)
(attribute rate (agent) :real true :start (uniform 0 0.01))
(law grow :if ((is ?a cell))
  :does ((set (mass ?a) (+ (mass ?a) (* (rate ?a) (mass ?a) (- 1 (mass ?a)))))))
"""
_FIELD = """
(world field) (grid {side} {side} :wrap true :neighbours 8)
(attribute scent (place) :real true :start (uniform 0 1) :diffuses 0.5 :decays 0.01)
"""
_LOOKOUTS = """
(world lookouts) (grid {side} {side}) (things fish lamp)
(stock fish :at (share 0.3) :amount 2) (stock lamp :at (share 0.5) :amount 3)
(sense sight :of (at) :range 1 :if ({condition}))
(kind lookout :senses (sight) :actions (go) :idle (wander)) (agents {size} :kind lookout)
"""
_TICKS = 10


def _load(text: str) -> tw.World:
    return tw.loads(text, threads=1, unattended=True, history_bytes=0)


def _growth(options: Options) -> Row:
    size = 10_000 if options.quick else 1_000_000
    world, random = _load(_GROWTH.format(size=size)), np.random.default_rng(1)
    mass, rate = random.uniform(0.1, 0.9, size), random.uniform(0, 0.01, size)

    def in_numpy() -> None:
        for _ in range(_TICKS):
            np.clip(mass + rate * mass * (1 - mass), 0, 1, out=mass)

    ours, theirs = side_by_side(lambda: world.step(_TICKS), in_numpy, repeats=options.repeats)
    work = f"A law on a real attribute of {size:,} agents"
    return Row(work, ours / _TICKS, "NumPy", theirs / _TICKS, target=1)


def _diffusion(options: Options) -> Row:
    side = 100 if options.quick else 1000
    world, weights = _load(_FIELD.format(side=side)), np.full((3, 3), 0.99 * 0.5 / 8)
    weights[1, 1], fields = 0.99 * 0.5, [*np.random.default_rng(1).random((2, side, side))]

    def in_scipy() -> None:
        for _ in range(_TICKS):
            ndimage.convolve(fields[0], weights, fields[1], mode="wrap")
            fields.reverse()

    ours, theirs = side_by_side(lambda: world.step(_TICKS), in_scipy, repeats=options.repeats)
    work = f"Diffusion on {side} by {side} cells"
    return Row(work, ours / _TICKS, "SciPy's convolve", theirs / _TICKS, target=2)


def _sense(options: Options) -> Row:
    """Both conditions hold at the same places."""
    size, side = (200, 15) if options.quick else (20_000, 150)
    compares, plain = (
        _load(_LOOKOUTS.format(size=size, side=side, condition=condition))
        for condition in ("(> (amount lamp ?place) 1)", "(at lamp ?place)")
    )
    ours, theirs = side_by_side(
        lambda: compares.step(_TICKS), lambda: plain.step(_TICKS), repeats=options.repeats
    )
    work = f"A tick of {size:,} minds whose sense has a comparison"
    return Row(work, ours / _TICKS, "the same with a fact", theirs / _TICKS, target=1 / 1.5)


def rows(options: Options) -> Iterator[Row]:
    yield _growth(options)
    yield _diffusion(options)
    yield _sense(options)
