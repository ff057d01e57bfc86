"""What stands between a mind and a goal for which it has found no plan.

The mind's own slow planner thinks the goal through again, and this puts its agenda into words.
"""

import functools
import math
from collections.abc import Iterator

import numpy as np

from tickwork.core.kernel import version_of
from tickwork.core.notation.symbols import Term
from tickwork.core.notation.terms import DENIED, MOST_COUNT, PLACE, with_count
from tickwork.explain.mind_view import Record, records
from tickwork.explain.tree import Reason
from tickwork.explain.why_belief import MOST_SHOWN, Justification
from tickwork.explain.why_job import awaited
from tickwork.logic.matching import show
from tickwork.minds.thinking.deliberation import Task, think_all
from tickwork.planning.count_effects import UNLIMITED
from tickwork.planning.fol.diagnosis import MOST_PLACES
from tickwork.planning.fol.state import NONE, Measure, SetbackCause
from tickwork.planning.fol.wants import GOAL
from tickwork.planning.outlines import is_stock
from tickwork.planning.schemas import GO
from tickwork.planning.search.solve import Result

MOST_SUBGOALS = 200
DEEPEST = 32
"""How many are put into words, in all and one under another."""

Path = tuple[int, ...]
"""The wants above the one in hand. NONE among them stands for a gate."""


def impasse(justification: Justification, need: int) -> Reason:
    mind = justification.mind
    think = version_of(think_all, mind.assembly.is_plain)
    mind.worker.context.thinkers = np.array([mind.slot])
    result = think(mind.worker.context, int(Task.DIAGNOSE), need)
    if result == Result.PLAN:
        return Reason(
            "no-order", "it could make a plan now, but had none, or its steps kept failing"
        )
    if result == Result.EXHAUSTED and (obstacle := _Agenda(justification).bar_to(GOAL, ())):
        return obstacle
    text = "no one thing is out of its reach, but it has found no order of steps that works"
    if (load := mind.temperament["carries"]) != UNLIMITED:
        text += f"; it carries {load:,} things at most"
    return Reason("no-order", text)


class _Agenda:
    """A copy, since asking what the mind believes uses the same planner."""

    def __init__(self, justification: Justification) -> None:
        self._justification, self._mind = justification, justification.mind
        self._vocabulary, self._left = self._mind.vocabulary, MOST_SUBGOALS
        planner = self._mind.worker.context.planner
        agenda = planner.chain.agenda
        self._wants, self._needs = records(agenda.wants.values), records(agenda.needs.values)
        self._options = records(agenda.options.values)
        self._services = records(agenda.services.values)
        self._refusals = records(agenda.refusals.values)
        self._goal = planner.chain.goal.values.tolist()
        self._actions = np.asarray(agenda.steps.values)["action"].tolist()
        self._reached = {PLACE + place for place in planner.sites.values.tolist()}
        self._grid = planner.library.atlas.grid
        self._has_terrain = bool(planner.router.chart.update.address)

    def bar_to(self, index: int, above: Path) -> Reason | None:
        """What keeps an option from being used, if anything does."""
        option = self._options[index]
        for need in self._needs[option["first_need"] : option["last_need"]]:
            want = self._wants[need["want"]]
            level = need["level"] + want["reserved"] * (need["taken"] > 0)
            if want["due"] and (option["called_for"] or index == GOAL):
                level = max(level, want["held"] + want["due"])
            if level > want["held"] and (lack := self._lack(need["want"], level, above)):
                return lack
        return self._route(option["site"], above) if option["is_cut_off"] else None

    def _lack(self, index: int, level: float, above: Path) -> Reason | None:
        want, self._left = self._wants[index], self._left - 1
        term = self._term(self._at_level(want, level), want["blank"])
        shown, is_hopeless = show(self._vocabulary, term), want["best"] == NONE
        if index in above:
            return (
                Reason("circle", f"that needs {shown} first", term=shown) if is_hopeless else None
            )
        if self._left < 0 or len(above) > DEEPEST:
            return Reason("lack", f"it lacks {shown}", term=shown) if is_hopeless else None
        services = self._services[want["first_service"] : want["last_service"]]
        if not is_hopeless and len(services) > 1:
            return None
        ways = dict(self._ways(index, services, (*above, index)))
        if not (is_hopeless or ways):
            return None
        if want["reserved"] and want["held"]:
            text = f"it lacks {shown}, since it keeps {want['reserved']:,.0f} for another need"
            return Reason("lack", text, ways.values(), term=shown)
        return (
            Reason("lack", f"it lacks {shown}", ways.values(), term=shown)
            if ways
            else self._plain_lack(term)
        )

    def _ways(self, want: int, services: list[Record], above: Path) -> Iterator[tuple[str, Reason]]:
        """One for each schema or rule that would serve a want."""
        told = set()
        for index in (service["option"] for service in services):
            name = self._name(self._actions[index], self._options[index]["rule"])
            if name not in told and (bar := self.bar_to(index, above)):
                told.add(name)
                yield name, Reason("way", f"{name} would bring it about, but", [bar], way=name)
        for refusal in (each for each in self._refusals if each["want"] == want):
            name = self._name(refusal["action"], refusal["rule"])
            if name not in told:
                told.add(name)
                bar = self._refusal(refusal)
                yield name, Reason("way", f"{name} would bring it about, but", [bar], way=name)

    def _refusal(self, refusal: Record) -> Reason:
        if refusal["cause"] == SetbackCause.LACK:
            return self._plain_lack(self._term(refusal["literal"], refusal["blank"]))
        if refusal["cause"] == SetbackCause.LOAD:
            load = self._mind.temperament["carries"]
            return Reason("too-heavy", f"that takes more than the {load:,} that it can carry")
        return Reason("harm", "that would undo another of its goals")

    def _plain_lack(self, term: Term) -> Reason:
        if reserved := awaited(self._mind, term):
            return reserved
        shown = show(self._vocabulary, term)
        text = f"it lacks {shown}, which nothing that it can do brings about"
        return Reason("lack", text, [self._justification.belief(term)], term=shown)

    def _name(self, action: int, rule: int) -> str:
        assembly = self._mind.assembly
        is_rule = rule != NONE
        return (
            f"the rule {assembly.rule_names[rule]}"
            if is_rule
            else assembly.library.schemas[action].name
        )

    def _at_level(self, want: Record, level: float) -> int:
        """The literal that asks for so much of a want."""
        literal: int = want["literal"]
        is_worked_on = literal in self._goal and is_stock(literal)
        if want["measure"] != Measure.COUNT or is_worked_on:
            return literal
        count = min(int(1 - level if literal & DENIED else level), MOST_COUNT)
        return int(with_count(literal, count)) | literal & DENIED

    def _term(self, literal: int, blank: int) -> Term:
        term = self._vocabulary.unpack(literal)
        layout, sorts = (
            self._vocabulary.layouts[term.predicate],
            self._vocabulary.predicates[term.predicate].sorts,
        )
        arguments: list[int | str] = [*term.arguments]
        for at, sort in enumerate(sorts):
            if blank >> int(layout["shifts"][at]) & int(layout["masks"][at]):
                name = f"?{sort[0]}"
                arguments[at] = f"{name}{at + 1}" if name in arguments else name
        return term._replace(arguments=tuple(arguments))

    def _route(self, site: int, above: Path) -> Reason:
        name = self._vocabulary.name(PLACE + site)
        if not self._mind.schemas.get(GO, {}).get("held"):
            text = f"it must be at {name}, and go is not among its actions"
            return Reason("no-route", text, to=name)
        gates = [] if NONE in above else self._shut_gates
        barriers = [*gates, self._nearest_wall(site)]
        return Reason("no-route", f"it knows no way to {name}", barriers, to=name)

    def _nearest_wall(self, site: int) -> Reason | None:
        """Of the steps out of the region where it can walk, the one that ends nearest to a site."""
        grid, reached = self._grid, np.array(sorted(self._reached)) - PLACE
        if not self._has_terrain or site >= grid.cells or len(reached) >= MOST_PLACES:
            return None
        steps = [
            (origin, target)
            for origin in reached[reached < grid.cells].tolist()
            for target, gate in self._justification.reality.paths_from(origin)
            if not gate and target not in self._reached and target - PLACE < grid.cells
        ]
        if not steps:
            return None
        where = divmod(site, grid.width)
        origin, target = min(
            steps, key=lambda step: math.dist(divmod(step[1] - PLACE, grid.width), where)
        )
        start, end = self._vocabulary.name(PLACE + origin), self._vocabulary.name(target)
        text = f"it can get as far as {start}, and believes that the way on to {end} is blocked"
        return Reason("blocked", text, place=end)

    @functools.cached_property
    def _shut_gates(self) -> list[Reason]:
        """On the edge of where it can walk, each with what keeps it from being opened."""
        truth, believes = self._justification.reality, self._justification.convictions.believes
        wants = {want["literal"]: at for at, want in enumerate(self._wants) if at != GOAL}
        found: list[Reason] = []
        for origin in sorted(self._reached):
            for target, gate in truth.paths_from(origin):
                is_edge = target not in self._reached and len(found) < MOST_SHOWN
                if is_edge and (shut := truth.shut_gate(origin, target, gate, believes)):
                    term = next(term for term in gate if not believes(term))
                    want = wants.get(int(self._vocabulary.pack(term)))
                    level = 0.0 if want is None else self._wants[want]["most"]
                    lack = (
                        self._plain_lack(term) if want is None else self._lack(want, level, (NONE,))
                    )
                    shut.children += filter(None, [lack])
                    found.append(shut)
        return found
