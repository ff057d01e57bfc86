"""The story of a run, which is the same however its ticks were reached.

A narrator leaves out what it has told already, so it must hear every tick, once and in order. Ticks
that it has missed are replayed for it in a fork, from a copy of itself as it was before them.
"""

import contextlib
import copy
from collections import deque
from collections.abc import Callable, Iterator

from tickwork.core.errors import BadInput
from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.notation.terms import FIRST_AGENT, NUMBER
from tickwork.core.substrate import Event
from tickwork.explain.story.narrator import Narrator
from tickwork.explain.story.sentences import Line
from tickwork.world.world import World

STORY_AGENTS = 40
"""The most agents whose doings are told. A world that starts with so few may double."""
STORY_LINES, SHOWN_LINES = 5000, 60
SHOWN_TICKS = 3
"""For how long an event is drawn on the map."""

_MOST_COPIES, _MOST_EMITTED = 64, 200
_LONGEST_REPLAY = 5000
"""Ticks. Beyond that, the story begins afresh at the present."""
_DRAWN = ("say", "surprise", "failed")
_FEW_AGENTS, _FEW_COMMANDS = 12, 3


class _Teller:
    """A narrator that can be copied, without the vocabulary that it only reads."""

    def __init__(self, vocabulary: Vocabulary, is_brief: bool) -> None:
        self._vocabulary, self.narrator = vocabulary, Narrator(vocabulary, is_brief)

    def __copy__(self) -> "_Teller":
        return copy.deepcopy(self, {id(self._vocabulary): self._vocabulary})


class Chronicle:
    def __init__(self, world: World, on_replay: Callable[[World], None]) -> None:
        self.is_told = 0 < len(world.agents) <= STORY_AGENTS
        self._is_a_crowd = len(world.agents) > _FEW_AGENTS
        """If so, all that they perceive and think would scroll by too fast to read."""
        self._on_replay = on_replay
        self._lines: deque[Line] = deque(maxlen=STORY_LINES)
        self._events: deque[Event] = deque(maxlen=STORY_LINES)
        self._copies: dict[int, _Teller | None] = {0: None}
        """The narrator as it was after some ticks. None is one that has heard nothing."""
        self._stride = 64
        self._teller: _Teller | None = None
        self._heard = 0
        """The last tick that the narrator has heard."""

    def step(self, world: World) -> None:
        """Run one tick, and listen if it is the next that is to be told."""
        if not (self.is_told and world.tick == self._heard):
            world.step()
            return
        vocabulary, model = world.stage.vocabulary, world.model
        events = world.step(1, len(world.agents) <= 2 * STORY_AGENTS)
        teller = self._teller or _Teller(vocabulary, self._is_a_crowd)
        self._lines.extend(_narrate(teller.narrator, events))
        self._events.extend(event for event in events if event["event"] in _DRAWN)
        self._events.extend(_emitted(world))
        # A reload brings other words.
        self._teller, self._heard = teller if world.model is model else None, world.tick
        if world.tick % self._stride == 0:
            self._copies[world.tick] = copy.copy(self._teller)
        if len(self._copies) > _MOST_COPIES:
            self._stride *= 2
            self._copies = {t: each for t, each in self._copies.items() if t % self._stride == 0}

    def forget_after(self, tick: int) -> None:
        self._copies = {t: each for t, each in self._copies.items() if t <= max(tick, 0)}
        if self._heard > tick:
            self._go_back_to(max(self._copies))

    def story(self, world: World) -> list[Line] | None:
        if not self.is_told or len(world.agents) > 2 * STORY_AGENTS:
            return None
        lines = [line for line in self._lines if line.tick <= world.tick]
        has_scrolled_away = len(self._lines) == STORY_LINES and len(lines) < SHOWN_LINES
        if has_scrolled_away:
            self._lines.clear()
            self._go_back_to(max(t for t in self._copies if t <= max(world.tick - SHOWN_LINES, 0)))
        if self._heard < world.tick:
            self._catch_up(world)
            lines = list(self._lines)
        return lines[-SHOWN_LINES:]

    def events(self, world: World) -> list[Event]:
        """Of a world with no story, only what has been emitted on this very tick."""
        recent = [each for each in self._events if 0 <= world.tick - each["tick"] < SHOWN_TICKS]
        return recent or _emitted(world)

    def _go_back_to(self, tick: int) -> None:
        self._teller, self._heard = copy.copy(self._copies[tick]), tick
        while self._lines and self._lines[-1].tick > tick:
            self._lines.pop()
        while self._events and self._events[-1]["tick"] > tick:
            self._events.pop()

    def _catch_up(self, world: World) -> None:
        start = max((t for t in world.history.checkpoints if t <= self._heard), default=0)
        # The past of a save of another release may be beyond replay.
        with contextlib.suppress(BadInput):
            if world.tick - start <= _LONGEST_REPLAY:
                fork = world.fork(self._heard)
                fork.history = world.history.entries(world.tick)
                while fork.tick < world.tick:
                    self._on_replay(fork)
                    self.step(fork)
        if self._heard < world.tick:
            self._teller, self._heard, self._copies[world.tick] = None, world.tick, None


def _narrate(narrator: Narrator, events: list[Event]) -> Iterator[Line]:
    """One drag of a tool may give hundreds of commands, which share a line."""
    effects = [event for event in events if event["event"] == "effect"]
    if len(effects) > _FEW_COMMANDS:
        sentence = f"Now {effects[0]['term']} and {len(effects) - 1:,} more take effect."
        yield Line(effects[0]["tick"], "🌍", sentence)
        events = [event for event in events if event["event"] != "effect"]
    yield from narrator.lines(events)


def _emitted(world: World) -> list[Event]:
    """The occurrences of the world's own events, each put down to the first agent that it names."""
    if "events" not in world.stage.substrates:
        return []
    from tickwork.truth.events import EventsSubstrate

    vocabulary, found = world.stage.vocabulary, list[Event]()
    for literal in world.stage.get(EventsSubstrate).state.current.values[:_MOST_EMITTED].tolist():
        agents = (
            int(a) for a in vocabulary.unpack(literal).arguments if FIRST_AGENT <= int(a) < NUMBER
        )
        who, term = next(map(vocabulary.name, agents), None), vocabulary.show(literal)
        found.append({"tick": world.tick, "agent": who, "event": "event", "term": term})
    return found
