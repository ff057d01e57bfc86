"""Which stocks minds count.

A mind takes most stocks to last, and sees only that they are there. But one that it must fill or
clear, for a goal or for a precondition, it has to count: it sees how many there are, and plans
with each `put` and `take` on it.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

from tickwork.core.notation.symbols import Term
from tickwork.core.notation.terms import MOST_COUNT, SELF, BuiltIn
from tickwork.planning.schemas import CountTransfer, Schema


def counted_things(
    actions: Sequence[tuple[Schema, Sequence[CountTransfer]]],
    goals: Iterable[Term],
    measured: Iterable[int | str],
    things: Collection[int],
) -> set[int]:
    """Each action is its schema, and what it puts on places and takes from them.

    The things that are `measured` are those whose `amount` some form reads.
    """

    def instances(thing: int | str) -> set[int]:
        return set(things) if isinstance(thing, str) else {thing}

    moved = {False: set[int](), True: set[int]()}
    for schema, shifts in actions:
        for term in schema._replace(shifts=shifts).moves:
            moved[term.negated] |= instances(term.arguments[0])
    wanted = [*goals, *(term for action in actions for term in _must_be_there(*action))]
    stocks = (term for term in wanted if term.predicate == BuiltIn.AT_THING)
    counted = {t for term in stocks for t in instances(term.arguments[0]) & moved[term.negated]}
    counted |= {t for thing in measured for t in instances(thing) & (moved[False] | moved[True])}
    # A schema is the same for every thing that its parameter could be.
    is_generic = any(isinstance(each.thing, str) for _, shifts in actions for each in shifts)
    return set(things) if counted and is_generic else counted


def _must_be_there(schema: Schema, shifts: Sequence[CountTransfer]) -> Iterator[Term]:
    """Its preconditions, but for a thing that it picks up: nobody puts one down in order to."""
    gained = {each.thing for each in schema.transfers if each.holder == SELF and each.amount > 0}
    taken = {(each.thing, each.holder) for each in shifts if each.amount < 0}
    for term in schema.pre:
        if not (term.arguments[:2] in taken and term.arguments[0] in gained):
            yield term


def with_stocks(
    schema: Schema, shifts: Sequence[CountTransfer], counted: Collection[int]
) -> Schema:
    """A schema that knows what it does to counted stocks. An `:add` or `:del` of one is dropped."""
    kept = [
        each._replace(amount=max(min(each.amount, MOST_COUNT), -MOST_COUNT))
        for each in shifts
        if each.thing in counted or (counted and isinstance(each.thing, str))
    ]
    stocks = {(BuiltIn.AT_THING, each.thing, each.holder) for each in kept}
    add, delete = (
        [term for term in terms if (term.predicate, *term.arguments[:2]) not in stocks]
        for terms in (schema.add, schema.delete)
    )
    if not kept:
        return schema
    return schema._replace(add=add, delete=delete, shifts=kept, is_hopeful=False)
