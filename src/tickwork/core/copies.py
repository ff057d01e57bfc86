"""Copying large `Tables` on several threads, which spend most of that time on fresh pages."""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from tickwork.core.containers.ragged import Ragged
from tickwork.core.state import Tables, part, raw_bytes
from tickwork.core.threads import Threads

Move = tuple[Any, Any]
"""A fresh array, and the one whose contents it is to have."""

_BLOCK = 2**23


def copy_state(target: Tables, source: Tables, threads: Threads) -> None:
    """Does what `target.restore(source.snapshot())` does, without packing every list first."""
    moves = [(raw_bytes(fresh), raw_bytes(old)) for fresh, old in _make_room(target, source)]
    blocks = [
        (fresh[start : start + _BLOCK], old[start : start + _BLOCK])
        for fresh, old in moves
        for start in range(0, len(old), _BLOCK)
    ]
    lanes = len(threads.split(sum(len(old) for _, old in moves), _BLOCK))
    threads.run(_fill, [(blocks[lane::lanes],) for lane in range(lanes)])


def restorers(tables: Tables, snapshot: Mapping[str, Any]) -> Iterator[Callable[[], None]]:
    """Jobs that between them do `tables.restore(snapshot)`, in any order and on any threads."""
    if type(tables).restore is not Tables.restore:
        yield functools.partial(tables.restore, snapshot)
        return
    for name, value in tables._state():
        if isinstance(value, Tables):
            yield from restorers(value, part(name, snapshot))
        else:
            yield functools.partial(tables.restore_field, name, snapshot)


def _make_room(target: Any, source: Tables) -> list[Move]:
    if isinstance(source, Ragged):
        return target.lay_out_like(source)
    if type(source).restore is not Tables.restore:
        target.restore(source.snapshot())
        return []
    moves: list[Move] = []
    for name, value in source._state():
        if isinstance(value, Tables):
            moves += _make_room(getattr(target, name), value)
        elif isinstance(value, int):
            setattr(target, name, value)
        else:
            setattr(target, name, np.empty_like(value))
            moves.append((getattr(target, name), value))
    return moves


def _fill(blocks: list[Move]) -> None:
    for fresh, old in blocks:
        fresh[:] = old
