"""What the map shows of the chosen mind: its view, its route and what it has reserved."""

from typing import Any

import numpy as np

from tickwork.core.notation.terms import INDEX, PLACE
from tickwork.explain.mind_view import MindView
from tickwork.minds.state import SENSE_BITS
from tickwork.planning.schemas import GO
from tickwork.world.world import World

_MOST_PLACES = 3000


def focus_of(world: World, mind: MindView) -> dict[str, Any]:
    places = np.unique(np.asarray(mind.minds.views[mind.slot]) >> SENSE_BITS)
    ahead = mind.steps[mind.steps_over :]
    hops = ahead["arguments"][ahead["action"] == GO, 0] & INDEX
    return {
        "view": places[places < mind.vocabulary.place_count][:_MOST_PLACES],
        "route": [mind.here - PLACE, *hops[:_MOST_PLACES].tolist()] if len(hops) else [],
        "reserved": _reserved(world, mind),
    }


def _reserved(world: World, mind: MindView) -> list[int]:
    """Where each place or agent that it has reserved is."""
    if "reserved" not in mind.vocabulary.predicate_ids:
        return []
    names = (each["?what"] for each in world.query(f"(reserved ?what {mind.name})"))
    names = (world.agents[name].place if name in world.agents else name for name in names)
    places = (mind.vocabulary.find(name, "place") for name in names)
    return [place - PLACE for place in places if place]
