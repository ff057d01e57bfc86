"""One picture of a world, as one tab wants it. Its size does not grow with the world."""

import contextlib
import re
from typing import Annotated, Any

import msgspec

from tickwork.core import limits
from tickwork.viewer.timeline import Timeline
from tickwork.world.agents import NoSuchAgent
from tickwork.world.world import World

MOST_PARAMETERS = 100
MOST_WAITING = 20

encode = msgspec.json.Encoder(enc_hook=lambda numpy_value: numpy_value.tolist()).encode

Index = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class Lens(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pane: Annotated[str, msgspec.Meta(max_length=200)] | None = None
    """The substrate to draw. By default the first."""
    window: tuple[Index, Index, Index, Index] | None = None
    """The cells in view."""
    agent: Index | None = None
    question: Annotated[str, msgspec.Meta(max_length=limits.COMMAND_CHARACTERS)] | None = None
    """The term that its `why` is about."""
    believed: bool = False
    """Whether to draw the map as the agent believes it."""
    slice: Index | None = None


class Scenery:
    def __init__(self, timeline: Timeline, run: int) -> None:
        self._timeline, self._world = timeline, timeline.world
        self._panes = _panes_of(self._world)
        self._about = _about(self._world) | {"run": run, "panes": list(self._panes.items())}

    def draw(self, lens: Lens, at_leisure: bool) -> dict[str, Any]:
        """At leisure, `why` may replay the recent past."""
        world, timeline = self._world, self._timeline
        pane = lens.pane if lens.pane in self._panes else next(iter(self._panes), None)
        return {
            "about": self._about,
            "tick": world.tick,
            "alive": len(world.agents),
            "curves": timeline.curves(),
            "story": timeline.story() if timeline.is_told else None,
            "waiting": timeline.waiting_commands()[:MOST_WAITING],
            "pane": pane,
            "picture": pane and self._picture(pane, lens),
            "agent": None if lens.agent is None else self._agent(lens.agent, lens, at_leisure),
        }

    def _picture(self, pane: str, lens: Lens) -> dict[str, Any]:
        world = self._world
        if pane == "truth":
            from tickwork.viewer.maps import draw_map

            return draw_map(world, lens.window, lens.agent if lens.believed else None)
        picture = world.stage.substrates[pane].view()
        if pane == "lattice" and lens.slice is not None:
            from tickwork.lattice.view import section

            z = min(lens.slice, world.lattice.torus.z - 1)
            picture |= {"slice": section(world.lattice, z), "slice_z": z}
        return picture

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
        "parameters": [
            {"name": name, "value": value, "hint": hints.get(name, "")}
            for name, value in list(world.parameters.items())[:MOST_PARAMETERS]
        ],
    }
