"""The world's own forms: what `on-tick` schedules, `metric` measures and `tool` offers."""

from collections.abc import Mapping
from typing import Any

from tickwork.core import limits
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.state import Tables
from tickwork.core.substrate import ONCE, Effect, Measure, Stage, Substrate
from tickwork.flow.schedule import Schedule
from tickwork.world.tools import Tool, read_tool


class Script(Substrate):
    """It builds after every other substrate, since it uses their verbs and measures."""

    def declare(self) -> None:
        self.state = Tables()
        self.stage.measures["count-events"] = self._count_events

    def build(self) -> None:
        self._events: list[tuple[int, Node, Effect]] = []
        self._named: dict[str, Measure] = {}
        self.stage.read_each("on-tick", self._read_event)
        self.stage.read_each("metric", self._read_metric)
        self.stage.metrics |= self._named
        self.tools: dict[str, Tool] = {}
        self.stage.read_each("tool", self._read_tool)

    def begin(self) -> None:
        """What is still to come follows from the model and the tick, so it is not state."""
        self._schedule = Schedule[int]()
        for index, (tick, _, _) in enumerate(self._events):
            if tick > self.stage.tick:
                self._schedule.at(tick, index)

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.begin()

    def apply_due_events(self) -> None:
        for index in self._schedule.due(self.stage.tick):
            _, node, effect = self._events[index]
            perform(self.stage, node, effect)

    def _read_event(self, form: Form) -> None:
        form.options()
        when, *effects = form.arguments(2)
        if when.number() == 0:
            raise when.mistake(
                "the first tick is 1; for the start, write (fact …), (stock …) or (agent …)"
            )
        for node in effects:
            with self.stage.mistakes.gather():
                effect = self.stage.effect(node, {})
                self._events.append((when.integer(1, limits.TICKS), node, effect))

    def _read_metric(self, form: Form) -> None:
        (name, measure), _ = form.parts(2)
        if name.name() in self._named:
            raise name.mistake(f"the metric '{name}' is declared twice")
        if name.is_word("tick"):
            raise name.mistake("'tick' is the first column of every record, so it names no metric")
        if measure.form().head:
            read = measure.form().items[0].lookup("measure", self.stage.measures)
            self._named[name.name()] = read(measure.form())

    def _read_tool(self, form: Form) -> None:
        tool = read_tool(self.stage, form)
        if self.tools.setdefault(tool.name, tool) is not tool:
            raise form.items[1].mistake(f"the tool '{tool.name}' is declared twice")

    def _count_events(self, form: Form) -> Measure:
        return form.parts(1)[0][0].lookup("event", self.stage.tallies)


def perform(stage: Stage, node: Node, effect: Effect) -> None:
    """Apply a command or a scheduled event. One that is refused changes nothing."""
    refusals = effect.refusals(ONCE)
    if not refusals:
        effect.apply(ONCE)
    if stage.events is not None:
        outcome = {"event": "refused", "reason": refusals[0]} if refusals else {"event": "effect"}
        stage.events.append({"tick": stage.tick, "agent": None, **outcome, "term": str(node)})
