"""The map as one mind believes it."""

from collections.abc import Iterator
from typing import Any

from tickwork.core.notation.symbols import Term, Vocabulary
from tickwork.core.notation.terms import FIRST_AGENT, NUMBER, PLACE, BuiltIn
from tickwork.core.substrate import Stage
from tickwork.explain.believed import Believed
from tickwork.explain.mind_view import MindView
from tickwork.explain.truth_view import TruthView
from tickwork.logic.matching import subject
from tickwork.viewer.facts import MOST_FACTS, mark_of, open_term, patterns, place_in

FEW_AGENTS = 60
"""So many can each be captioned with a step, or be missed from a mind's map, without clutter."""


def believed(
    stage: Stage, mind: MindView, view: dict[str, Any], facts: list[Term], visible: Any
) -> list[dict[str, Any]]:
    """Marks with a `verdict`: right, wrong (believed but false) or missed (true, unbelieved)."""
    vocabulary, own, truth = mind.vocabulary, Believed(mind), TruthView(mind)
    drawn = [open_term(BuiltIn.AT_AGENT, 2), open_term(BuiltIn.AT_THING, 3), *patterns(stage)]
    held = [term for pattern in drawn for term in own.instances(pattern)]
    held = [t for t in held if (at := place_in(vocabulary, t)) is None or visible[at - PLACE]]
    verdicts = {subject(term): (term, "right" if truth.is_so(term) else "wrong") for term in held}
    for term in map(mind.inward, [*_standing(vocabulary, view), *facts]):
        if term not in verdicts:
            verdicts[term] = term, "right" if own.believes(term) else "missed"
    differences_first = sorted(verdicts.values(), key=lambda each: each[1] == "right")
    return [
        mark_of(vocabulary, mind.outward(term))
        | {"verdict": verdict, "really": truth.verdict(term), **_agent_in(mind, term)}
        for term, verdict in differences_first[: 2 * MOST_FACTS]
    ]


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


def _agent_in(mind: MindView, term: Term) -> dict[str, int]:
    if term.predicate != BuiltIn.AT_AGENT:
        return {}
    return {"agent": int(mind.outward(term).arguments[0]) - FIRST_AGENT}
