"""A model's substrates, built on one stage. `World` adds history to this, and `tick` moves it."""

import functools
import gc
import weakref
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import xxhash

from tickwork.core import limits
from tickwork.core.errors import Mistakes
from tickwork.core.forms import words_in
from tickwork.core.jit.compiler import without_collection
from tickwork.core.kernel import preparing_meanwhile
from tickwork.core.migration.legend import Legend
from tickwork.core.migration.migration import Migration
from tickwork.core.migration.patch import Patch
from tickwork.core.migration.report import MigrationReport
from tickwork.core.notation.reader import fold, read_one
from tickwork.core.notation.syntax import Node
from tickwork.core.sections import Sections
from tickwork.core.state import Snapshot, nest, part, require_within, stored
from tickwork.core.substrate import Declared, Effect, Stage, Substrate
from tickwork.core.threads import Threads
from tickwork.world.model.model import Model, outline
from tickwork.world.persistence.footprint import footprint
from tickwork.world.plugins.plugins import substrates_of
from tickwork.world.queries import truth_of
from tickwork.world.script import Script
from tickwork.world.substrates import substrates_for

if TYPE_CHECKING:
    from tickwork.classes.substrate import ClassesSubstrate
    from tickwork.embodiment.substrate import MindsSubstrate

_WORTH_COLLECTING = 16 * 2**20
_READY_COMMANDS = 1024


class Simulation:
    """Making one checks the whole model. It then needs `begin` or `restore` before it can tick."""

    @without_collection()
    def __init__(self, model: Model, threads: Threads) -> None:
        mistakes = Mistakes()
        self.model = model
        self.header, self.parameters, forms = outline(model, mistakes)
        self.stage = Stage(forms, self.header.seed, threads, self.header.settings, model.arrays)
        self.stage.parameters, self.stage.mistakes = self.parameters, mistakes
        self.stage.roster = model.roster
        if model.first_seed is not None:
            self.stage.first_seed = model.first_seed
        users = substrates_of(model.plugins, forms)
        for name, substrate in substrates_for(forms, users, mistakes).items():
            self.stage.substrates[name] = substrate(self.stage)
        self.systems: list[Substrate] = list(self.stage.substrates.values())
        self.script = self.stage.substrates["script"] = Script(self.stage)
        self.truth = truth_of(self.stage) if "truth" in self.stage.substrates else None
        self.minds = cast("MindsSubstrate | None", self.stage.substrates.get("minds"))
        self.classes = cast("ClassesSubstrate | None", self.stage.substrates.get("classes"))
        self.read_command = functools.lru_cache(_READY_COMMANDS)(
            functools.partial(_read_command, self.stage)
        )
        """Each is read when it is given and when it is applied, and a game repeats itself."""
        self._build()

    def __del__(self) -> None:
        """Substrates and their stage form cycles, and the collector does not weigh arrays."""
        if hasattr(self, "stage") and footprint(self.stage) > _WORTH_COLLECTING:
            stage = weakref.ref(self.stage)
            vars(self).clear()
            # A full collection scans all of Numba's objects too, so try the young ones first.
            gc.collect(1)
            if stage() is not None:
                gc.collect()

    def _build(self) -> None:
        stage, mistakes = self.stage, self.stage.mistakes
        words, predicates = stage.vocabulary.words, stage.vocabulary.predicates
        for name, substrate in stage.substrates.items():
            had = len(words), len(predicates)
            with mistakes.gather():
                substrate.declare()
            stage.declared[name] = Declared(words[had[0] :], [p.name for p in predicates[had[1] :]])
        for name in dict.fromkeys(word.value for word in words_in(stage.forms)):
            if name[0] not in "?:$":
                stage.vocabulary.add_word(name)
        stage.vocabulary.seal()
        for substrate in stage.substrates.values():
            with mistakes.gather():
                substrate.build()
        first_at_each_spot = {(m.source.name, m.offset): m for m in reversed(mistakes.found)}
        mistakes.found = list(reversed(first_at_each_spot.values()))
        mistakes.check()

    def begin(self) -> "Simulation":
        """Compile, and set up tick 0."""
        self.prepare()
        for substrate in self.stage.substrates.values():
            substrate.begin()
        if self.truth:
            with self.truth.unwatched():
                self.truth.take_in_published()
        self.drop_unread()
        return self

    def prepare(self) -> "Simulation":
        substrates = self.stage.substrates.values()
        with preparing_meanwhile(*(slow for each in substrates for slow in each.slow_to_compile())):
            for substrate in substrates:
                substrate.prepare()
        return self

    def snapshot(self) -> Snapshot:
        """All the state. The arrays may be views, good until the next tick."""
        return self._gathered(lambda substrate: substrate.snapshot())

    def sections(self) -> Sections:
        """The same, for a save."""
        return self._gathered(lambda substrate: substrate.sections())

    def _gathered(self, state_of: Callable[[Substrate], Sections]) -> Snapshot:
        snapshot: Snapshot = {"tick": np.asarray(np.int64(self.stage.tick))}
        snapshot["seed"] = np.asarray(np.int64(self.stage.seed))
        for name, substrate in self.stage.substrates.items():
            snapshot |= nest(name, state_of(substrate))
        return snapshot

    def digest(self) -> str:
        parts = [f"{name} {each.digest()}" for name, each in self.stage.substrates.items()]
        return xxhash.xxh3_128_hexdigest(f"{self.stage.tick} {self.stage.seed} {parts}".encode())

    def restore(self, snapshot: Mapping[str, Any], trusted: bool = True) -> "Simulation":
        """Take on a snapshot. A substrate that validates may rely on those restored before it."""
        self._set_clock(snapshot)
        for name, substrate in self.stage.substrates.items():
            (substrate.restore if trusted else substrate.reopen)(part(name, snapshot))
        return self

    def migrate(
        self, saved: Snapshot, legend: Legend, earlier: "Simulation", patch: Patch | None = None
    ) -> MigrationReport:
        """Take on a snapshot that has another legend. If that is refused, this is of no more use.

        `earlier` has the snapshot's own model, and has only been built.
        """
        migration, before = Migration(legend, self.stage.legend, patch), earlier.stage.substrates
        migration.check_names(earlier._other_names(), self._other_names())
        if "minds" in before:
            made_up = earlier.stage.declared["minds"].predicates
            migration.expendable |= {("predicate", name) for name in made_up}
        self._set_clock(saved)
        afresh = migration.drop - {"truth", "minds", "script", *earlier._own_names()}
        for name, substrate in self.stage.substrates.items():
            if name in before and name not in afresh:
                substrate.migrate(part(name, saved), migration, before[name])
            else:
                substrate.arrive(migration)
        for name in before:
            is_gone = name not in self.stage.substrates or name in afresh
            if is_gone and any(values.size for values in part(name, saved).values()):
                migration.lose("substrate", name, "whole state")
        if self.truth:
            self.truth.take_in_published()
        self.drop_unread()
        return migration.finish()

    def _own_names(self) -> set[str]:
        """Those that the model declares. To drop an action `work` is not to drop the substrate."""
        legend = self.stage.legend
        tables = *legend.sorts.values(), *legend.numberings.values(), legend.places, self.parameters
        return set().union(*tables, legend.agents.values(), (p.name for p in legend.predicates))

    def _other_names(self) -> list[str]:
        """What can be renamed or dropped without being a word of the model."""
        plugins = [fold(plugin.name) for plugin in self.model.plugins]
        own = [*self.stage.substrates, *self.parameters, *self.model.values, *plugins]
        return [*own, *(each.name for each in self.stage.vocabulary.predicates), "lore"]

    def _set_clock(self, snapshot: Mapping[str, Any]) -> None:
        tick = stored(snapshot, "tick", np.int64, 0)
        require_within(tick, 0, limits.TICKS + 1, "ticks")
        self.stage.tick = int(tick)
        self.drop_unread()

    def copy_from(self, other: "Simulation") -> "Simulation":
        """Take on the state of another of the same model."""
        self.stage.tick = other.stage.tick
        for name, substrate in self.stage.substrates.items():
            substrate.copy_from(other.stage.substrates[name])
        return self

    def drop_unread(self) -> None:
        """Empty the stage's lists, which nobody reads in a world without truth or minds."""
        self.stage.published.clear()
        self.stage.feeds.clear()
        self.stage.hearsay.clear()


def _read_command(stage: Stage, text: str) -> tuple[Node, Effect]:
    node = read_one(text, "<command>")
    return node, stage.effect(node, {})
