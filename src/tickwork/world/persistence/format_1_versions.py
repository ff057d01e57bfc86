"""The versions of actions that release 0.1 made for goals about a stock.

It planned as though one `put` or `take` in the right direction would meet such a goal, by altered
copies of the schemas. Its saves number steps by them, so this works out how many there were of
each action, and in what order. It must not follow the engine.
"""

from collections.abc import Iterator, Mapping

from tickwork.core.notation.symbols import Term
from tickwork.core.notation.terms import MOST_COUNT, NUMBER, BuiltIn
from tickwork.embodiment.load.build import Assembly
from tickwork.minds.load.conditions import BelievedCondition
from tickwork.minds.load.own_name import as_self
from tickwork.minds.load.parse import ActionForm, NeedForm
from tickwork.planning.schemas import CountTransfer, Schema, is_position


def stock_versions(assembly: Assembly) -> list[str]:
    """For each, the name of the action that it stood for."""
    known = assembly.library.schemas[: assembly.traits.written]
    first = len(known)
    for kind, needs in enumerate(assembly.needs):
        held = {schema.name for schema in assembly.schemas_of(kind)}
        name = assembly.profiles.profiles[kind].name
        written = as_self(list(assembly.repertoire.actions.values()), name)
        actions = {at: each for at, each in enumerate(written) if each.schema.name in held}
        for need in needs.values():
            for _, schema in _schemas_for(need, actions):
                known += [schema] * (schema not in known)
    return [schema.name for schema in known[first:]]


def _schemas_for(need: NeedForm, actions: Mapping[int, ActionForm]) -> list[tuple[int, Schema]]:
    """The schemas with which to plan for a need, each with the action that it stands for."""
    schemas = [(index, action.schema) for index, action in actions.items()]
    shifts = [shift for action in actions.values() for shift in action.shifts]
    for stock in (term for term in need.goal if term.predicate == BuiltIn.AT_THING):
        helpful = [shift for shift in shifts if _direction_of(shift, stock) > 0]
        contrary = [shift for shift in shifts if _direction_of(shift, stock) < 0]
        marks = _marks(need.condition, stock)
        is_sure = not stock.negated and all(
            NUMBER + shift.amount >= _enough(stock) for shift in helpful
        )
        may_be_undone = marks is None and any(isinstance(each.holder, str) for each in contrary)
        if not helpful or (may_be_undone and not is_sure):
            continue
        for index, action in actions.items():
            for shift in action.shifts:
                schemas = [
                    (at, version)
                    for at, schema in schemas
                    for version in (
                        _versions(schema, shift, stock, marks) if at == index else [schema]
                    )
                ]
    return schemas


def _direction_of(shift: CountTransfer, stock: Term) -> int:
    """Positive if it may bring a stock nearer to what is wanted, and negative if further away."""
    pairs = zip((shift.thing, shift.holder), stock.arguments, strict=False)
    may_touch = all(a == b or isinstance(a, str) or isinstance(b, str) for a, b in pairs)
    return may_touch * (-shift.amount if stock.negated else shift.amount)


def _enough(stock: Term) -> int:
    """A count whose addition, or for a `not` whose deletion, meets the goal whatever its own is."""
    count = stock.arguments[2]
    return count if isinstance(count, int) else NUMBER + (1 if stock.negated else MOST_COUNT)


def _marks(condition: BelievedCondition | None, stock: Term) -> BelievedCondition | None:
    """What a need's condition says of the stocks that it is about, other than their level.

    None if a precondition could not deny that: it has a further variable, or the mind's position.
    """
    own = [each for each in stock.arguments[:2] if isinstance(each, str)]
    if condition is None or not isinstance(stock.arguments[1], str):
        return BelievedCondition([], [], own)

    def is_mark(term: Term) -> bool:
        is_level = term.predicate == stock.predicate and term.arguments[:2] == stock.arguments[:2]
        return not is_level and any(name in own for name in term.variables)

    literals, tests = ([term for term in terms if is_mark(term)] for terms in condition[:2])
    is_deniable = all(set(t.variables) <= set(own) and not is_position(t) for t in literals + tests)
    return BelievedCondition(literals, tests, own) if is_deniable else None


def _versions(
    schema: Schema, shift: CountTransfer, stock: Term, marks: BelievedCondition | None
) -> Iterator[Schema]:
    """What an action does to other stocks is as it was."""
    direction, pairs = _direction_of(shift, stock), [(shift.thing, stock.arguments[0])]
    pairs.append((shift.holder, stock.arguments[1]))
    fits = [Term(0, (a, b)) for a, b in pairs if isinstance(a, str) and not isinstance(b, str)]
    is_unmarked = isinstance(stock.arguments[1], str) and not (marks and any(marks[:2]))
    if direction > 0:
        hope = Term(stock.predicate, (shift.thing, shift.holder, _enough(stock)))
        yield schema._replace(
            add=[*schema.add, *[hope] * (not stock.negated)],
            delete=[*schema.delete, *[hope] * stock.negated],
            tests=[*schema.tests, *fits],
            is_hopeful=True,
        )
    elif direction == 0 or marks is None or (is_unmarked and not isinstance(shift.holder, str)):
        yield schema
        return
    else:
        touched = {b: a for a, b in pairs if isinstance(b, str)}
        tests = [*schema.tests, *fits]
        for literal in marks.literals:
            yield schema._replace(pre=[*schema.pre, _denied(literal, touched)], tests=tests)
        for test in marks.tests:
            yield schema._replace(tests=[*tests, _denied(test, touched)])
    for at, fit in enumerate(fits):
        yield schema._replace(tests=[*schema.tests, *fits[:at], fit._replace(negated=True)])


def _denied(term: Term, values: Mapping[str, int | str]) -> Term:
    arguments = tuple(values[each] if isinstance(each, str) else each for each in term.arguments)
    return Term(term.predicate, arguments, not term.negated)
