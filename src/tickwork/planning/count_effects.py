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
def add_effect(effects: Vector[CountEffect], subject: int) -> CountEffect:
    """An effect that needs nothing and does nothing."""
    effect = push(effects)
    effect.subject, effect.changes = subject, False
    effect.least = effect.gain = effect.floor = 0
    effect.most = effect.ceiling = UNLIMITED
    return effect


@kernel
def effect_on(effects: Vector[CountEffect], subject: int) -> CountEffect:
    for index in range(effects.count):
        if effects.cells[index].subject == subject:
            return effects.cells[index]
    return add_effect(effects, subject)


@kernel(inline=True)
def bounds_of(literal: int) -> tuple[int, int]:
    """The least and the most that there can be, if the literal is true."""
    return (0, count_in(literal) - 1) if literal & DENIED else (count_in(literal), UNLIMITED)


@kernel(inline=True)
def demand(effect: CountEffect, least: int, most: int) -> None:
    effect.least, effect.most = max(effect.least, least), min(effect.most, most)


@kernel(inline=True)
def has_needs(effect: CountEffect) -> bool:
    return effect.least > 0 or effect.most < UNLIMITED


@kernel(inline=True)
def is_clamped(effect: CountEffect) -> bool:
    """Whether it does more than add or take away."""
    return effect.floor > max(effect.gain, 0) or effect.ceiling <= MOST_COUNT


@kernel(inline=True)
def follow_with(effect: CountEffect, gain: int, ceiling: int, floor: int) -> None:
    """Compose a further change onto an effect's own."""
    effect.gain += gain
    effect.ceiling = min(effect.ceiling + gain, ceiling)
    effect.floor = max(min(effect.floor + gain, ceiling), floor)
    effect.changes = True


@kernel(inline=True)
def count_after(effect: CountEffect, count: int) -> int:
    return max(min(count + effect.gain, effect.ceiling), effect.floor)


@kernel(inline=True)
def regress_count(effect: CountEffect, least: int, most: int) -> tuple[int, int]:
    """The bounds before an effect that give these after it. Crossed bounds are BOTTOM."""
    if effect.floor > most or max(effect.ceiling, effect.floor) < least:
        return 1, 0
    is_free = effect.ceiling <= most or most == UNLIMITED
    return (
        0 if effect.floor >= least else max(least - effect.gain, 0),
        UNLIMITED if is_free else most - effect.gain,
    )
