"""The substrate that runs a model's classes. Their state is truth's, but for one flag."""

import functools
import operator
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np

from tickwork.classes import api
from tickwork.classes.errors import ClassError, refusal
from tickwork.classes.fields import NO_LINK
from tickwork.classes.layout import LINKED, layout_of, word_for
from tickwork.classes.program import KNOWN, classes_of
from tickwork.classes.runtime.lanes import LANES
from tickwork.classes.runtime.state import EVERYONE, LAST_KIND, UNGUARDED, Callback, ClassRun
from tickwork.classes.tasks import SETUP, STEP, STEP_ALONE
from tickwork.classes.trace import Tracer, onlooker_of
from tickwork.core import limits
from tickwork.core.errors import BadInput
from tickwork.core.jit.fallback import widened
from tickwork.core.migration.migration import Migration
from tickwork.core.notation.attribute import Attribute
from tickwork.core.state import Snapshot, Tables, lengthened
from tickwork.core.substrate import Stage, Substrate
from tickwork.truth.space.continuous import noting_changes
from tickwork.truth.state import NOBODY
from tickwork.truth.storage.population import make_room
from tickwork.truth.substrate import TruthSubstrate

_OWN_FORMS = {"code", "world", "grid", "space", "places", "paths", "predicate", "attribute", "kind"}
_TURNS_AT_A_TIME = 2**19
"""One call runs no more ticks than make so many turns, so that Ctrl-C is soon heard."""
_FIRST_ROWS = 1024


class RunStatus(Tables):
    stopped: int


class ClassesSubstrate(Substrate):
    heads, needs = ("code",), ("truth",)
    model: ClassVar[type[api.Model]]
    state: RunStatus

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.state = RunStatus()
        identity = next((form.parts(1)[0][0].text() for form in stage.each("code")), "")
        if identity not in KNOWN:
            classes_of(layout_of(self.model), any(stage.each("space")))
        self._classes = KNOWN.get(identity)
        self._layout = self._classes.layout if self._classes else layout_of(self.model)
        self._truth = stage.get(TruthSubstrate)
        self._tracer: Tracer | None = None
        self._is_measuring = False
        self._census: tuple[int, int] | None = None
        """The births and the living when the roster was last right."""

    def declare(self) -> None:
        for number, name in enumerate(self._layout.metrics):
            if any(
                form.items[1:] and form.items[1].is_word(name) for form in self.stage.each("metric")
            ):
                raise refusal(self._layout.model, f"the world has a metric '{name}' too", name)
            self.stage.metrics[name] = functools.partial(self._measure, number)

    def prepare(self) -> None:
        """A model that is only built, as the old one of a reload is, needs no code."""
        if self._classes is None:
            raise BadInput(
                f"these ticks ran under other code than {self.model.__name__} now has, so they "
                "cannot be replayed. To go on with new code, pass it as model=… (--model)"
            )
        values, continuum = self._truth.state.values, self._truth.continuum
        self.classes, self._entry = self._classes, self._classes.entry
        self.attributes = self._find_attributes()
        self._run = self._new_run()
        self._arrays: tuple[Any, ...] = (None,)
        self._own = [*self.attributes, *(continuum.axes if continuum else ())]
        self._has_other_attributes = len(values.attributes) > len(self._own)
        self._watched = [each for each in self._own if values.storage["is_watched"][each.predicate]]
        self.is_alone = (
            not self._has_other_attributes
            and len(self.stage.substrates) == 3
            and all(form.head in _OWN_FORMS for form in self.stage.forms)
            and "until" not in self.stage.settings
        )
        """Whether a tick is only the model's `step`. Truth and the script are always there."""

    def _new_run(self) -> ClassRun:
        truth, layout = self._truth.state, self._layout
        of_agents = [each.predicate for each in self.attributes if each.sorts == ("agent",)]
        starts = np.zeros((len(layout.kinds), len(of_agents)), np.int64)
        for number, kind in enumerate(layout.kinds):
            for field, words in layout.starts[kind].items():
                for column, word in enumerate(words, field.column):
                    starts[number, column] = self.attributes[column].word(word)
        run = ClassRun(
            truth=truth,
            changes=self._truth.changes,
            agent_columns=truth.values.storage["column"][of_agents],
            starts=starts,
            firsts=np.empty(truth.places.count + LANES, np.int32),
            is_reached=np.zeros(truth.places.count, bool),
            linked=self.stage.vocabulary.predicate_ids[LINKED],
            guarded=UNGUARDED,
        )
        run._answer = self._answer
        if continuum := self._truth.continuum:
            run.plane.size, run.plane.density = continuum.points.size, np.zeros(2)
        return run

    def _find_attributes(self) -> list[Attribute]:
        layout, known = self._layout, self.stage.vocabulary.attributes
        kinds = [kind.name for kind in self._truth.kinds]
        fits = kinds[: len(layout.kinds)] == list(map(word_for, layout.kinds))
        fits &= bool(layout.model.world) or len(kinds) == len(layout.kinds)
        found = []
        for field in layout.fields.values():
            shape = () if field.owner == "model" else (field.owner,), field.cell is float
            found += [
                known[n]
                for n in field.attributes
                if n in known and (known[n].sorts, known[n].is_real) == shape
            ]
        if not fits or len(found) < sum(field.length for field in layout.fields.values()):
            raise BadInput(f"this world lacks the kinds or the fields of {layout.model.__name__}")
        return found

    def begin(self) -> None:
        with self._truth.unwatched():
            self._act(SETUP)
            self._truth.collect_changes()

    def step(self) -> None:
        if not self.is_watched:
            self._act(STEP)
            return
        run = self._run
        self._tracer = Tracer(self._truth, self.classes, run, self.attributes)
        try:
            self._act(STEP)
        finally:
            run.guarded, self._tracer = UNGUARDED, None

    @property
    def is_watched(self) -> bool:
        return self.stage.events is not None or onlooker_of(self._truth) is not None

    def run_alone(self, ticks: int) -> None:
        """Run whole ticks, and move the clock: as many as are quick, and none after a `stop`."""
        truth = self._truth.state
        turns = truth.population.alive + truth.places.count + 1
        try:
            self._act(STEP_ALONE, min(ticks, max(_TURNS_AT_A_TIME // turns, 1)))
        finally:
            truth.tick = self.stage.tick = self._run.tick

    def _act(self, task: int, ticks: int = 1) -> None:
        truth, run = self._truth, self._run
        truth.settle()
        born, run.stopped = truth.state.population.born, self.state.stopped
        with noting_changes(truth.state, self._watched):
            self._enter(task, ticks)
        self.state.stopped = run.stopped
        if self._has_other_attributes and truth.state.population.born > born:
            self._give_other_values(born)
        truth.settle()

    def _give_other_values(self, first_id: int) -> None:
        """The newborn start the attributes that the world language declares as its own do."""
        rows = np.flatnonzero(np.asarray(self._run.ids) >= first_id)
        for kind in range(len(self._layout.kinds)):
            self._truth.first_values.give(kind, rows[self._run.kinds[rows] == kind], self._own)

    def _measure(self, number: int) -> int | float:
        run = self._run
        run.guarded, self._is_measuring = EVERYONE, True
        try:
            self._enter(number, 0)
        finally:
            run.guarded, self._is_measuring = UNGUARDED, False
        return float(np.int64(run.result).view(np.float64)) if run.result_is_real else run.result

    def _enter(self, task: int, ticks: int) -> None:
        run, population = self._run, self._truth.state.population
        self._find_arrays()
        if self._census != (population.born, population.alive):
            self._take_census()
        run.tick, self._census = self.stage.tick, None
        run.is_indexed = False  # Between calls, anything may have moved the agents.
        try:
            self._entry(run, task, ticks)
        except (BadInput, MemoryError):
            raise
        except Exception as error:
            raise self.classes.blame(run, error) from error
        self._census = population.born, population.alive

    def _find_arrays(self) -> None:
        """Truth's arrays move when it makes room for births, and when it is restored."""
        run, truth = self._run, self._truth.state
        population, values = truth.population, truth.values
        arrays = (
            population.ids,
            population.places,
            values.of_agents,
            values.of_places,
            values.of_world,
        )
        if all(map(operator.is_, arrays, self._arrays)):
            return
        self._arrays = arrays
        run.ids, run.kinds, run.places = population.ids, population.kinds, population.places
        views = [values.column(each) for each in self.attributes]
        run.columns = np.array([each.ctypes.data for each in views], np.int64)
        run._views = list(map(widened, views))
        rows = len(population.ids)
        run.is_removed = lengthened(run.is_removed[:rows], rows)
        run.neighbours = lengthened(run.neighbours[: rows + 1], rows + 1)
        if self._truth.continuum:
            run.plane.xs, run.plane.ys = map(values.column, self._truth.continuum.axes)
            run.plane.slots = lengthened(run.plane.slots[:rows], rows)

    def _take_census(self) -> None:
        run, ids = self._run, np.asarray(self._run.ids)
        rows = np.flatnonzero(ids != NOBODY)
        run.roster.count = run.removed.count = 0
        run.roster.extend(rows[np.argsort(ids[rows], kind="stable")].astype(np.int32))
        run.is_removed.fill(False)
        run.counts = np.bincount(np.minimum(run.kinds[rows], LAST_KIND), minlength=LAST_KIND + 1)

    def _answer(self, request: int, row: int) -> None:
        if self._is_measuring:
            raise ClassError("a metric cannot change the world", *self.classes.spot(self._run))
        if request == Callback.ROOM:
            self._make_room()
        elif self._tracer and request == Callback.END:
            self._tracer.flush()
        elif self._tracer:
            self._tracer.expect(request, row)

    def _make_room(self) -> None:
        """Few rows are quadrupled, since each call costs as much as thousands of births."""
        truth, most = self._truth.state, self.stage.vocabulary.most_agents
        population, rows = truth.population, len(truth.population.ids)
        wanted = max(_FIRST_ROWS, 3 * rows if rows < 2**14 else rows // 4)
        allowed = min(limits.POPULATION - population.alive, most - population.born)
        truth.tick = self._run.tick
        make_room(truth, max(min(wanted, allowed), 1), self.stage.vocabulary)
        for vector, per_row in (self._run.roster, 1), (self._run.found, 2):
            if len(vector.cells) < per_row * len(population.ids):
                vector.grow(per_row * len(population.ids), 0)
        self._find_arrays()

    @property
    def has_stopped(self) -> bool:
        return bool(self.state.stopped)

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        super().restore(snapshot)
        self._census = None

    def migrate(self, saved: Snapshot, migration: Migration, earlier: Self) -> None:
        """A field of the model takes its parameter's value if that has changed."""
        self.reopen(saved)
        old, values = earlier.stage.vocabulary.attributes, self._truth.state.values
        for each in self.attributes:
            if not each.sorts and each.name in old and old[each.name].start != each.start:
                values.column(each)[:] = each.start
            if each.name in old:
                _check_members(old[each.name], each)
        # A reference to a place follows it to its new number, and is None if it has gone.
        sources = migration.sources("place")
        moved = np.full(earlier.stage.vocabulary.place_count + 1, NO_LINK)
        moved[sources[sources >= 0]] = np.flatnonzero(sources >= 0)
        for field in self._layout.fields.values():
            if field.is_reference and field.cell._role == "place" and field.stem in old:
                column = values.column(self.attributes[field.column])
                lives = (
                    self._truth.state.population.ids != NOBODY if field.owner == "agent" else ...
                )
                column[lives] = moved[np.clip(column[lives], NO_LINK, len(moved) - 1)]


def _check_members(old: Attribute, new: Attribute) -> None:
    """A save holds an enum's values, which would otherwise come to mean other members."""
    values = {name: value for value, name in new.labels.items()}
    for value, name in old.labels.items():
        if values.get(name, value) != value:
            raise BadInput(
                f"the field '{new.name}' holds {name} as {value}, but the new code has it as "
                f"{values[name]}; give the enum's old members their old values"
            )
