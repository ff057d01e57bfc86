"""The map: truth's own view, with faces, bubbles and facts, or else as one mind believes it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tickwork.core.notation.reader import read_one
from tickwork.core.notation.symbols import Term, Vocabulary
from tickwork.core.notation.terms import FIRST_AGENT, PLACE, SELF
from tickwork.core.substrate import Event
from tickwork.explain.believed import Believed
from tickwork.explain.mind_view import MindView, view_of
from tickwork.explain.truth_view import TruthView
from tickwork.minds.traits import NONE
from tickwork.truth.view import places_within
from tickwork.viewer import ground, style
from tickwork.viewer.beliefs import FEW_AGENTS, believed
from tickwork.viewer.facts import facts_in_view, mark_of, place_in, words_of
from tickwork.viewer.focus import focus_of
from tickwork.viewer.lens import Lens
from tickwork.world.queries import truth_of
from tickwork.world.world import World

MOST_GATES = 50
MOST_AWAITED = 4000


def draw_map(world: World, lens: Lens, ranges: style.Ranges) -> dict[str, Any]:
    truth, vocabulary = truth_of(world.stage), world.stage.vocabulary
    view, visible = truth.view(lens.window), places_within(truth.state.places, lens.window)
    mind = None
    if lens.agent is not None and lens.agent in world.agents:
        mind = world.agents[lens.agent].inspection()
    believer = mind if lens.believed else None
    # A tile says what is really there, so a mind's map has a mark for each of those facts instead.
    tiled = [] if believer else ground.tile_predicates(world.stage)
    facts, left_out = facts_in_view(world, visible, tiled)
    # What a flow says of no place is in that flow's own tab.
    mapped = [
        f for f in facts if place_in(vocabulary, f) or f.predicate not in world.stage.governed
    ]
    picture = {
        **{key: view[key] for key in ("grid", "places", "edges", "kinds", "things", "stocks")},
        **{key: view[key] for key in ("scale", "census", "agent_totals")},
        "agent_map": _shades(view["agent_map"], view["agent_totals"], view["kinds"]),
        "stock_map": _shades(view["stock_map"], view["stock_totals"], view["things"]),
        "agents": None if view["agents"] is None else _cast(world, view["agents"], view["names"]),
        "tiles": None if believer else ground.tiles(truth, lens.window),
        "facts": [mark_of(vocabulary, fact) for fact in mapped],
        "left_out": left_out,
        "awaiting": _awaiting(world),
        "gates": _gates(world, view["edges"][:, 2], believer),
        "believed": believer and believed(world.stage, believer, view, facts, visible),
        "has_tile_facts": bool(ground.tile_predicates(world.stage)),
        "has_terrain": bool(truth.state.places.has_terrain),
        "is_continuous": bool(vocabulary.extent),
        "focus": mind and focus_of(world, mind),
    }
    _dress(world, picture, view["agents"], lens, ranges)
    return picture


def _dress(
    world: World, picture: dict[str, Any], agents: Any, lens: Lens, ranges: style.Ranges
) -> None:
    """Add the colours, sizes, heat and links of the lens's style. A mind's map has none."""
    truth, attributes = truth_of(world.stage), world.stage.vocabulary.attributes
    offered = style.choices(truth)
    picture["choices"] = offered | {"has_minds": bool(world.simulation.minds)}
    chosen = picture["style"] = style.settled(truth, lens.style, offered)
    picture |= {"colour": None, "size": None, "heat": None, "links": []}
    if picture["believed"] is not None:
        return
    for what in filter(chosen.get, ("colour", "size")):
        picture[what] = style.spread(truth, attributes[chosen[what]], ranges)
        if agents is not None:
            column = truth.state.values.column(attributes[chosen[what]])
            picture["agents"][f"{what}s"] = column[agents[:, 3]]
    if chosen["heat"]:
        picture["heat"] = ground.heat(truth, attributes[chosen["heat"]], lens.window)
    if chosen["links"] and agents is not None:
        if (links := style.links(truth, chosen["links"], agents[:, 0])) is None:
            picture["left_out"].append(chosen["links"])
        else:
            picture["links"] = links


def _awaiting(world: World) -> list[int]:
    """The places that the commands for the next tick name, so that a tool's work shows at once."""
    words = dict.fromkeys(words_of(" ".join(world.history.waiting(world.tick)[-MOST_AWAITED:])))
    places = (world.stage.vocabulary.find(word, "place") for word in words)
    return [place - PLACE for place in places if place]


def draw_events(world: World, events: list[Event]) -> list[dict[str, Any]]:
    """Each with the id of its agent, and any place that it names."""
    vocabulary, drawn = world.stage.vocabulary, []
    for event in events:
        head, *words = words_of(str(event["term"]))
        places = (vocabulary.find(word, "place") for word in words)
        agent, place = (
            vocabulary.find(event["agent"] or "", "agent"),
            next(filter(None, places), None),
        )
        where = {"agent": agent and agent - FIRST_AGENT, "place": place and place - PLACE}
        what = {"event": event["event"], "term": event["term"], "head": head}
        drawn.append(where | what | {"age": world.tick - event["tick"]})
    return drawn


def _shades(totals: Any, named_totals: Any, names: list[str]) -> dict[str, Any]:
    """A byte for each layer and square, so that the size is the same for any population."""
    peaks, layers = totals.max(axis=(1, 2), initial=0), len(totals)
    shades = np.ceil(255 * (totals / np.maximum(peaks, 1)[:, None, None])).astype(np.uint8)
    if len(names) > layers:
        names = [*names[: layers - 1], f"{len(names) - layers + 1} others"]
    return {
        "shape": totals.shape,
        "peaks": peaks,
        "bytes": shades.tobytes(),
        "names": names,
        "totals": totals.sum(axis=(1, 2)) + named_totals.sum(axis=1),
    }


def _cast(world: World, agents: Any, names: dict[int, str]) -> dict[str, Any]:
    """A column each. A face, a goal, a leak and a reaction are indices into `signs`, or -1."""
    ids, kinds, places, rows = agents.T
    signs: dict[str, int] = {}
    goals, leaks, reactions = _bubbles(world, rows, signs)
    minds = world.simulation.minds if len(ids) <= FEW_AGENTS else None
    steps = [(mind := view_of(minds, each)) and mind.doing for each in ids.tolist() if minds]
    return {
        "ids": ids,
        "kinds": kinds,
        "places": places,
        "points": _points(world, rows),
        "faces": _faces(world, ids, signs),
        "goals": goals,
        "leaks": leaks,
        "reactions": reactions,
        "signs": list(signs),
        "names": names,
        "steps": [doing and doing["step"] for doing in steps],
    }


def _points(world: World, rows: Any) -> Any:
    """In a continuous space, where each really is, measured in cells."""
    vocabulary, values = world.stage.vocabulary, truth_of(world.stage).state.values
    if not vocabulary.extent:
        return None
    axes = [values.column(vocabulary.attributes[axis])[rows] for axis in "xy"]
    return (np.c_[*axes] / float(vocabulary.extent.cell)).round(3)


def _faces(world: World, ids: Any, signs: dict[str, int]) -> Any:
    """A fact such as `(sick ?a)` that has an emoji is worn, unless it is there to be a goal."""
    vocabulary, faces = world.stage.vocabulary, np.full(len(ids), NONE)
    minds = world.simulation.minds
    needs = minds.assembly.repertoire.needs.values() if minds else ()
    goals = {term.predicate for need in needs for term in need.goal}
    pictured = vocabulary.emoji.keys() & vocabulary.predicate_ids.keys()
    for predicate, (name, sorts) in enumerate(vocabulary.predicates):
        if sorts == ("agent",) and name in pictured and predicate not in goals:
            wearers, _ = truth_of(world.stage).ask([read_one(f"({name} ?a)")]).batch()
            worn = np.isin(ids, wearers.column("?a") - FIRST_AGENT)
            faces[worn] = signs.setdefault(name, len(signs))
    return faces


def _bubbles(world: World, rows: Any, signs: dict[str, int]) -> tuple[Any, Any, Any]:
    goals, leaks, reactions = np.full((3, len(rows)), NONE)
    substrate = world.simulation.minds
    if not substrate:
        return goals, leaks, reactions
    vocabulary, tables = world.stage.vocabulary, substrate.state.minds
    slots = np.asarray(substrate.state.slots)[rows]
    minded = np.flatnonzero(slots != NONE)
    minds = np.asarray(tables.rows)[slots[minded]]
    keen = minds["goal"] != NONE
    needs = np.asarray(tables.traits.needs)["name"][minds["temperament"][keen], minds["goal"][keen]]
    for need in np.unique(needs).tolist():
        name = vocabulary.name(need)
        sign = _pictured(vocabulary, substrate.assembly.repertoire.needs[name].goal, name)
        goals[minded[keen][needs == need]] = signs.setdefault(sign, len(signs))
    for leak in set(np.unique(minds["leak"]).tolist()) - {NONE}:
        leaks[minded[minds["leak"] == leak]] = signs.setdefault(vocabulary.name(leak), len(signs))
    for reaction in np.unique(minds["activity"][minds["activity"] >= 0]).tolist():
        name = vocabulary.name(int(tables.traits.reactions["name"][reaction]))
        sign = _pictured(vocabulary, [substrate.assembly.repertoire.reactions[name].trigger], name)
        reactions[minded[minds["activity"] == reaction]] = signs.setdefault(sign, len(signs))
    return goals, leaks, reactions


def _pictured(vocabulary: Vocabulary, terms: Sequence[Term], otherwise: str) -> str:
    """The first word that has an emoji: of the heads, then of the arguments."""
    heads = [vocabulary.predicates[term.predicate].name for term in terms]
    arguments = [vocabulary.name(argument) for term in terms for argument in term.arguments]
    return next(filter(vocabulary.emoji.__contains__, [*heads, *arguments]), otherwise)


def _gates(world: World, keys: Any, mind: MindView | None) -> dict[int, dict[str, Any]]:
    """By key. `open` is None where it depends on who comes, and no mind has been chosen."""
    truth, vocabulary, gates = truth_of(world.stage), world.stage.vocabulary, {}
    for key in np.unique(keys[keys >= 0])[:MOST_GATES].tolist():
        terms, gate = truth.gates[key], truth.gate_conditions[key]
        texts = [*map(vocabulary.show, gate.facts), *map(str, gate.others)]
        if mind:
            is_open = all(map(Believed(mind).believes, terms))
        elif any(SELF in term.arguments for term in gate.reads):
            is_open = None
        else:
            is_open = truth.ask(list(map(read_one, texts))).holds()
        really = all(map(TruthView(mind).is_so, terms)) if mind else is_open
        gates[key] = {"needs": " ".join(texts), "open": is_open, "really": really}
    return gates
