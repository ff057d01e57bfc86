"""What the inspector shows of one agent."""

from typing import Any

from tickwork.core.errors import BadInput
from tickwork.core.notation.terms import PLACE
from tickwork.explain.tree import Reason
from tickwork.explain.truth_view import TruthView
from tickwork.viewer.facts import scaffolding, words_of
from tickwork.world.agents import Agent

MOST_ROWS = 200


def dossier(agent: Agent, question: str | None, at_leisure: bool) -> dict[str, Any]:
    described, vocabulary = agent.describe(), agent.world.stage.vocabulary
    place = vocabulary.find(described["place"], "place") or PLACE
    why, hidden = _why(agent, question, at_leisure), scaffolding(agent.world.stage)
    beliefs = {
        text: origin
        for text, origin in described["beliefs"].items()
        if hidden.isdisjoint(words_of(text))
    }
    return described | {
        "at": place - PLACE,
        "holds": list(described["holds"].items())[:MOST_ROWS],
        "needs": [{"name": name, **need} for name, need in described["needs"].items()],
        "beliefs": _judged(agent, beliefs),
        "belief_count": len(beliefs),
        "facts": described["facts"][:MOST_ROWS],
        "lore": described["lore"][:MOST_ROWS],
        "values": [[f"({name} {agent.name})", value] for name, value in agent.values.items()],
        "memories": agent.memories()[::-1][:MOST_ROWS],
        "reacting_to": _trigger(why),
        "question": question,
        "why": why.data(),
    }


def _judged(agent: Agent, beliefs: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """Each with whether it is really so. The false ones come first."""
    if not (mind := agent.inspection()):
        return []
    reality = TruthView(mind)
    judged = [
        {"term": text, "really": reality.bears_out(text), **origin}
        for text, origin in beliefs.items()
    ]
    return sorted(judged, key=lambda belief: belief["really"])[:MOST_ROWS]


def _trigger(why: Reason) -> str | None:
    reactions = (each for each in why.children if each.kind == "reaction")
    return next((belief["term"] for each in reactions for belief in each.children), None)


def _why(agent: Agent, question: str | None, at_leisure: bool) -> Reason:
    try:
        return agent.why(question, past=None if at_leisure else False)
    except BadInput as error:
        return Reason("error", str(error))
