"""An attribute, as the vocabulary knows it."""

import functools
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tickwork.core.forms import flag, pairs
from tickwork.core.notation.syntax import Form, Node

OPTIONS = ("start", "min", "max", "real", "diffuses", "decays", "labels", "link")
LARGEST_REAL = float(np.finfo(np.float64).max)


@dataclass(frozen=True, eq=False)
class Attribute:
    name: str
    predicate: int
    sorts: tuple[str, ...]
    is_real: bool
    low: int | float
    high: int | float
    start: int | float
    """Its `:start` if that is a plain number, or else whatever it can hold that is nearest to 0."""
    form: Form
    options: Mapping[str, Node]

    @property
    def dtype(self) -> Any:
        return np.float64 if self.is_real else np.int64

    def option(self, name: str) -> Node | None:
        return self.options.get(name)

    @functools.cached_property
    def labels(self) -> dict[int, str]:
        """Names for its values, by which tables and the viewer show them."""
        return {
            value.integer(-(2**63), 2**63 - 1): name.name()
            for name, value in pairs(self.option("labels"))
        }

    @property
    def is_flag(self) -> bool:
        return self.labels == {0: "false", 1: "true"}

    @property
    def is_link(self) -> bool:
        """Whether a value is the id of an agent, or -1 for none."""
        return flag(self.options, "link")

    def word(self, number: int | float) -> int:
        [word] = struct.unpack("q", struct.pack("d", number + 0.0)) if self.is_real else [number]
        return int(word)

    def number(self, word: int) -> int | float:
        number: int | float = np.array(word, np.int64).view(self.dtype).item()
        return number

    def exactly(self, node: Node) -> int | float:
        """A plain number, which must need no rounding and no clamping."""
        value = node.number(-LARGEST_REAL, LARGEST_REAL)
        number = float(value) if self.is_real else int(value)
        if not (self.low <= number <= self.high and (self.is_real or number == value)):
            raise node.mistake(f"this is {node}, but {self.describe()}")
        return number

    def describe(self) -> str:
        """What it can hold, for an error."""
        limits = [f" :{name} {node}" for name in ("min", "max") if (node := self.option(name))]
        kind = "finite numbers" if self.is_real else "whole numbers (it is not :real)"
        return f"'{self.name}' holds {kind}{', with' * bool(limits)}{''.join(limits)}"
