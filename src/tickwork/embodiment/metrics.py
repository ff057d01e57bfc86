"""What metrics and queries can say about minds."""

import functools
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from tickwork.core.notation.symbols import Term
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.substrate import Batch, Measure, Stage
from tickwork.embodiment.load.build import Assembly
from tickwork.embodiment.polls import poll_beliefs, poll_lore
from tickwork.embodiment.state import Bodies
from tickwork.embodiment.trace import name_of
from tickwork.embodiment.workers import WorkerPool
from tickwork.logic.knowledge import Note, note_key
from tickwork.minds.context import FUEL, EventKind
from tickwork.minds.load.parse import Repertoire
from tickwork.truth.substrate import TruthSubstrate


class Measured(Protocol):
    """The substrate of minds. Metrics are declared before most of these parts exist."""

    stage: Stage
    truth: TruthSubstrate
    assembly: Assembly
    state: Bodies
    pool: WorkerPool

    @property
    def repertoire(self) -> Repertoire: ...


class MindMetrics:
    def __init__(self, minds: Measured) -> None:
        self._minds = minds

    def declare(self) -> None:
        stage, truth = self._minds.stage, self._minds.truth
        stage.measures |= {"count-acts": self._count_acts, "fuel": self._fuel}
        stage.tallies |= {name_of(each): self._tally(each) for each in EventKind}
        truth.believes, truth.knows = self._believes, self._knows

    def _tally(self, index: int) -> Callable[[], int]:
        return lambda: int(self._minds.state.minds.tallies[index])

    def _fuel(self, form: Form) -> Measure:
        form.parts(0)
        return self._tally(FUEL)

    def _count_acts(self, form: Form) -> Measure:
        (action,), _ = form.parts(1)
        name = action.one_of("action", self._actions())
        return lambda: int(self._minds.state.acts[self._schemas_named(name)].sum())

    def _actions(self) -> list[str]:
        """Not read from the assembly, which a mistake elsewhere can leave unmade."""
        repertoire = self._minds.repertoire
        return [*repertoire.actions, *repertoire.broken, "complain", "mask"]

    def _schemas_named(self, name: str) -> list[int]:
        schemas = self._minds.assembly.library.schemas
        return [at for at, schema in enumerate(schemas) if schema.name == name]

    def _believes(self, term: Term, batch: Batch) -> Any:
        literals = self._minds.stage.vocabulary.pack(term, batch.columns)
        return self._poll(poll_beliefs, batch, np.full(batch.rows, literals, np.int64))

    def _knows(self, node: Node) -> Callable[[Batch], Any]:
        if "-means-" not in node.name():
            rules = self._minds.repertoire.rules
            node.one_of("rule or action", [*rules, "meaning", *self._actions()])
        keys = functools.cache(lambda: self._lore_named(node.name()))
        return lambda batch: self._poll(poll_lore, batch, keys())

    def _lore_named(self, name: str) -> Any:
        """`meaning` stands for any learned rule from a symbol to a need."""
        assembly = self._minds.assembly
        rules = list(enumerate(assembly.rule_names))
        learned = rules[assembly.traits.written_rules :] if name == "meaning" else []
        named = [(at, each) for at, each in rules if each == name]
        keys = [note_key(int(Note.RULE), at) for at, _ in learned + named]
        keys += [note_key(int(Note.SCHEMA), at) for at in self._schemas_named(name)]
        return np.array(keys, np.int64)

    def _poll(self, poll: Callable[..., None], batch: Batch, asked: Any) -> Any:
        out = np.zeros(batch.rows, bool)
        poll(self._minds.pool.first, np.array(batch.columns["self"], np.int64), asked, out)
        return out
