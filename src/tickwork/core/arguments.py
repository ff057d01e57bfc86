"""Checking what Python callers pass, so that a wrong type is named and is `BadInput`."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from tickwork.core.errors import BadInput

T = TypeVar("T")


def expect(value: T, kinds: Any, what: str, wanted: str) -> T:
    if not isinstance(value, kinds):
        raise BadInput(f"{what} must be {wanted}, not {value!r:.80}")
    return value


def text(value: str, what: str) -> str:
    return expect(value, str, what, "text")


def truth_value(value: T, what: str) -> T:
    return expect(value, bool | np.bool_ | None, f"'{what}'", "True or False")


def by_name(values: Mapping[str, T] | None, what: str) -> Mapping[str, T]:
    for name in expect(values, Mapping | None, what, "a dict by name") or ():
        text(name, f"a name in {what}")
    return values or {}
