"""The goals that a kind's own actions could undo, for `planning.keeping`."""

from collections.abc import Iterable, Iterator, Sequence

from tickwork.core.notation.symbols import Term
from tickwork.core.notation.terms import COUNTED, SELF, BuiltIn
from tickwork.minds.load.parse import NeedForm
from tickwork.planning.schemas import Guarded, Schema


def guarded_goals(needs: Iterable[NeedForm], schemas: Sequence[Schema]) -> Iterator[Guarded]:
    changes = [change for schema in schemas for change in schema.changes]
    for at, need in enumerate(needs):
        for goal in need.goal:
            is_position = goal.predicate == BuiltIn.AT_AGENT and goal.arguments[0] == SELF
            undoing = goal._replace(negated=not goal.negated)
            if not is_position and any(may_be(undoing, change) for change in changes):
                yield _guarded(at, need, goal)


def _guarded(at: int, need: NeedForm, goal: Term) -> Guarded:
    """An `:if` often says that the goal is unmet. The rest of it says what the goal is about."""
    if need.condition is None:
        return Guarded(at, goal, [], [], [])
    about = [_subject(each) for each in need.goal]
    marks = [term for term in need.condition.literals if _subject(term) not in about]
    known = {name for term in (goal, *marks) for name in term.variables}
    tests = [test for test in need.condition.tests if known.issuperset(test.variables)]
    return Guarded(at, goal, marks, tests, need.condition.variables)


def _subject(term: Term) -> tuple[int | str, ...]:
    return term.predicate, *term.arguments[: 2 if term.predicate in COUNTED else None]


def may_be(term: Term, change: Term) -> bool:
    """Whether a change could be an instance of a term, whatever their counts."""
    pairs = zip(_subject(term), _subject(change), strict=False)
    is_alike = all(a == b or isinstance(a, str) or isinstance(b, str) for a, b in pairs)
    return is_alike and term.negated == change.negated
