"""The number that goes with a cell when a mind tells it, or is asked about it."""

from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import argument_of, predicate_of
from tickwork.logic.values import evaluate
from tickwork.minds.context import MindContext, temperament_of
from tickwork.minds.state import Mind
from tickwork.minds.traits import NONE, Answers
from tickwork.minds.values.store import believed_word, number_in, testimony_on, word_for

_WIDEST_RANGE = 2.0**62
"""An attribute whose bounds are farther apart than this lacks one of them."""


@kernel
def knows_value(context: MindContext, cell: int) -> bool:
    return len(testimony_on(context, cell)) > 0


@kernel
def told_word(context: MindContext, cell: int, statement: int) -> int:
    """What the mind believes, or else the number of a `(tell who (= cell number))`."""
    knowledge = context.knowledge
    if statement == NONE:
        return believed_word(context, cell)
    layout = knowledge.layouts[predicate_of(cell)]
    for position in range(layout.arity):
        knowledge.given[position] = argument_of(layout, cell, position)
    formula = context.minds.values.statements[statement]
    return word_for(context, cell, evaluate(knowledge, formula, knowledge.given))


@kernel
def answered_word(context: MindContext, mind: Mind, cell: int) -> int:
    """A liar gives the opposite end of a bounded scale, and otherwise a number that is far out.

    That is twice what it believes, or failing that one more, or one fewer.
    """
    word, bounds = believed_word(context, cell), context.minds.values.ranges[predicate_of(cell)]
    if temperament_of(context, mind).answers != Answers.LIES:
        return word
    believed = number_in(context, cell, word)
    low, high = number_in(context, cell, bounds.low), number_in(context, cell, bounds.high)
    opposite = low + high - believed if high - low < _WIDEST_RANGE else believed
    for number in (opposite, 2 * believed, believed + 1, believed - 1):
        if word_for(context, cell, number) != word:
            return word_for(context, cell, number)
    return word
