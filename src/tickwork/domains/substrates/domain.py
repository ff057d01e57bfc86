"""What every domain does in a world. A new one says only what is its own."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from tickwork.core.forms import blaming, words_in
from tickwork.core.migration.carry import Remapper
from tickwork.core.migration.migration import Migration
from tickwork.core.notation.soundness import require_literals
from tickwork.core.notation.symbols import Scope
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import DENIED
from tickwork.core.state import Snapshot, Tables, digest, require, stored
from tickwork.core.substrate import Batch, Effect, Measure, Stage, Substrate, join
from tickwork.domains.batches import NOBODY, Clocked
from tickwork.domains.substrates.names import Names
from tickwork.domains.substrates.verbs import Act, Refuse, Verb
from tickwork.flow import FlowGraph
from tickwork.flow.columns import distinct

State = TypeVar("State", bound=Tables)

Merge = Callable[[State, State, State, Migration], None]
"""Takes the state as the old model starts it, as it was saved, and as the new model starts it."""


class Domain(Substrate, Generic[State]):
    """Override `declare` and `build`, and whichever of `advance`, `facts` and `check` you need.

    Facts are a function of the state. After any change, the world is told the difference.
    """

    state: State
    predicates: ClassVar[Mapping[str, str]] = {}
    """The predicates that it publishes, each with its sorts, separated by spaces."""
    sorts: ClassVar[Sequence[str]] = ()
    """Any others that its state is numbered by."""
    crowd_predicate: ClassVar[str | None] = None
    """One that may hold of a whole crowd. See `crowd_facts`."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        # Truth declares first, and the world's own predicates may be about these sorts.
        for sort in " ".join(self.predicates.values()).split():
            stage.vocabulary.sorts.setdefault(sort, {})
        self.names = Names(stage)
        self.refreshed = -1
        """The last tick on which its facts were worked out anew."""
        self._shown = np.zeros(0, np.int64)
        self._stale = True
        self._deaths = 0

    def advance(self) -> bool:
        """Run one tick, and say whether the facts may have changed."""
        return False

    def facts(self) -> Iterable[Any]:
        """Columns of the literals that are true now."""
        return ()

    def crowd_facts(self) -> Sequence[Any]:
        """The facts of `crowd_predicate` that `facts` leaves out, as a column for each argument.

        There may be millions, so they are published only in a world whose forms name the predicate.
        """
        return ()

    def check(self, saved: State) -> None:
        """Raise `DamagedSave` unless a state that is sound in itself also fits this world."""

    def welcome(self) -> None:
        """Make room for the agents that have been born since the last call."""

    def release(self) -> None:
        """Drop what the dead still hold, and call `touch` if there was anything."""

    def drop_taps_of_the_dead(self, graph: FlowGraph) -> None:
        nodes, subscribers = graph.subscriptions()
        for agent, node in self.names.of_the_dead(subscribers, nodes):
            self.touch()
            graph.unsubscribe(node, agent)

    def declare(self) -> None:
        vocabulary = self.stage.vocabulary
        for name, sorts in self.predicates.items():
            if name not in vocabulary.predicate_ids:
                self.stage.governed.add(vocabulary.add_predicate(name, sorts.split()))
                continue
            for form in self.stage.each("predicate"):
                with self.stage.mistakes.gather():
                    if form.arguments(1)[0].is_word(name):
                        raise form.mistake(f"the predicate ({name} {sorts}) is built in here")

    def prepare(self) -> None:
        FlowGraph.prepare()

    def begin(self) -> None:
        self._publish()

    def step(self) -> None:
        self.welcome()
        has_changed, deaths = self.advance(), self.names.deaths
        if deaths and (self._stale or deaths != self._deaths):
            self.release()
        self._deaths = deaths
        if has_changed or self._stale:
            self._stale, self.refreshed = False, self.stage.tick
            self.refresh()

    def refresh(self) -> None:
        """Override it to tell the world more than facts."""
        self._publish()

    def _publish(self) -> None:
        facts = [self._shown[:0], *self.facts()]
        if self.crowd_predicate and self._publishes_the_crowd:
            facts.append(self.names.literals(self.crowd_predicate, *self.crowd_facts()))
        true = distinct(np.concatenate(facts))
        if not np.array_equal(true, self._shown):
            ended = np.setdiff1d(self._shown, true, assume_unique=True)
            begun = np.setdiff1d(true, self._shown, assume_unique=True)
            self.stage.published.append(np.concatenate([ended | DENIED, begun]))
            self._shown = true

    @functools.cached_property
    def _publishes_the_crowd(self) -> bool:
        return any(word.value == self.crowd_predicate for word in words_in(self.stage.forms))

    def check_question(self, node: Node) -> None:
        """Refuse a question from outside whose answer would lack facts that were left out."""
        if not (self.crowd_predicate and isinstance(node, Form)) or self._publishes_the_crowd:
            return
        sorts = self.predicates[self.crowd_predicate].split()
        if not (node.is_form(self.crowd_predicate) and len(node.items) == 1 + len(sorts)):
            for item in node.items:
                self.check_question(item)
            return
        columns = self.crowd_facts()
        fits = np.ones(len(columns[0]), bool)
        for argument, sort, indices in zip(node.items[1:], sorts, columns, strict=True):
            if not argument.word().startswith("?"):
                atom = self.stage.vocabulary.argument(argument, sort, {"self": "agent"})
                fits &= self.names.atoms(sort, indices) == atom
        if fits.any():
            variables = " ".join(f"?{letter}" for letter, _ in zip("abc", sorts, strict=False))
            raise node.mistake(
                f"this world keeps no '{node.head}' facts about its crowd, since none of its forms "
                "uses them; add one that does, such as "
                f"(metric n (count ?a ({node.head} {variables})))"
            )

    def touch(self) -> None:
        """Call this before changing the state from outside `advance`."""
        self._stale = True
        if isinstance(self.state, Clocked):
            self.state.now = self.stage.tick

    def snapshot(self) -> Snapshot:
        return self.state.snapshot() | {"shown": self._shown}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.state.restore(snapshot)
        self._shown, self._stale, self.refreshed = np.array(snapshot["shown"]), True, -1

    def validate(self, snapshot: Mapping[str, Any]) -> None:
        saved = self.twin(snapshot)
        require(not isinstance(saved, Clocked) or saved.now == self.stage.tick, "clocks")
        require_literals(self.stage.vocabulary, stored(snapshot, "shown", np.int64, 1))
        self.check(saved)

    def migrate(self, saved: Snapshot, migration: Migration, earlier: Self) -> None:
        shown, is_lost = migration.literals(stored(saved, "shown", np.int64, 1))
        state = self.carried(saved, migration, earlier)
        self.reopen(saved | state | {"shown": distinct(shown[~is_lost])})
        if migration.patch:
            self.welcome()
            if self.names.deaths:
                self.release()
            self._publish()

    def merged(
        self, saved: Snapshot, migration: Migration, earlier: Self, merge: Merge[State]
    ) -> Snapshot:
        """For `carried`: `merge` changes the new start to take in the saved state, if it must."""
        saved = Remapper(migration).carry(earlier.state, saved)
        sorts = " ".join(self.predicates.values()).split()
        is_as_it_was = all(map(migration.keeps_numbers, {*sorts, *self.sorts} - {"agent", "place"}))
        if not migration.patch or (
            is_as_it_was and digest(earlier.state.snapshot()) == digest(self.state.snapshot())
        ):
            return saved
        self.touch()
        self.welcome()
        merge(earlier.state, self.twin(saved), self.state, migration)
        return self.state.snapshot()

    def arrive(self, migration: Migration) -> None:
        self.touch()
        self.welcome()
        self.begin()

    def twin(self, snapshot: Mapping[str, Any]) -> State:
        twin = type(self.state)()
        twin.restore(snapshot)
        return twin

    def verb(
        self,
        name: str,
        sorts: str,
        act: Act,
        refuse: Refuse | None = None,
        defaults: Sequence[int] = (),
        late: bool = False,
    ) -> None:
        """`act` and `refuse` take a column of indices for each sort. See `Effect.is_late`."""
        self.stage.verbs[name] = Verb(self, sorts.split(), act, refuse, defaults, late)

    def measure(
        self, name: str, sorts: str, read: Callable[..., int | float], least: int = 0
    ) -> None:
        """`read` takes an index for each name given. One that needs none is also a metric."""

        def measure(form: Form) -> Measure:
            form.options()
            pairs = zip(form.arguments(least, len(sorts.split())), sorts.split(), strict=False)
            return functools.partial(read, *(self.read(*pair) for pair in pairs))

        self.stage.measures[name] = measure
        if not least:
            self.stage.metrics[name] = read

    def read_each(self, head: str, read: Callable[[Form], object]) -> None:
        """Read every form with this head. What the domain refuses is a mistake at that form."""

        def located(form: Form) -> None:
            with blaming(form):
                read(form)

        self.stage.read_each(head, located)

    def read_only(self, head: str, read: Callable[[Form], object]) -> None:
        """Read a form that a world may have once."""
        first = next(self.stage.each(head), None)

        def read_first(form: Form) -> None:
            if form is not first:
                raise form.mistake(f"a world may have only one ({head} …)")
            read(form)

        self.read_each(head, read_first)

    def read(self, node: Node, sort: str) -> int:
        return self.names.read(node, sort)

    def sort_at(self, node: Node, sort: str, scope: Scope) -> str:
        """The sort of what is written where `sort` is wanted. Some accept another in its place."""
        return sort

    def indices(self, sort: str, written: str, atoms: Any) -> Any:
        return self.names.indices(sort, atoms)

    def name(self, sort: str, index: int) -> str:
        return self.names.name(sort, index)

    def effects(self, does: Iterable[Node], scope: Scope) -> list[tuple[Node, Effect]]:
        """Read the effects of one `:does`."""
        nodes = {self.stage.effect(each, dict(scope)): each for each in does}
        effects: list[Effect] = []
        for effect in nodes:
            join(effects, effect)
        return [(nodes[effect], effect) for effect in effects]

    def perform(self, effects: Sequence[tuple[Node, Effect]], atoms: Mapping[str, int]) -> None:
        """Apply all the effects or none, given the atom of each variable."""
        batch = Batch(1, {name: np.array([atom]) for name, atom in atoms.items()})
        for node, effect in effects:
            for reason in effect.refusals(batch).values():
                return self.stage.tell("refused", NOBODY, str(node), reason=reason)
        for _, effect in effects:
            effect.apply(batch)

    def watched(self, agents: Any) -> list[int]:
        """The rows whose events somebody wants, given the agent of each, or NOBODY."""
        if self.stage.events is None:
            return []
        if self.stage.watched is None:
            return list(range(len(agents)))
        return np.flatnonzero(np.isin(agents, list(self.stage.watched))).tolist()
