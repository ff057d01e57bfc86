"""The personality tables. The arbiter is one piece of code; these are what vary between minds.

A **temperament** is a kind with an agent's overrides applied. None of this is state.
"""

from typing import Any

import numpy as np

from tickwork.core.containers.ragged import Ragged
from tickwork.core.jit.intrinsics import shift_right, window, wrap
from tickwork.core.kernel import Code, expression, kernel
from tickwork.core.notation.terms import Pattern
from tickwork.core.random import blend
from tickwork.core.rows import I1, I2, I4, I8, Array, Cube, Flag, Matrix, Row
from tickwork.core.state import Derived, Tables
from tickwork.planning.schemas import Step

UNIT = 10**9
"""Drives, weights and thresholds are in these units, so that decimals mean what they say."""

NONE = -1
NEVER = 2**31 - 1

WANDER, TELL, ASK = 1, 2, 3
"""The built-in actions after `go`, which is 0. The world's own are numbered after them."""

BODY = 0
"""The built-in sense."""
READS_BITS = 63
"""Predicates share so many bits of a word, which leaves out its sign."""


class Commitment(Code):
    BLIND = 0
    SINGLE_MINDED = 1
    OPEN_MINDED = 2


class Answers(Code):
    HONESTLY = 0
    LIES = 1
    NEVER = 2


class Trait(Code):
    PACE = 0
    HYSTERESIS = 1
    REACH = 2
    FRAME_BITS = 3
    MEMORY = 4
    PATIENCE = 5
    RETRY = 6
    LEAKS_AT = 7
    DOUBT = 8
    TRUST = 9
    COMPILES_ABOVE = 10
    WINDOW = 11
    DEFERS = 12


class NeedTrait(Code):
    START = 0
    RISES = 1
    WAKES = 2
    DEADLINE = 3
    WEIGHT = 4


class TraitValue(Row):
    """A number that may differ between agents. It is drawn when it is read, so none is stored."""

    low: I8
    span: I8
    stream: I8
    column: I8
    """Where agent 0's value would be in `Traits.columns`, for a negative span."""
    formula: I4
    """What works it out instead, with a negative span, or NONE."""


class PatternRun(Row):
    """Literals to be believed in `patterns[start:tests]`, then `=` and its negation to `stop`.

    Facts come before denials.
    """

    start: I4
    tests: I4
    stop: I4
    variables: I4


class Temperament(Row):
    carries: I8
    reads: I8
    """Those of all its needs."""
    deliberate: I4
    policy: I4
    idle: I4
    idle_steps: I2
    needs: I1
    commitment: I1
    answers: I1
    asks: Flag
    learns: Flag
    leaks: Flag
    is_watchful: Flag
    """Whether a need can wake or end because a belief grew old."""
    retimes: Flag
    """Whether the `:rises` of one of its needs is worked out from beliefs."""
    keeps: Flag
    interrupts: Flag
    """Like `keeps`, whether any of its needs does."""
    explores: Flag


class Need(Row):
    reads: I8
    """A bit for each predicate of its goal, modulo READS_BITS."""
    literal: I8
    """Its goal, if that is one literal with no variables. Or else NO_FACT."""
    goal: I4
    goal_stop: I4
    condition: I4
    """NONE for a drive."""
    name: I4
    leak: I4
    mask: I4
    """The schema that would hide its leak, or NONE."""
    drive: I4
    """The formula of its `:drive`, or NONE."""
    is_bodily: Flag
    """Whether its goal is wholly made of facts that the drive itself ends."""
    is_inferred: Flag
    """Whether only a rule can conclude part of its goal, so that truth has no say in its drive."""
    keeps: Flag
    interrupts: Flag
    ranks_subjects: Flag
    """Whether its drive or its weight depends on what the variables of its `:if` stand for."""


class Reaction(Row):
    mask: I8
    value: I8
    """Only a literal whose masked bits have this value can be its trigger."""
    name: I4
    trigger: I4
    condition: I4
    script: I4
    script_stop: I4
    priority: I4


class Traits(Tables):
    temperaments: Derived[Array[Temperament]]
    values: Derived[Matrix[TraitValue]]
    needs: Derived[Matrix[Need]]
    """By temperament, in the order in which the needs were declared."""
    need_values: Derived[Cube[TraitValue]]
    columns: Derived[Array[np.int64]]
    reactions: Derived[Array[Reaction]]
    installed: Derived[Ragged[np.int32]]
    """By temperament, its reactions, highest priority first."""
    conditions: Derived[Array[PatternRun]]
    patterns: Derived[Array[Pattern]]
    scripts: Derived[Array[Step]]
    """Steps whose arguments may be variables."""
    concealed: Derived[Ragged[Pattern]]
    """By temperament."""
    written_as: Derived[Array[np.int32]]
    """By schema, the action of which it is a version."""
    reserves: Derived[Array[np.int8]]
    """By schema, a bit for each parameter that it reserves."""
    is_resumable: Derived[Array[np.bool_]]
    is_event: Derived[Array[np.bool_]]
    is_beyond_doubt: Derived[Array[np.bool_]]
    """By predicate: events and the job board, which are never blamed for a failure."""
    is_spoken_for: Derived[Array[np.bool_]]
    """By predicate, whether its facts say what others have reserved."""
    spoken_for: Derived[Array[np.int64]]
    """By the tag of an atom, that predicate, or NONE."""
    signs_of_use: Derived[Array[Pattern]]
    """What is believed of anything that some action would reserve, such as that it is a forge."""
    covers: Derived[Matrix[np.bool_]]
    """By sense and predicate."""
    is_shared: Derived[Array[np.bool_]]
    """By predicate, whether several senses other than the body cover it."""
    sensed: Derived[Ragged[np.int32]]
    """By sense, the predicates that it covers."""
    senses_show_derived: Derived[int]
    """Whether any sense but the body covers a predicate that a rule or the evaluator decides."""
    sense_names: Derived[Array[np.int32]]
    laws_change: Derived[Array[np.bool_]]
    """By predicate, whether some law can change one of its facts."""
    is_certain: Derived[Array[np.bool_]]
    """For each fact of common knowledge, whether no form of the world can make it false."""
    signals: Derived[Array[np.int32]]
    """By action, the symbol of distress that doing it shows, or NONE."""
    meanings: Derived[Matrix[np.int32]]
    """By Lisp symbol: the word, place and agent that it names, then the predicate, or NONE."""
    default_program: Derived[int]
    """The `Temperament.deliberate` of those with no `:deliberate` of their own, or NONE."""
    written: Derived[int]
    """How many actions the model names. Those after them have to be learned."""
    written_rules: Derived[int]
    nowhere: Derived[int]
    """The place of facts that have none, which is one past the last real place."""


@expression
def is_hop(action: Any) -> Any:
    """Whether it is `go` or `wander`."""
    return action <= WANDER


@expression
def is_built_in(action: Any) -> Any:
    return action <= ASK


@kernel(inline=True)
def reading(traits: Traits, value: TraitValue, agent: int) -> int:
    if value.span == 0:
        return value.low
    if value.span < 0:
        return traits.columns[value.column + agent]
    # A fraction of 24 bits times the widest span takes all 64, the sign among them.
    fraction = shift_right(blend(value.stream, agent), 40)
    return value.low + shift_right(wrap(fraction * (value.span + 1)), 24)


@kernel(inline=True)
def scaled(value: int, factor: int) -> int:
    """A product of two numbers in UNITs. The factor counts to six decimals, so that it fits."""
    return value * (factor // 1000) // (UNIT // 1000)


@kernel(inline=True)
def goal_patterns(traits: Traits, need: Need) -> Array[Pattern]:
    return window(traits.patterns, need.goal, need.goal_stop - need.goal)
