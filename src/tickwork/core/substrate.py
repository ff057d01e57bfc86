"""The plug. A substrate brings forms of the language, state, effects, systems, metrics and views.

Substrates do not import their peers. They share a `Stage`, and meet there through batches of
integers: effects in, changes of fact out.
"""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol, Self, TypeVar, runtime_checkable

import numpy as np

from tickwork.core.errors import BadInput, Mistakes
from tickwork.core.migration.carry import Remapper
from tickwork.core.migration.checks import Check, FieldChecks
from tickwork.core.migration.firsts import Firsts
from tickwork.core.migration.legend import Legend
from tickwork.core.migration.merge import merged_tables
from tickwork.core.migration.migration import Migration
from tickwork.core.notation.symbols import Scope, Vocabulary
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import FIRST_AGENT, SELF
from tickwork.core.random import purpose
from tickwork.core.sections import Sections
from tickwork.core.state import Snapshot, Tables, digest
from tickwork.core.threads import Threads

S = TypeVar("S")

Event = dict[str, Any]
"""A line of the trace: `tick`, `agent` (a name, or None), `event`, `term`, and more by event."""

Measure = Callable[[], int | float]


class Batch(NamedTuple):
    """Rows of bindings: an int64 column of atoms for each variable, and for `self` if one acts."""

    rows: int
    columns: Mapping[str, Any]

    def column(self, argument: int | str) -> Any:
        """The atoms of an argument, as `Vocabulary.argument` read it."""
        name = "self" if argument == SELF else argument
        return self.columns[name] if isinstance(name, str) else np.full(self.rows, name, np.int64)

    def select(self, chosen: Any) -> "Batch":
        """The rows where a boolean array is true."""
        return Batch(int(chosen.sum()), {n: atoms[chosen] for n, atoms in self.columns.items()})


ONCE = Batch(1, {})


class Effect:
    """One use of a verb, ready to run: in an action, a law, an `on-tick` or an outside command."""

    is_late = False
    """Whether it changes who may do what, and so waits for the other effects of its action."""
    is_last = False
    """Whether it may end an agent's life, and so waits even for those."""
    is_sequential = True
    """Whether the order of rows can matter even though none of them is refused."""

    def absorb(self, later: "Effect") -> bool:
        """Take on a later effect of the same action, if that may need what this one uses up."""
        return False

    def refusals(self, batch: Batch) -> Mapping[int, str]:
        """The rows that cannot take effect, each with the reason. Changes nothing.

        Rows come in order of precedence, and each is judged as if the accepted ones before it had
        been applied.
        """
        return {}

    def apply(self, batch: Batch) -> None:
        """Carry out rows that were not refused."""
        raise NotImplementedError


def join(effects: list[Effect], later: Effect) -> None:
    """Add to the effects of one action, in such a way that none can spoil another."""
    if not any(each.absorb(later) for each in effects):
        effects.append(later)
        effects.sort(key=lambda each: (each.is_last, each.is_late))


class Together(Effect):
    """Several effects, which a row has all of or none."""

    def __init__(self, effects: Iterable[Effect]) -> None:
        self._effects: list[Effect] = []
        for effect in effects:
            join(self._effects, effect)
        self.is_sequential = any(effect.is_sequential for effect in self._effects)

    def refusals(self, batch: Batch) -> Mapping[int, str]:
        """A row that one effect refuses may have paid for another, so the rest are asked again."""
        reasons: dict[int, str] = {}
        is_left, agreed = np.ones(batch.rows, bool), 0
        for effect in itertools.cycle(self._effects):
            if agreed == len(self._effects) or not is_left.any():
                break
            rows, refused = is_left.nonzero()[0], effect.refusals(batch.select(is_left))
            reasons |= {int(rows[at]): reason for at, reason in refused.items()}
            is_left[rows[list(refused)]] = False
            agreed = 1 if refused else agreed + 1
        return reasons

    def apply(self, batch: Batch) -> None:
        for effect in self._effects:
            effect.apply(batch)


Verb = Callable[[Form, Scope], Effect]
"""Reads one effect, whose variables are all in the scope already, or raises a `Mistake`."""


class Feed(NamedTuple):
    """An agent starts or stops perceiving a place from afar, through the sense of that name."""

    agent: int
    place: int
    sense: str
    live: bool


class Hearsay(NamedTuple):
    """Terms that reach minds in a message. Each field is an int64 column."""

    hearers: Any
    speakers: Any
    literals: Any
    observed: Any
    """The tick of the original observation, or -1 for a question."""


class Roster(NamedTuple):
    """What a model is told of the running world that it takes over."""

    spans: tuple[tuple[int, int], ...]
    """For each `agent` and `agents` form, the first id and how many."""
    founders: int
    """How many agents have come from such forms, rather than been spawned."""
    firsts: Firsts = Firsts()


class Declared(NamedTuple):
    """The names that one substrate was the first to add to the vocabulary."""

    words: list[str]
    predicates: list[str]


@dataclass
class Stage:
    """What the substrates of one world share. Its lists are empty between ticks."""

    forms: Sequence[Form]
    """The whole model in file order, with parameters filled in."""
    seed: int
    threads: Threads
    settings: Mapping[str, Node] = field(default_factory=dict)
    """The options of the `(world …)` form."""
    arrays: Mapping[str, Any] = field(default_factory=dict)
    """Bulk data from the Python builder, to which forms refer as `(data name)`."""
    parameters: Mapping[str, Node] = field(default_factory=dict)
    """The value of each parameter, among them any knob that was set without being declared."""
    first_seed: int = -1
    """The seed for what is drawn once and for all, such as traits. It is `seed` unless that has
    been changed in mid-run."""
    roster: Roster | None = None
    tick: int = 0
    """The tick that is running, or between ticks the last one run. The first is 1."""
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    mistakes: Mistakes = field(default_factory=Mistakes)
    substrates: "dict[str, Substrate]" = field(default_factory=dict)
    """By name, in the order in which they declare, build and step."""

    declared: dict[str, Declared] = field(default_factory=dict)

    agent_options: list[str] = field(default_factory=list)
    """The options that `kind`, `agent` and `agents` accept. Each substrate declares its own."""
    verbs: dict[str, Verb] = field(default_factory=dict)
    measures: dict[str, Callable[[Form], Measure]] = field(default_factory=dict)
    """What may stand in `(metric name …)`, by head."""
    metrics: dict[str, Measure] = field(default_factory=dict)
    """Metrics that a world has without asking. Each always gives an int, or always a float."""
    tallies: dict[str, Callable[[], int]] = field(default_factory=dict)
    """How often each kind of event has happened, traced or not."""

    governed: set[int] = field(default_factory=set)
    """Predicates that only their publisher may write. An action can expect them, not cause them."""
    published: list[Any] = field(default_factory=list)
    """Int64 arrays of literals that have become true, for truth to take in before the tick ends."""
    feeds: list[Feed] = field(default_factory=list)
    hearsay: list[Hearsay] = field(default_factory=list)

    events: list[Event] | None = None
    """Where to tell what happens, or None while nobody watches."""
    watched: frozenset[int] | None = None
    """The ids of the agents whose events are wanted, or None for all."""

    def __post_init__(self) -> None:
        self.first_seed = self.seed if self.first_seed < 0 else self.first_seed

    @property
    def firsts(self) -> Firsts:
        return self.roster.firsts if self.roster else Firsts()

    def lasting_purpose(self, use: str) -> int:
        """For a draw that must come out the same after any patch, or change of seed."""
        return purpose(f"{self.first_seed} {self.firsts.spelt(use)}")

    @functools.cached_property
    def legend(self) -> Legend:
        """Ask for it only once every substrate has been built."""
        substrates = self.substrates.values()
        numberings = {k: v for each in substrates for k, v in each.numberings().items()}
        layout = {k: v for each in substrates for k, v in each.layout().items()}
        return Legend.of(self.vocabulary, numberings, layout)

    def bounds(
        self, sizes: Mapping[str, int] = {}, checks: Mapping[str, Check] = {}
    ) -> FieldChecks:
        return FieldChecks(self.vocabulary, self.legend, sizes, checks)

    def find(self, kind: type[S]) -> S | None:
        """The substrate of a class, if this world has one."""
        return next((each for each in self.substrates.values() if isinstance(each, kind)), None)

    def get(self, kind: type[S]) -> S:
        """The substrate of a class that the caller stands on, and so knows to be there."""
        if (found := self.find(kind)) is None:
            raise LookupError(f"this world has no {kind.__name__}")
        return found

    def each(self, *heads: str) -> Iterator[Form]:
        return itertools.compress(self.forms, map(heads.__contains__, self._heads))

    @functools.cached_property
    def _heads(self) -> list[str]:
        return [form.head for form in self.forms]

    def read_each(self, head: str, read: Callable[[Form], object]) -> None:
        """Read every form with this head. A mistake in one does not hide those in the rest."""
        for form in self.each(head):
            with self.mistakes.gather():
                read(form)

    def tell(self, event: str, agent: int, term: str | None, **more: Any) -> None:
        """Add a line to the trace, if anybody watches this agent. A negative id is nobody's."""
        if self.events is not None and (self.watched is None or agent in self.watched):
            name = self.vocabulary.name(FIRST_AGENT + int(agent)) if agent >= 0 else None
            self.events.append(
                {"tick": self.tick, "agent": name, "event": event, "term": term, **more}
            )

    def effect(self, node: Node, scope: Scope) -> Effect:
        """One effect, or a list of them that take place together or not at all."""
        form = node.form()
        if form.items and isinstance(form.items[0], Form):
            return Together(self._effect(each.form(), scope) for each in form)
        return self._effect(form, scope)

    def _effect(self, form: Form, scope: Scope) -> Effect:
        if form.head not in self.verbs and form.head in ("not", *self.vocabulary.predicate_ids):
            cause = f"unknown effect '{form.head}'; to change a fact, assert or retract it"
            raise form.items[0].mistake(f"{cause}, as in (assert {form})")
        verb = self.verbs.get(form.head) or form.items[0].lookup("effect", self.verbs)
        return verb(form, scope)


class Substrate:
    """Loading runs each of `declare`, `build` and `begin` on every substrate before the next.

    Reopening and forking call `restore` instead of `begin`, and a reload calls `migrate`.
    """

    heads: ClassVar[Sequence[str]] = ()
    """For one of your own: the forms that it reads."""
    needs: ClassVar[Sequence[str]] = ()
    """For one of your own: the built-in substrates that it stands on, such as `truth`."""
    state: Tables

    def __init__(self, stage: Stage) -> None:
        self.stage = stage

    def declare(self) -> None:
        """Add names and predicates to the vocabulary, and verbs and measures to the stage."""

    def build(self) -> None:
        """Read the forms, now that the vocabulary is sealed. Mistakes go to `stage.mistakes`."""

    def prepare(self) -> None:
        """Compile every kernel that a tick can need. `check` stops before this."""

    def slow_to_compile(self) -> Sequence[Callable[..., Any]]:
        """Kernels that are each worth a process of their own while `prepare` does the rest."""
        return ()

    def prepare_for_anything(self) -> None:
        """Also compile what only a command or a query can need."""

    def begin(self) -> None:
        """Set up the state of tick 0."""

    def begin_tick(self) -> None:
        """Before anything else on a tick, even its commands."""

    def step(self) -> None:
        """Run this substrate's systems for `stage.tick`."""

    def snapshot(self) -> Snapshot:
        return self.state.snapshot()

    def sections(self) -> Sections:
        """What a save holds: all of `snapshot`. Override it to spare a large copy."""
        return self.snapshot()

    def digest(self) -> str:
        """A fingerprint of all that `snapshot` holds. Override it to spare a large copy."""
        return digest(self.snapshot())

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        """Take on a snapshot, at any tick, and rebuild whatever is derived from it."""
        self.state.restore(snapshot)

    def copy_from(self, other: Self) -> None:
        """Take on the state of its like in another world. Override it to spare a large copy."""
        self.restore(other.snapshot())

    def validate(self, snapshot: Mapping[str, Any]) -> None:
        """Raise `DamagedSave` unless a snapshot from a file is safe for `restore` and kernels."""
        if type(self).snapshot is Substrate.snapshot:
            self.stage.bounds().check(self.state, snapshot)

    def reopen(self, snapshot: Mapping[str, Any]) -> None:
        """Take on a snapshot from a file."""
        self.validate(snapshot)
        self.restore(snapshot)

    def numberings(self) -> Mapping[str, Sequence[str]]:
        """The names of whatever it numbers that is not a sort, for `By` and `Refers` to use."""
        return {}

    def layout(self) -> Mapping[str, Sequence[int]]:
        """Whatever else a later release would need in order to read its snapshot."""
        return {}

    def migrate(self, saved: Snapshot, migration: Migration, earlier: Self) -> None:
        """Take on a snapshot that was made under other names. It may have come from a file.

        `earlier` is this substrate as the old model builds it, and has not begun. Tell the
        migration of whatever cannot be kept, and go on without it.
        """
        if type(self).snapshot is Substrate.snapshot:
            saved = self.carried(saved, migration, earlier)
        elif self._is_renumbered(migration):
            raise self._cannot_follow("its snapshot")
        self.reopen(saved)

    def carried(self, saved: Snapshot, migration: Migration, earlier: Self) -> Snapshot:
        """The fields of `state` under the new model, by their marks."""
        if not migration.patch:
            return Remapper(migration).carry(self.state, saved)
        earlier.prepare()
        is_renumbered = self._is_renumbered(migration)
        merged, unclear = merged_tables(earlier.state, saved, self.state, migration, is_renumbered)
        if unclear:
            raise self._cannot_follow(" and ".join(f"'{field}'" for field in unclear))
        return merged

    @property
    def _name(self) -> str:
        return next(name for name, each in self.stage.substrates.items() if each is self)

    def _is_renumbered(self, migration: Migration) -> bool:
        """Whether a place, or a name of a sort that it declares, has another number now."""
        own = set(self.stage.declared[self._name].words)
        sorts = [sort for sort, names in migration.new.sorts.items() if own.intersection(names)]
        return not all(map(migration.keeps_numbers, ("place", *sorts, *self.numberings())))

    def _cannot_follow(self, what: str) -> BadInput:
        return BadInput(
            f"the substrate '{self._name}' does not say how {what} would follow this change of "
            "model. Mark its fields with By and Refers, or override migrate. To start it afresh, "
            f"pass drop=['{self._name}'] (--drop {self._name})"
        )

    def arrive(self, migration: Migration) -> None:
        """Join a world in mid-run, whose old model did not have this substrate."""
        self.begin()

    def view(self) -> dict[str, Any]:
        """Plain arrays and lists to draw, of a size that does not grow with the world."""
        return {}


@runtime_checkable
class Census(Protocol):
    """What truth tells of its agents to the substrates that cannot import it."""

    def births(self) -> int:
        """How many agents there have ever been, counting the first ones before they are placed."""

    def deaths(self) -> int: ...

    def first_ids(self, kind: str) -> list[range]:
        """The ids of the agents of a kind that the world starts with."""

    def are_dead(self, ids: Any) -> Any: ...
