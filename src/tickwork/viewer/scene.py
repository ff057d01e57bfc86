"""One picture of a world, as one tab wants it. Its size does not grow with the world."""

import contextlib
import re
from typing import TYPE_CHECKING, Any

import msgspec

from tickwork.viewer.lens import Lens
from tickwork.viewer.timeline import Timeline
from tickwork.world.agents import NoSuchAgent
from tickwork.world.model.model import Model
from tickwork.world.world import World

if TYPE_CHECKING:
    from tickwork.viewer.style import Ranges

MOST_PARAMETERS = 100
MOST_WAITING = 20

encode = msgspec.json.Encoder(enc_hook=lambda numpy_value: numpy_value.tolist()).encode


class Scenery:
    def __init__(self, timeline: Timeline, run: int) -> None:
        self._timeline, self._world, self._run = timeline, timeline.world, run
        self._model: Model | None = None

    def draw(self, lens: Lens, at_leisure: bool) -> dict[str, Any]:
        """At leisure, `why` may replay the recent past."""
        world, timeline = self._world, self._timeline
        if self._model is not world.model:
            self._model, self._panes = world.model, _panes_of(world)
            self._ranges: Ranges = {}
            self._about = _about(world) | {"run": self._run, "panes": list(self._panes.items())}
        story, waiting = timeline.chronicle.story(world), world.history.waiting(world.tick)
        pane = lens.pane if lens.pane in self._panes else next(iter(self._panes), None)
        return {
            "about": self._about,
            "tick": world.tick,
            "alive": len(world.agents),
            "curves": timeline.curves(),
            "story": story,
            "events": self._events() if pane == "truth" else [],
            "waiting": waiting[-MOST_WAITING:],
            "waiting_count": len(waiting),
            "pane": pane,
            "picture": pane and self._picture(pane, lens),
            "agent": None if lens.agent is None else self._agent(lens.agent, lens, at_leisure),
        }

    def _picture(self, pane: str, lens: Lens) -> dict[str, Any]:
        world = self._world
        if pane == "truth":
            from tickwork.viewer.maps import draw_map

            return draw_map(world, lens, self._ranges)
        if pane != "lattice":
            from tickwork.viewer.graphs import draw_graph

            return draw_graph(world.stage.substrates[pane], lens.agent)
        picture = world.stage.substrates[pane].view()
        if lens.slice is not None:
            from tickwork.lattice.view import section

            z = min(lens.slice, world.lattice.torus.z - 1)
            picture |= {"slice": section(world.lattice, z), "slice_z": z}
        return picture

    def _events(self) -> list[dict[str, Any]]:
        from tickwork.viewer.maps import draw_events

        return draw_events(self._world, self._timeline.chronicle.events(self._world))

    def _agent(self, agent: int, lens: Lens, at_leisure: bool) -> dict[str, Any]:
        with contextlib.suppress(NoSuchAgent):
            from tickwork.viewer.dossier import dossier

            return dossier(self._world.agents[agent], lens.question, at_leisure)
        return {"id": agent, "name": self._world.agents.name_of(agent), "is_absent": True}


def _panes_of(world: World) -> dict[str, str]:
    """By substrate, how it is drawn. Any whose `view` has nodes and edges is drawn as a graph."""
    panes: dict[str, str] = {}
    for name, substrate in world.stage.substrates.items():
        if name == "truth":
            panes |= {name: "map"} if world.stage.vocabulary.place_count else {}
        elif name == "lattice":
            panes[name] = "lattice"
        elif {"nodes", "edges"} <= substrate.view().keys():
            panes[name] = "graph"
    return panes


def _about(world: World) -> dict[str, Any]:
    text = world.model.source.text
    opening = re.match(r"(?:;.*[^.\s]\r?\n(?=;)){0,3};.*", text)
    hints = dict(re.findall(r"^\(param +([^\s()]+) [^;\n]*;+ *(.*)", text, re.MULTILINE))
    return {
        "name": world.name,
        "summary": re.sub(r"(^|\n);+", "", opening[0] if opening else "").strip(),
        "seed": str(world.seed),
        "ticks": world.default_ticks,
        "emoji": list(world.stage.vocabulary.emoji.items()),
        "verbs": sorted(world.stage.verbs),
        "tools": [
            {"name": tool.name, "target": tool.target, "does": " ".join(map(str, tool.effects))}
            for tool in world.simulation.script.tools.values()
        ],
        "parameters": [
            {"name": name, "value": value, "hint": hints.get(name, "")}
            for name, value in list(world.parameters.items())[:MOST_PARAMETERS]
        ],
    }
