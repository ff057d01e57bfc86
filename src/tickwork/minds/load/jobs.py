"""The options that make jobs of actions and needs: `:reserves`, `:resumable`, and `emit`.

No planner knows about reservations. A step that reserves `?p` simply needs `(not (spoken-for ?p))`,
which is true of whatever nobody else has reserved.
"""

import contextlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tickwork.core.errors import Mistake
from tickwork.core.forms import flag, items_of, without_nots
from tickwork.core.notation.symbols import Term, Vocabulary
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import SELF, BuiltIn
from tickwork.core.substrate import Stage
from tickwork.logic.matching import filled
from tickwork.minds.traits import NONE
from tickwork.planning.schemas import Schema

SORTS = ("place", "agent", "symbol")
"""What can be reserved. Things and all other words count as symbols."""


class BoardPredicates(NamedTuple):
    """For one sort: `(spoken-for what)`, and `(reserved what who)` or else NONE."""

    spoken_for: int
    reserved: int


def by_tag(board: Mapping[str, BoardPredicates]) -> list[BoardPredicates]:
    """In the order of the tags of atoms."""
    return [board.get(sort, BoardPredicates(NONE, NONE)) for sort in ("symbol", "place", "agent")]


class Job(NamedTuple):
    reserves: tuple[int, ...] = ()
    """The positions of the parameters that it reserves."""
    is_resumable: bool = False


def declare_board(stage: Stage) -> dict[str, BoardPredicates]:
    """Declare the predicates for each sort that is reserved. The first has the plain names."""
    vocabulary, board = stage.vocabulary, dict[str, BoardPredicates]()
    sorts = {sort for form in stage.each("action") for sort in _reserved_sorts(vocabulary, form)}
    for sort in filter(sorts.__contains__, SORTS):
        suffix = f"-{sort}" if board else ""
        spoken_for, reserved = f"spoken-for{suffix}", f"reserved{suffix}"
        while spoken_for in vocabulary.predicate_ids:
            spoken_for += "*"
        is_free = reserved not in vocabulary.predicate_ids
        board[sort] = BoardPredicates(
            vocabulary.add_predicate(spoken_for, [sort]),
            vocabulary.add_predicate(reserved, [sort, "agent"]) if is_free else NONE,
        )
        stage.governed |= set(board[sort]) - {NONE}
    return board


def read_posted(stage: Stage) -> set[int]:
    """The predicates that `(board …)` names. Everyone knows their facts, as they change."""
    vocabulary, posted = stage.vocabulary, set[int]()
    for node in (node for form in stage.each("board") for node in form.items[1:]):
        with stage.mistakes.gather():
            predicate = vocabulary.predicate(node)
            is_event = node.word() in vocabulary.sorts.get("event", ())
            if (
                predicate < len(BuiltIn)
                or is_event
                or "agent" in vocabulary.predicates[predicate].sorts
            ):
                raise node.mistake("the board takes declared predicates that mention no agent")
            for reaction in stage.each("reaction"):
                _refuse_trigger(reaction, node.word())
            posted.add(predicate)
    return posted


def _refuse_trigger(reaction: Form, name: str) -> None:
    for option, value in itertools.pairwise(reaction.items):
        if option.is_word(":on") and without_nots(value)[0].is_form(name):
            raise value.mistake("what is on the board is known and not perceived; use a need's :if")


def _reserved_sorts(vocabulary: Vocabulary, form: Form) -> Iterator[str]:
    """This runs before actions can be read, so it leaves their mistakes to be found then."""
    items = form.items
    lists = [b for a, b in itertools.pairwise(items) if a.is_word(":reserves")]
    if lists and isinstance(items[2], Form):
        words = [str(node) for node in items[2]]
        for name in map(str, _listed(lists[0])):
            with contextlib.suppress(ValueError, IndexError):
                sort = words[words.index("-", words.index(name)) + 1]
                yield _board_sort("agent" if sort in vocabulary.sorts["kind"] else sort)


def _listed(node: Node) -> Sequence[Node]:
    return node.items if isinstance(node, Form) else [node]


def _board_sort(sort: str) -> str:
    return sort if sort in SORTS else "symbol"


def read_job(options: Mapping[str, Node], schema: Schema) -> Job:
    names = _listed(options["reserves"]) if "reserves" in options else ()
    for name in names:
        if str(name) not in schema.written:
            raise name.mistake(f"an action can reserve only its parameters, and {name} is not one")
    positions = sorted({schema.written.index(str(name)) for name in names})
    return Job(tuple(positions), flag(options, "resumable"))


def with_job(schema: Schema, job: Job, board: Mapping[str, BoardPredicates]) -> Schema:
    free = [_is_free(schema.variables[at], schema.sorts[at], board) for at in job.reserves]
    return schema._replace(pre=[*schema.pre, *free])


def _is_free(argument: str, sort: str, board: Mapping[str, BoardPredicates]) -> Term:
    return Term(board[_board_sort(sort)].spoken_for, (argument,), True)


def with_events(schema: Schema, does: Node | None, vocabulary: Vocabulary) -> Schema:
    """A mind expects each event that an action emits, if the parameters say which it is."""
    scope = {"self": "agent", **dict(zip(schema.variables, schema.sorts, strict=True))}
    emitted = []
    for form in (node.form() for node in items_of(does) if node.is_form("emit")):
        with contextlib.suppress(Mistake):  # The world reports it, when it reads the effect.
            emitted.append(vocabulary.bound_term(form.parts(1)[0][0], scope))
    return schema._replace(add=[*schema.add, *(t for t in emitted if t not in schema.add)])


def unreserved_subjects(
    goal: Sequence[Term], jobs: Sequence[tuple[Schema, Job]], board: Mapping[str, BoardPredicates]
) -> Iterator[Term]:
    """Conditions that keep a need from taking up a subject which somebody else has reserved.

    They are safe to add where every action that could meet the goal reserves that subject.
    Otherwise each reserved tree would cost each idle woodcutter a failed search.
    """
    for wanted in goal:
        achievers = [
            (schema, job, change)
            for schema, job in jobs
            for change in schema.changes
            if (change.predicate, change.negated) == (wanted.predicate, wanted.negated)
        ]
        for at, name in enumerate(wanted.arguments):
            sorts = [
                _sort_reserved(each, job, change.arguments[at]) for each, job, change in achievers
            ]
            if isinstance(name, str) and sorts and all(sorts):
                yield _is_free(name, sorts[0], board)


def _sort_reserved(schema: Schema, job: Job, argument: int | str) -> str:
    """The sort of an argument that the action reserves, or else nothing."""
    return next((schema.sorts[at] for at in job.reserves if schema.variables[at] == argument), "")


def signs_of_use(schema: Schema, job: Job, board: Mapping[str, BoardPredicates]) -> Iterator[Term]:
    """For each parameter that it reserves, the preconditions that say what will do, as of `?it`.

    If there are none, anything will that is not spoken for.
    """
    for at in job.reserves:
        name = schema.variables[at]
        signs = [
            term
            for term in schema.pre
            if set(term.variables) == {name} and not term.negated and SELF not in term.arguments
        ]
        for term in signs or [_is_free(name, schema.sorts[at], board)]:
            yield filled(term, {name: "?it"})
