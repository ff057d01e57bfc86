"""A flow domain's graph, with what its own view leaves out and a watcher wants to know."""

from typing import Any

import numpy as np

from tickwork.core.substrate import Substrate
from tickwork.domains.batches import NOBODY
from tickwork.domains.substrates.detection import ONE, DetectionSubstrate
from tickwork.domains.substrates.economy import EconomySubstrate
from tickwork.domains.substrates.messages import MessagesSubstrate
from tickwork.domains.substrates.picture import MOST_NODES, MOST_ROWS
from tickwork.world.queries import truth_of

_MOST_SUSPECTS = 3
_MOST_CONTACTS = 50


def draw_graph(substrate: Substrate, chosen: int | None) -> dict[str, Any]:
    if isinstance(substrate, MessagesSubstrate):
        return _draw_messages(substrate, _people(substrate, chosen))
    picture = substrate.view()
    if isinstance(substrate, DetectionSubstrate):
        _name_suspects(substrate, picture["nodes"][substrate.state.delays.count :])
    elif isinstance(substrate, EconomySubstrate):
        _show_payments(substrate, picture)
    return picture


def _people(messages: MessagesSubstrate, chosen: int | None) -> Any:
    """Where there are too many: the chosen one and its contacts, and then each cohort in turn."""
    count, first = messages.state.people, []
    if chosen is not None and count > MOST_NODES and chosen < count:
        first = [
            chosen,
            *messages.state.graph.edges_from(chosen)["target"][:_MOST_CONTACTS].tolist(),
        ]
    cohorts = truth_of(messages.stage).cohorts[:MOST_NODES]
    in_turn = (c.first + at for at in range(MOST_NODES) for c in cohorts if at < c.count)
    everyone = dict.fromkeys([*first, *in_turn, *range(min(count, MOST_NODES))])
    return np.array(sorted([each for each in everyone if each < count][:MOST_NODES]), np.int64)


def _draw_messages(messages: MessagesSubstrate, people: Any) -> dict[str, Any]:
    """A forged message comes from its author, and says whom it poses as."""
    picture = messages.view_of(people)
    at = {person: position for position, person in enumerate(people.tolist())}
    for person, node in zip(at, picture["nodes"], strict=True):
        node["agent"] = person
    for message, drawn in zip(messages.among(people), picture["transit"], strict=True):
        if message["author"] != message["sender"]:
            drawn["source"] = at.get(message["author"], drawn["target"])
            drawn["forged"] = messages.name("agent", message["sender"])
    return picture


def _name_suspects(detection: DetectionSubstrate, observers: list[dict[str, Any]]) -> None:
    cases, thresholds = detection.state.levels(), np.asarray(detection.state.thresholds.values)
    cases = cases[np.argsort(-cases["level"], kind="stable")]
    for observer, node in enumerate(observers):
        own = cases[(cases["observer"] == observer) & (cases["level"] > 0)][:_MOST_SUSPECTS]
        names = (detection.name("agent", w) if w != NOBODY else "nobody" for w in own["subject"])
        node["notes"] = [
            f"suspects {who}: {level / ONE:.3g}"
            for who, level in zip(names, own["level"].tolist(), strict=True)
        ]
        highest = own["level"].max(initial=0)
        raised = np.flatnonzero(
            (thresholds["observer"] == observer) & (thresholds["level"] <= highest)
        )
        node["alarm"] = ", ".join(detection.name("alarm", alarm) for alarm in raised.tolist())


def _show_payments(economy: EconomySubstrate, picture: dict[str, Any]) -> None:
    """Those of this tick are drawn as they arrive. A route that none now takes has no arrow."""
    state, shown = economy.state, len(picture["nodes"])
    entries = state.journal(MOST_ROWS)
    made = entries[(entries["tick"] == economy.stage.tick) & (entries["amount"] > 0)]
    picture["arrived"] = [
        {"source": source, "target": target, "label": str(amount), "due": economy.stage.tick}
        for source, target, amount in made[["source", "target", "amount"]].tolist()
        if max(source, target) < shown
    ]
    payments = np.asarray(state.payments.values)
    live = payments[~payments["cancelled"] & (payments["source"] < shown)]
    routes = set(live[["source", "target"]].tolist())
    for edge in picture["edges"]:
        edge["unused"] = (edge["source"], edge["target"]) not in routes
    drawn = {(edge["source"], edge["target"]) for edge in picture["edges"]}
    picture["edges"] += [
        {"source": source, "target": target, "kind": "diverted", "gate": None}
        for source, target in sorted(routes - drawn)[:MOST_ROWS]
        if target < shown
    ]
