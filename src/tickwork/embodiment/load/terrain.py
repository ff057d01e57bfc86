"""Gives minds the grid's `:blocked` and `:length` to judge on belief, and the paths that change."""

from typing import Any

import numpy as np

from tickwork.core.notation.terms import COUNTED
from tickwork.language import tree
from tickwork.minds.acting.walking import Walking, keep_to_route
from tickwork.minds.beliefs.openers import find_openers
from tickwork.minds.beliefs.paths import PathBeliefs
from tickwork.minds.beliefs.terrain import ChartBuilder, draw_chart
from tickwork.minds.context import MindContext
from tickwork.minds.load.formulas import Formulas
from tickwork.minds.traits import NONE
from tickwork.planning.formulas import NO_FORMULA
from tickwork.planning.routing.regions import use_seals
from tickwork.planning.routing.state import Bearing
from tickwork.truth.load.terrain import CELL
from tickwork.truth.load.terrain_reads import leanings
from tickwork.truth.substrate import TruthSubstrate

WALKED = ("blocked", "length")


class TerrainModel:
    def __init__(self, truth: TruthSubstrate, formulas: Formulas) -> None:
        """It adds formulas, so it is made before their evaluators are."""
        self._terrain, self._places = truth.terrain, truth.state.places
        self._vocabulary, self._formulas = truth.stage.vocabulary, formulas
        self._entries = dict.fromkeys((*WALKED, "opaque"), NO_FORMULA)
        charted = self._entries if formulas.judges_sight else WALKED
        for option in filter(self._terrain.programs.__contains__, charted):
            program = self._terrain.programs[option]
            tests = [part for part in program.tree if isinstance(part, tree.Condition)]
            number = next((p for p in program.tree if isinstance(p, tree.Expression)), None)
            formula = formulas.add(program.scope, [CELL], tests, number)
            formulas.read_by_all |= {term.predicate for term in formula.reads}
            self._entries[option] = formula.entry
        self._reads = self._terrain.reads(*charted)
        self._paths = self._terrain.paths.predicate if self._terrain.paths else NONE

    @property
    def walked(self) -> set[int]:
        """The predicates that bear on a route."""
        return {*self._reads.local, *self._reads.general}

    @property
    def scenery(self) -> set[int]:
        """The predicates of which a mind remembers only what common knowledge lacks."""
        return {*self._terrain.reads(*WALKED, "opaque").local} - self._formulas.aged - {*COUNTED}

    def _bearings(self) -> Any:
        bearings = np.zeros(len(self._vocabulary.predicates), np.int8)
        either = Bearing.FACT_SHUTS | Bearing.DENIAL_SHUTS
        for predicate, is_denied in leanings(self._terrain.parts("blocked")):
            bearings[predicate] |= Bearing.DENIAL_SHUTS if is_denied else Bearing.FACT_SHUTS
            # A count that falls is perceived as a fact, and not as a denial.
            bearings[predicate] |= either if predicate in COUNTED and not is_denied else 0
        bearings[list(self._terrain.reads("length").local)] |= Bearing.SLOWS
        bearings[list(self._terrain.reads("blocked").general)] |= Bearing.EVERYWHERE
        bearings[list(self.scenery)] |= Bearing.IS_SCENERY
        if self._paths != NONE:
            bearings[self._paths] = either | Bearing.EVERYWHERE
        return bearings

    def equip(self, context: MindContext) -> None:
        """Bind whatever one thread needs for this map. A plain one needs nothing."""
        places, planner = self._places, context.planner
        can_change = places.has_terrain or self._paths != NONE
        if self._terrain.programs or can_change:
            planner.router.chart.bearings = self._bearings()
        if can_change or self._entries["opaque"] != NO_FORMULA:
            self._chart(context)
        if can_change or not places.plain:
            use_seals(planner)
        planner.router.is_bare = (
            places.plain and places.even and not (can_change or places.capacity)
        )
        if can_change or places.capacity:
            planner.router.capacity = places.capacity
            context.walking.bind(keep_to_route, Walking(context=context, paths=self._paths))

    def _chart(self, context: MindContext) -> None:
        chart, (local, general, is_singular, is_volatile) = (
            context.planner.router.chart,
            self._reads,
        )
        concluded = {clause.head.predicate for clause in context.prover.rules.clauses}
        attributes = [
            each
            for each in self._vocabulary.attributes.values()
            if each.predicate in local | general
        ]
        builder = ChartBuilder(
            context=context,
            local=sorted(local),
            general=sorted(general),
            is_singular=is_singular or not concluded.isdisjoint(local),
            is_volatile=is_volatile or not concluded.isdisjoint(local | general),
            is_personal=any("agent" in each.sorts for each in attributes),
            paths=PathBeliefs(predicate=self._paths),
            cell=np.zeros(1, np.int32),
            differs=np.zeros(self._places.count // 64 + 1, np.int64),
            **self._entries,
        )
        chart.grounds, chart.mask = np.zeros(self._places.count, np.int32), -1
        chart.has_paths, chart.is_inland = self._paths != NONE, np.array(chart.is_inland)
        chart.update.bind(draw_chart, builder)
        chart.find_openers.bind(find_openers, builder)
