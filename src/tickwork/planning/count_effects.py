"""Regression through counts. A plain fact is a count of 0 or 1, so one rule serves for both."""

from tickwork.core.containers.vector import Vector, push
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import DENIED, MOST_COUNT, count_in
from tickwork.core.rows import I4, I8, Flag, Row

UNLIMITED = 2**29


class CountEffect(Row):
    """What one step, or a whole plan, needs of a subject's count and does to it."""

    subject: I8
    least: I4
    most: I4
    gain: I4
    ceiling: I4
    floor: I4
    changes: Flag


@kernel(inline=True)
def add_touch(touches: Vector[CountEffect], subject: int) -> CountEffect:
    """A touch that needs nothing and does nothing."""
    touch = push(touches)
    touch.subject, touch.changes = subject, False
    touch.least = touch.gain = touch.floor = 0
    touch.most = touch.ceiling = UNLIMITED
    return touch


@kernel
def touch_of(touches: Vector[CountEffect], subject: int) -> CountEffect:
    for index in range(touches.count):
        if touches.cells[index].subject == subject:
            return touches.cells[index]
    return add_touch(touches, subject)


@kernel(inline=True)
def bounds_of(literal: int) -> tuple[int, int]:
    """The least and the most that there can be, if the literal is true."""
    return (0, count_in(literal) - 1) if literal & DENIED else (count_in(literal), UNLIMITED)


@kernel(inline=True)
def demand(touch: CountEffect, least: int, most: int) -> None:
    touch.least, touch.most = max(touch.least, least), min(touch.most, most)


@kernel(inline=True)
def has_needs(touch: CountEffect) -> bool:
    return touch.least > 0 or touch.most < UNLIMITED


@kernel(inline=True)
def is_clamped(touch: CountEffect) -> bool:
    """Whether it does more than add or take away."""
    return touch.floor > max(touch.gain, 0) or touch.ceiling <= MOST_COUNT


@kernel(inline=True)
def follow_with(touch: CountEffect, gain: int, ceiling: int, floor: int) -> None:
    """Compose a further effect onto a touch's own."""
    touch.gain += gain
    touch.ceiling = min(touch.ceiling + gain, ceiling)
    touch.floor = max(min(touch.floor + gain, ceiling), floor)
    touch.changes = True


@kernel(inline=True)
def count_after(touch: CountEffect, count: int) -> int:
    return max(min(count + touch.gain, touch.ceiling), touch.floor)


@kernel(inline=True)
def regress_count(touch: CountEffect, least: int, most: int) -> tuple[int, int]:
    """The bounds before a touch's effect that give these after it. Crossed bounds are BOTTOM."""
    if touch.floor > most or max(touch.ceiling, touch.floor) < least:
        return 1, 0
    is_free = touch.ceiling <= most or most == UNLIMITED
    return (
        0 if touch.floor >= least else max(least - touch.gain, 0),
        UNLIMITED if is_free else most - touch.gain,
    )
