"""Names and numbers for what the user's data labels in its own way, such as a graph's nodes."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from tickwork.core.notation.reader import fold

NODE_NUMBERS = "node-numbers"
"""The data that numbers the first places, if a network's integer labels are not 0, 1, 2 in turn."""


def hyphenated(text: str) -> str:
    return re.sub(r'[\s();"]+', "-", fold(text).strip())


def name_of_node(node: Any) -> str:
    """`"New York"` is `new-york`, 7 is `place-7`, and (2, 3) is `place-2-3`."""
    name = hyphenated("-".join(map(str, node)) if isinstance(node, tuple) else str(node))
    return name if isinstance(node, str) and name[:1].isalpha() else f"place-{name}"


def numbers_of(arrays: Mapping[str, Any], places: Any) -> Any:
    """The numbers by which data and Python know some places. The rest follow the largest label."""
    if not len(labels := _labels(arrays)):
        return places
    beyond = places - len(labels)
    return np.where(beyond < 0, labels.take(places, mode="clip"), labels.max() + 1 + beyond)


def places_numbered(arrays: Mapping[str, Any], numbers: Any, count: int) -> Any:
    """The inverse, among `count` places, with -1 for a number that none has."""
    if len(labels := _labels(arrays)):
        order = labels.argsort()
        nearest = order.take(np.searchsorted(labels, numbers, sorter=order), mode="clip")
        beyond = np.where(numbers > labels.max(), numbers - labels.max() - 1 + len(labels), -1)
        numbers = np.where(labels[nearest] == numbers, nearest, beyond)
    return np.where((numbers >= 0) & (numbers < count), numbers, -1)


def _labels(arrays: Mapping[str, Any]) -> Any:
    labels = np.asarray(arrays.get(NODE_NUMBERS, ()))
    return labels if labels.dtype == np.int64 and labels.ndim == 1 else np.zeros(0, np.int64)
