"""Goals about a stock, such as 20 wood in the store or no litter in the park.

Minds do not count stocks. But for the sake of such a goal, a mind plans as though one `put` or
`take` in the right direction would meet it, and plans again until it sees that the goal is met.
It would then be quickest to fetch the wood from the store itself, so for that goal it may not.
"""

from collections.abc import Iterator, Mapping, Sequence

from tickwork.core.terms import NUMBER, BuiltIn
from tickwork.core.vocabulary import Term
from tickwork.minds.forms import ActionForm
from tickwork.planning.schemas import Schema, Transfer


def outlook(goal: Sequence[Term], actions: Mapping[int, ActionForm]) -> list[tuple[int, Schema]]:
    """The schemas with which to plan for a goal, each with the action that it stands for."""
    schemas = [(index, action.schema) for index, action in actions.items()]
    for stock in (term for term in goal if term.predicate == BuiltIn.AT_THING):
        shifts = [shift for action in actions.values() for shift in action.shifts]
        helpful = [shift for shift in shifts if _direction(shift, stock) > 0]
        contrary = [shift for shift in shifts if _direction(shift, stock) < 0]
        is_sure = not stock.negated and all(
            NUMBER + shift.amount >= int(stock.arguments[2]) for shift in helpful
        )
        # Where the goal's place is a variable, no test can keep a step away from it.
        holders = [shift.holder for shift in contrary if isinstance(stock.arguments[1], str)]
        may_be_undone = any(isinstance(holder, str) for holder in holders)
        if not helpful or (may_be_undone and not is_sure):
            continue
        schemas = [
            (index, version)
            for index, schema in schemas
            for version in _versions(schema, actions[index].shifts, stock)
        ]
    return schemas


def _direction(shift: Transfer, stock: Term) -> int:
    """Positive if it may bring a stock nearer to what is wanted, and negative if further away."""
    pairs = zip((shift.thing, shift.holder), stock.arguments, strict=False)
    may_touch = all(a == b or isinstance(a, str) or isinstance(b, str) for a, b in pairs)
    return may_touch * (-shift.amount if stock.negated else shift.amount)


def _versions(schema: Schema, shifts: Sequence[Transfer], stock: Term) -> Iterator[Schema]:
    """What an action does to other stocks is as it was."""
    for shift in shifts:
        pairs = zip((shift.thing, shift.holder), stock.arguments, strict=False)
        fits = [Term(0, (a, b)) for a, b in pairs if isinstance(a, str) and not isinstance(b, str)]
        direction = _direction(shift, stock)
        if direction > 0:
            hope = Term(stock.predicate, (shift.thing, shift.holder, stock.arguments[2]))
            yield schema._replace(
                add=[*schema.add, *[hope] * (not stock.negated)],
                delete=[*schema.delete, *[hope] * stock.negated],
                tests=[*schema.tests, *fits],
                is_hopeful=True,
            )
        if direction > 0 or (direction < 0 and not isinstance(stock.arguments[1], str)):
            for at, fit in enumerate(fits):
                yield schema._replace(tests=[*schema.tests, *fits[:at], fit._replace(negated=True)])
            return
    yield schema
