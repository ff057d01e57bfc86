"""The map: truth's own view, with faces, bubbles and facts, or else as one mind believes it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tickwork.core.notation.reader import read_one
from tickwork.core.notation.symbols import Term, Vocabulary
from tickwork.core.notation.terms import FIRST_AGENT, NUMBER, PLACE, SELF, BuiltIn
from tickwork.explain.believed import Believed
from tickwork.explain.mind_view import MindView, view_of
from tickwork.explain.truth_view import TruthView
from tickwork.logic.matching import subject
from tickwork.minds.traits import NONE
from tickwork.truth.view import Window, places_within
from tickwork.world.queries import truth_of
from tickwork.world.world import World

MOST_FACTS = 1500
MOST_PREDICATES = 32
MOST_GATES = 50
FEW_AGENTS = 60
"""So many can each be captioned with a step, or be missed from a mind's map, without clutter."""


def draw_map(world: World, window: Window | None, believer: int | None) -> dict[str, Any]:
    truth, vocabulary = truth_of(world.stage), world.stage.vocabulary
    view, visible = truth.view(window), places_within(truth.state.places, window)
    agents, facts = view["agents"], _facts(world, visible)
    mind = None
    if believer is not None and believer in world.agents:
        mind = world.agents[believer].inspection()
    return {
        **{key: view[key] for key in ("grid", "places", "edges", "kinds", "things", "stocks")},
        "scale": view["scale"],
        "agent_map": _shades(view["agent_map"]),
        "stock_map": _shades(view["stock_map"]),
        "agent_totals": view["agent_totals"],
        "census": view["agent_map"].sum(axis=(1, 2)) + view["agent_totals"].sum(axis=1),
        "agents": None if agents is None else _cast(world, agents, view["names"]),
        "facts": [_mark(vocabulary, fact) for fact in facts],
        "gates": _gates(world, view["edges"][:, 2], mind),
        "believed": mind and _believed(mind, [*_standing(vocabulary, view), *facts], visible),
    }


def _shades(totals: Any) -> dict[str, Any]:
    """A byte for each layer and square, so that the size is the same for any population."""
    peaks = totals.max(axis=(1, 2), initial=0)
    shades = np.ceil(255 * (totals / np.maximum(peaks, 1)[:, None, None])).astype(np.uint8)
    return {"shape": totals.shape, "peaks": peaks, "bytes": shades.tobytes()}


def _cast(world: World, agents: Any, names: dict[int, str]) -> dict[str, Any]:
    """A column each. A face, a goal and a leak are indices into `signs`, or -1."""
    ids, kinds, places, rows = agents.T
    signs: dict[str, int] = {}
    goals, leaks = _bubbles(world, rows, signs)
    minds = world.simulation.minds if len(ids) <= FEW_AGENTS else None
    steps = [(mind := view_of(minds, each)) and mind.doing for each in ids.tolist() if minds]
    return {
        "ids": ids,
        "kinds": kinds,
        "places": places,
        "faces": _faces(world, ids, signs),
        "goals": goals,
        "leaks": leaks,
        "signs": list(signs),
        "names": names,
        "steps": [doing and doing["step"] for doing in steps],
    }


def _faces(world: World, ids: Any, signs: dict[str, int]) -> Any:
    """A fact such as `(sick ?a)` that has an emoji is worn, unless it is there to be a goal."""
    vocabulary, faces = world.stage.vocabulary, np.full(len(ids), NONE)
    minds = world.simulation.minds
    needs = minds.assembly.repertoire.needs.values() if minds else ()
    goals = {term.predicate for need in needs for term in need.goal}
    for predicate, (name, sorts) in enumerate(vocabulary.predicates):
        if sorts == ("agent",) and name in vocabulary.emoji and predicate not in goals:
            wearers, _ = truth_of(world.stage).ask([read_one(f"({name} ?a)")]).batch()
            worn = np.isin(ids, wearers.column("?a") - FIRST_AGENT)
            faces[worn] = signs.setdefault(name, len(signs))
    return faces


def _bubbles(world: World, rows: Any, signs: dict[str, int]) -> tuple[Any, Any]:
    goals, leaks = np.full((2, len(rows)), NONE)
    substrate: Any = world.simulation.minds
    if not substrate:
        return goals, leaks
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
    return goals, leaks


def _pictured(vocabulary: Vocabulary, terms: Sequence[Term], otherwise: str) -> str:
    """The first word that has an emoji: of the heads, then of the arguments."""
    heads = [vocabulary.predicates[term.predicate].name for term in terms]
    arguments = [vocabulary.name(argument) for term in terms for argument in term.arguments]
    return next(filter(vocabulary.emoji.__contains__, [*heads, *arguments]), otherwise)


def _patterns(vocabulary: Vocabulary) -> list[Term]:
    """Of the world's own predicates that are about places or the world at large."""
    own = list(enumerate(vocabulary.predicates))[len(BuiltIn) :]
    drawn = [(index, sorts) for index, (_, sorts) in own if "agent" not in sorts]
    return [_open(index, len(sorts)) for index, sorts in drawn[:MOST_PREDICATES]]


def _open(predicate: int, arity: int) -> Term:
    return Term(int(predicate), tuple(f"?v{position}" for position in range(arity)))


def _facts(world: World, visible: Any) -> list[Term]:
    """A predicate with too many facts in view is left out whole, since a part would mislead."""
    vocabulary, facts = world.stage.vocabulary, list[Term]()
    for pattern in _patterns(vocabulary):
        found, _ = truth_of(world.stage).ask([read_one(vocabulary.show(pattern))]).batch()
        if (place := _place_in(vocabulary, pattern)) is not None:
            found = found.select(visible[found.column(place) - PLACE])
        if len(facts) + found.rows <= MOST_FACTS:
            columns = [found.column(variable).tolist() for variable in pattern.variables]
            rows = zip(*columns, strict=True) if columns else [()] * found.rows
            facts += [Term(pattern.predicate, row) for row in rows]
    return facts


def _place_in(vocabulary: Vocabulary, term: Term) -> Any:
    sorts = vocabulary.predicates[term.predicate].sorts
    return term.arguments[sorts.index("place")] if "place" in sorts else None


def _mark(vocabulary: Vocabulary, term: Term) -> dict[str, Any]:
    """Its `words` leave out the place at which it is drawn, and any count."""
    place = _place_in(vocabulary, term)
    words = [vocabulary.name(a) for a in term.arguments if a != place and int(a) < NUMBER]
    head = [vocabulary.predicates[term.predicate].name] * (term.predicate >= len(BuiltIn))
    at = None if place is None else place - PLACE
    return {"term": vocabulary.show(term), "place": at, "words": [*head, *words]}


def _gates(world: World, keys: Any, mind: MindView | None) -> dict[int, dict[str, Any]]:
    """By key. `open` is None where it depends on who comes, and no mind has been chosen."""
    truth, vocabulary, gates = truth_of(world.stage), world.stage.vocabulary, {}
    for key in np.unique(keys[keys >= 0])[:MOST_GATES].tolist():
        terms = truth.gates[key]
        texts = list(map(vocabulary.show, terms))
        if mind:
            is_open = all(map(Believed(mind).believes, terms))
        elif any(SELF in term.arguments for term in terms):
            is_open = None
        else:
            is_open = truth.ask(list(map(read_one, texts))).holds()
        gates[key] = {"needs": " ".join(texts), "open": is_open}
    return gates


def _standing(vocabulary: Vocabulary, view: dict[str, Any]) -> Iterator[Term]:
    """Stocks and agents as terms, where there are few enough."""
    things, stocks, agents = (
        list(vocabulary.sorts["thing"].values()),
        view["stocks"],
        view["agents"],
    )
    if stocks is not None and len(stocks) <= MOST_FACTS:
        for place, thing, _ in stocks.tolist():
            yield Term(BuiltIn.AT_THING, (things[thing], PLACE + place, NUMBER + 1))
    if agents is not None and len(agents) <= FEW_AGENTS:
        for agent, _, place, _ in agents.tolist():
            yield Term(BuiltIn.AT_AGENT, (FIRST_AGENT + agent, PLACE + place))


def _believed(mind: MindView, truths: list[Term], visible: Any) -> list[dict[str, Any]]:
    """Marks with a `verdict`: right, wrong (believed but false) or missed (true, unbelieved)."""
    vocabulary, convictions, reality = mind.vocabulary, Believed(mind), TruthView(mind)
    patterns = [_open(BuiltIn.AT_AGENT, 2), _open(BuiltIn.AT_THING, 3), *_patterns(vocabulary)]
    held = [term for pattern in patterns for term in convictions.instances(pattern)]
    verdicts = {subject(term): (term, "right" if reality.is_so(term) else "wrong") for term in held}
    for term in map(mind.inward, truths):
        if term not in verdicts:
            verdicts[term] = term, "right" if convictions.believes(term) else "missed"
    marks = []
    for term, verdict in verdicts.values():
        mark = _mark(vocabulary, mind.outward(term))
        if mark["place"] is None or visible[mark["place"]]:
            agent = _agent_in(mind, term)
            marks.append(mark | {"verdict": verdict, "really": reality.verdict(term), **agent})
    return marks[: 2 * MOST_FACTS]


def _agent_in(mind: MindView, term: Term) -> dict[str, int]:
    if term.predicate != BuiltIn.AT_AGENT:
        return {}
    return {"agent": int(mind.outward(term).arguments[0]) - FIRST_AGENT}
