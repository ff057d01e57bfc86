"""Ground conditions. A literal is a fact's number, or `~number` to deny it."""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple, TypeAlias


class Junction(NamedTuple):
    is_or: bool
    parts: "tuple[Condition, ...]"


Condition: TypeAlias = int | Junction

TRUE, FALSE = Junction(False, ()), Junction(True, ())


def junction(is_or: bool, parts: Iterable[Condition]) -> Condition:
    """Flat and without constants. It reads no further than the first part that settles it."""
    settled = TRUE if is_or else FALSE
    kept: dict[Condition, None] = {}
    for part in parts:
        if part == settled:
            return settled
        kept |= dict.fromkeys(parts_of(part, is_or))
    if any(isinstance(part, int) and ~part in kept for part in kept):
        return settled
    literals = sorted(part for part in kept if isinstance(part, int))
    ordered: list[Condition] = [*literals, *(part for part in kept if isinstance(part, Junction))]
    return ordered[0] if len(ordered) == 1 else Junction(is_or, tuple(ordered))


def parts_of(condition: Condition, is_or: bool = False) -> tuple[Condition, ...]:
    """Its conjuncts, or its disjuncts."""
    is_such = isinstance(condition, Junction) and condition.is_or == is_or
    return condition.parts if isinstance(condition, Junction) and is_such else (condition,)


def given(condition: Condition, known: Container[int]) -> Condition:
    """What is left of a condition once some literals are known to hold."""
    if isinstance(condition, int):
        return TRUE if condition in known else FALSE if ~condition in known else condition
    return junction(condition.is_or, (given(part, known) for part in condition.parts))


def literals_in(condition: Condition) -> Iterator[int]:
    if isinstance(condition, int):
        yield condition
    else:
        for part in condition.parts:
            yield from literals_in(part)


def may_hold(condition: Condition, possible: Container[int]) -> bool:
    """Whether it could hold, if each possible literal could hold beside any other."""
    if isinstance(condition, int):
        return condition in possible
    combine = any if condition.is_or else all
    return combine(may_hold(part, possible) for part in condition.parts)


def fact_of(literal: int) -> int:
    return max(literal, ~literal)
