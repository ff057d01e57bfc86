"""Which events are worth telling. The trace has everything, and a story has what is new."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tickwork.core.substrate import Event
from tickwork.core.vocabulary import Vocabulary
from tickwork.world.story import Line, tell

_MOST_REMEMBERED = 1000
_NAME = re.compile(r"(?<=[ (])(?!\d+[ )])[^ ()]+")
"""Any word of a term but a count."""
_DRIVEN = ("goal", "plan", "react")


@dataclass
class _Thread:
    """What the reader has been told of one agent."""

    percepts: dict[str, str] = field(default_factory=dict)
    """The last on each subject."""
    is_wandering: bool = False


class Narrator:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._threads: dict[str | None, _Thread] = defaultdict(_Thread)

    def lines(self, events: Sequence[Event]) -> Iterator[Line]:
        """The story of one tick."""
        answered = {e.get("agent") for e in events if e["event"] in ("plan", "no-plan")}
        walked = {e.get("agent") for e in events if e["event"] == "done" and _is_a_walk(e)}
        news = [
            event
            for event in events
            if not (event["event"] == "stall" and event.get("agent") in answered)
            and not (_is_of_body(event, "(at self ") and event.get("agent") in walked)
            and not _is_of_body(event, "(distressed self ")
            and self._is_new(event)
        ]
        eventful = {event.get("agent") for event in news if event.get("term") != "(wander)"}
        for event in news:
            is_a_stroll = event["event"] == "done" and event.get("term") == "(wander)"
            if not is_a_stroll or event.get("agent") in eventful:
                yield tell(event, self._vocabulary)

    def _is_new(self, event: Event) -> bool:
        thread, kind, term = self._threads[event.get("agent")], event["event"], event.get("term")
        if kind == "remove":
            del self._threads[event.get("agent")]
        if kind == "act" or kind in _DRIVEN:
            was_wandering, thread.is_wandering = thread.is_wandering, term == "(wander)"
            return not (was_wandering and thread.is_wandering)
        if kind != "percept" or event.get("source") == "body":
            return True
        if len(thread.percepts) > _MOST_REMEMBERED:
            thread.percepts.clear()
        words = _NAME.findall(str(term).removeprefix("(not "))
        is_whereabouts = words[:1] == ["at"] and words[1] not in self._vocabulary.sorts["thing"]
        subject = " ".join(words[:2] if is_whereabouts else words)
        before, thread.percepts[subject] = thread.percepts.get(subject), str(term)
        return before != term


def _is_a_walk(event: Event) -> bool:
    return str(event.get("term")).startswith(("(go ", "(wander)"))


def _is_of_body(event: Event, start: str) -> bool:
    return event.get("source") == "body" and start in str(event.get("term"))
