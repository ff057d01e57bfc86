"""What a mind's state does not keep: how its acts came out, and what surprised it.

These are learned by watching one agent while ticks are run, or run again.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tickwork.core.notation.terms import FIRST_AGENT, INDEX
from tickwork.core.substrate import Event
from tickwork.embodiment.substrate import MindsSubstrate
from tickwork.explain.mind_view import view_of
from tickwork.explain.tree import Reason
from tickwork.explain.truth_view import TruthView
from tickwork.minds.traits import is_hop
from tickwork.truth.rules.actions import FiringResult

MOST_RIVALS = 3

_FAILURES = {
    "unmet": "what it needs was not so",
    "lost-claim": "it lost the claim, since there was too little for all who wanted it",
    "refused": "it was refused",
    "shut": "no open path led straight there",
    "full": "there was no room",
}
_BLAMED = {
    "sense": "blamed the sense {culprit} for {term}",
    "rule": "blamed the rule {culprit} for {term}",
    "informant": "blamed the informant {culprit} for {term}",
    "world": "blamed nobody for {term}: the world had moved",
}


class Outcomes:
    """Keeps the latest event of each kind."""

    def __init__(self, agent: int) -> None:
        self.agent = agent
        self.latest: dict[str, Event] = {}
        self._hindrances: list[Reason] = []
        self._causes: list[Reason] = []

    def watch(self, minds: MindsSubstrate, tick: Callable[[], list[Event]]) -> None:
        """Run one tick, which returns the agent's events."""
        minds.onlooker = lambda: self._look(minds)
        try:
            events = tick()
        finally:
            minds.onlooker = None
        for event in events:
            self.latest[event["event"]] = event
            if event["event"] == "failed":
                is_lost = event["why"] == "lost-claim"
                self._causes = [*self._rivals(minds)] if is_lost else self._hindrances

    def _look(self, minds: MindsSubstrate) -> None:
        """The world is now as the attempts of this tick will find it."""
        mind = view_of(minds, self.agent)
        self._hindrances = []
        if mind and mind.minds.ends[mind.slot] == mind.tick:
            self._step = np.array(mind.intent)
            self._hindrances = TruthView(mind).hindrances(self._step)

    def _rivals(self, minds: MindsSubstrate) -> Iterator[Reason]:
        """Those who did the same thing on that tick, and succeeded."""
        bodies, queue, step = minds.state, minds.pool.first.queue, self._step
        if is_hop(step["action"]):
            made: Any = np.asarray(queue.walks.values)
            is_alike = made["target"] == (step["arguments"][0] & INDEX)
        else:
            made = np.asarray(queue.attempts.values)
            is_alike = made["production"] == bodies.productions[int(step["action"])]
            is_alike &= (made["arguments"] == step["arguments"]).all(axis=1)
        rows = made["row"][is_alike & (made["outcome"] == FiringResult.DONE)]
        ids = np.asarray(minds.truth.state.population.ids)[rows]
        names = [
            minds.stage.vocabulary.name(FIRST_AGENT + i)
            for i in ids[ids >= 0][:MOST_RIVALS].tolist()
        ]
        if names:
            more = f" and {len(rows) - len(names):,} more" * (len(rows) > len(names))
            yield Reason("winners", f"it went to {', '.join(names)}{more}", agents=names)

    def since(self, kind: str, tick: int) -> Event | None:
        event = self.latest.get(kind)
        return event if event and event["tick"] >= tick else None

    def failure(self, first: int) -> Reason | None:
        if not (event := self.since("failed", first)):
            return None
        cause = _FAILURES[event["why"]] + (f": {event['reason']}" if "reason" in event else "")
        text = f"its last failure was {event['term']} at tick {event['tick']}: {cause}"
        return Reason("failure", text, self._causes, **_fields(event))

    def surprise(self, first: int) -> Reason | None:
        if not (event := self.since("surprise", first)):
            return None
        blame = self.latest["blame"]
        verdict = Reason(
            "blame", f"it {_BLAMED[blame['verdict']].format_map(blame)}", **_fields(blame)
        )
        text = f"its last surprise was at tick {event['tick']}: it had expected {event['term']}"
        return Reason("surprise", text, [verdict], **_fields(event))


def _fields(event: Event) -> Event:
    return {name: value for name, value in event.items() if name not in ("agent", "event")}
