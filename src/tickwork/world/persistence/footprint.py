"""About how large a world's state is, found without the copies that a snapshot makes."""

from typing import Any

import numpy as np

from tickwork.core.state import Tables
from tickwork.core.substrate import Stage, Substrate


def footprint(stage: Stage) -> int:
    seen: set[int] = set()
    return sum(
        _bytes_in(getattr(each, "state", None), type(each).snapshot is Substrate.snapshot, seen)
        for each in stage.substrates.values()
    )


def _bytes_in(value: Any, is_declared: bool, seen: set[int]) -> int:
    """Whatever makes its own snapshot is taken to need every array that it holds."""
    if id(value) in seen or not isinstance(value, np.ndarray | Tables | list):
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, list):
        parts = value if value and isinstance(value[0], np.ndarray | Tables) else []
    elif is_declared and type(value).snapshot is Tables.snapshot:
        parts = [inner for _, inner in value._state()]
    else:
        parts = list(vars(value).values())
    return sum(_bytes_in(inner, True, seen) for inner in parts)
