"""The lattice as a substrate of a world: its scene, effects, metrics and probes."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from tickwork.core.errors import BadInput
from tickwork.core.forms import blaming, number
from tickwork.core.migration.migration import Migration
from tickwork.core.notation.symbols import Scope, Term
from tickwork.core.notation.syntax import Form
from tickwork.core.notation.terms import DENIED
from tickwork.core.state import Snapshot, require, stored
from tickwork.core.substrate import Batch, Effect, Measure, Substrate
from tickwork.lattice.knobs import DEFAULTS, SPELLINGS
from tickwork.lattice.lattice import EVENTS, Lattice
from tickwork.lattice.ledger import QUANTITIES
from tickwork.lattice.part import share_of_this_machine
from tickwork.lattice.scenes.forms import (
    PLACEMENTS,
    Placement,
    read_beam,
    read_box,
    read_knobs,
    read_knobs_form,
    read_torus,
)
from tickwork.lattice.storage.chunks import CHUNK_BYTES
from tickwork.lattice.storage.memory import require_memory
from tickwork.lattice.torus import Torus, chunks_in
from tickwork.lattice.view import view

METRICS = ("energy", "charge", "winding", "mass", "heat", "vent", "packets", "parity")


class Probe(NamedTuple):
    fact: int
    read: Callable[[], int]
    least: int
    most: int


class _Change(Effect):
    """Done once for each row. A lattice refuses nothing that its forms have accepted."""

    def __init__(self, substrate: "LatticeSubstrate", change: Callable[[Lattice], None]) -> None:
        self._substrate, self._change = substrate, change

    def apply(self, batch: Batch) -> None:
        for _ in range(batch.rows):
            self._change(self._substrate.lattice)


class LatticeSubstrate(Substrate):
    lattice: Lattice

    def declare(self) -> None:
        stage = self.stage
        self._torus: Torus | None = None
        stage.verbs |= {"beam": self._beam, "knobs": self._turn_knobs}
        stage.measures["lattice"] = self._measure
        stage.metrics |= {name: functools.partial(self._ledger, name) for name in METRICS}
        stage.metrics["injected"] = lambda: self.lattice.injected
        stage.tallies |= {event: functools.partial(self._census, event) for event in EVENTS}
        stage.read_each("probe", self._declare_probe)

    def _declare_probe(self, form: Form) -> None:
        name, options = form.arguments(1, 1)[0], form.options(*_PROBE_OPTIONS)
        vocabulary, sorts = self.stage.vocabulary, ("place",) * ("at" in options)
        if name.name() not in vocabulary.predicate_ids:
            with blaming(name):
                vocabulary.add_predicate(name.name(), sorts)
        if vocabulary.predicates[vocabulary.predicate_ids[name.name()]].sorts != sorts:
            raise name.mistake(f"'{name}' is already a predicate with other arguments")

    def build(self) -> None:
        stage = self.stage
        self._knobs: dict[str, int] = {}
        self._gases: list[Any] = []
        self._placements: list[Placement] = []
        self._probes: list[Probe] = []
        stage.read_each("knobs", lambda form: self._knobs.update(read_knobs_form(form)))
        for name in filter(SPELLINGS.__contains__, stage.parameters):
            with stage.mistakes.gather():
                self._knobs |= read_knobs({name: stage.parameters[name]})
        stage.read_each("lattice", self._read_size)
        for form in stage.each("knobs", "gas", "probe", *PLACEMENTS):
            with stage.mistakes.gather():
                self._read_content(form, self._torus_for(form))
        if self._torus:
            with blaming(next(stage.each("lattice"))):
                self._check_memory(self._torus)

    def _read_size(self, form: Form) -> None:
        if form is not next(self.stage.each("lattice")):
            raise form.mistake("a world has one (lattice …) form, and this is a second")
        self._torus = read_torus(form)

    def _torus_for(self, form: Form) -> Torus:
        """A size that is wrong is reported once, and not again at every form that needs it."""
        for sized in self.stage.each("lattice"):
            return self._torus or read_torus(sized)
        raise form.mistake(f"'{form.head}' needs a (lattice side) form in the world")

    def _read_content(self, form: Form, torus: Torus) -> None:
        if form.head == "gas":
            self._gases.append(read_box(form, form.parts(0, "from", "to")[1], torus))
        elif form.head == "probe":
            self._probes.append(self._read_probe(form))
        elif form.head in PLACEMENTS:
            self._placements.append(PLACEMENTS[form.head](form, torus))

    def _check_memory(self, torus: Torus) -> None:
        keys = set().union(*(torus.keys_of(each.cells).tolist() for each in self._placements))
        chunks = min(len(keys) + sum(map(chunks_in, self._gases)), chunks_in(torus.box()))
        require_memory(chunks * CHUNK_BYTES * share_of_this_machine(self.stage.threads))

    def _read_probe(self, form: Form) -> Probe:
        (name,), options = form.parts(1, *_PROBE_OPTIONS)
        vocabulary = self.stage.vocabulary
        if "at-least" not in options and "at-most" not in options:
            raise form.mistake("'probe' needs :at-least or :at-most")
        least = number(options, "at-least", -(2**63), -(2**62), 2**62)
        most = number(options, "at-most", 2**63, -(2**62), 2**62)
        place = (vocabulary.atom(options["at"], "place"),) if "at" in options else ()
        fact = vocabulary.pack(Term(name.lookup("predicate", vocabulary.predicate_ids), place))
        quantity = options["of"].one_of("quantity", QUANTITIES) if "of" in options else "energy"
        return Probe(int(fact), self._reader(quantity, form, options), least, most)

    def _measure(self, form: Form) -> Measure:
        (quantity,), options = form.parts(1, "from", "to")
        return self._reader(quantity.one_of("quantity", QUANTITIES), form, options)

    def _reader(self, quantity: str, form: Form, options: Mapping[str, Any]) -> Callable[[], int]:
        box = read_box(form, options, self._torus_for(form))
        return lambda: self.lattice.totals_in(box)[quantity]

    def _ledger(self, name: str) -> int:
        return self.lattice.ledger()[name]

    def _census(self, event: str) -> int:
        return self.lattice.census()[event]

    def _beam(self, form: Form, _: Scope) -> Effect:
        return _Change(self, read_beam(form, self._torus_for(form)).place)

    def _turn_knobs(self, form: Form, _: Scope) -> Effect:
        values = read_knobs_form(form)
        return _Change(self, lambda lattice: lattice.set_knobs(**values))

    def prepare(self) -> None:
        assert self._torus
        self.lattice = Lattice(self._torus, self.stage.seed, self.stage.threads, **self._knobs)
        self.state = self.lattice.pool

    def begin(self) -> None:
        for box in self._gases:
            self.lattice.add_gas(box[:3], box[3:])
        for placement in self._placements:
            placement.place(self.lattice)
        self.lattice.injected = 0

    def step(self) -> None:
        self.lattice.step_once()
        if self._probes:
            said = [p.fact | (not p.least <= p.read() <= p.most) for p in self._probes]
            self.stage.published.append(_affirmed_by_any(said))

    def snapshot(self) -> Snapshot:
        return self.lattice.snapshot()

    def digest(self) -> str:
        return self.lattice.digest()

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.lattice.restore(snapshot)

    def validate(self, snapshot: Mapping[str, Any]) -> None:
        require(stored(snapshot, "tick", np.int64, 0) == self.stage.tick, "ticks")
        self.lattice.validate(snapshot)

    def migrate(self, saved: Snapshot, migration: Migration, earlier: Self) -> None:
        """What is in a lattice has no names, so of a new model only the knobs apply."""
        if earlier._torus != self._torus:
            raise BadInput(
                "a lattice cannot change its size, since what is in it may wrap round. "
                "To start it afresh, pass drop=['lattice'] (--drop lattice)"
            )
        self.reopen(saved)
        before, after = DEFAULTS | earlier._knobs, DEFAULTS | self._knobs
        self.lattice.set_knobs(**{name: v for name, v in after.items() if v != before[name]})
        placed = set(map(str, earlier.stage.each("gas", *PLACEMENTS)))
        for form in self.stage.each("gas", *PLACEMENTS):
            if str(form) not in placed:
                migration.pass_over(form)

    def arrive(self, migration: Migration) -> None:
        self.lattice.tick = self.stage.tick
        self.begin()

    def view(self) -> dict[str, Any]:
        return view(self.lattice)


_PROBE_OPTIONS = ("of", "from", "to", "at-least", "at-most", "at")


def _affirmed_by_any(literals: list[int]) -> Any:
    """Probes may share a fact, which then holds while any of them does."""
    said = set(literals)
    overruled = {each | DENIED for each in said if not each & DENIED}
    return np.array(sorted(said - overruled), np.int64)
