"""Asking why. The present is read from the state, and the past is run again in a fork."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol

from tickwork.core.errors import BadInput
from tickwork.core.notation.reader import read_one
from tickwork.core.notation.syntax import Node
from tickwork.core.substrate import Event
from tickwork.explain.tree import Reason, ticks
from tickwork.world.agents import Inhabited, NoSuchAgent, Who
from tickwork.world.persistence.footprint import footprint
from tickwork.world.persistence.history import History
from tickwork.world.queries import within_limit

if TYPE_CHECKING:
    from tickwork.explain.outcomes import Outcomes

RECENT = 256
"""How many ticks back an explanation looks for a failure or a surprise."""

QUICK_REPLAY = 2 * 10**10
"""The most that is replayed unasked, in ticks times bytes of state."""
_LEAST_BYTES = 2**20
"""However small the state is, a tick takes about as long as for this much."""


class Replayable(Inhabited, Protocol):
    """What an explanation needs of a `World`."""

    history: History
    witness: "Witness | None"

    @property
    def default_ticks(self) -> int: ...

    @property
    def earliest_tick(self) -> int: ...

    @property
    def finished(self) -> bool: ...

    def check_is_past(self, tick: int) -> int: ...

    def fork(self, tick: int | None = None) -> "Replayable": ...

    def step(self, ticks: int = 1, events: bool | Who | Iterable[Who] = False) -> list[Event]: ...


class Witness:
    """Runs a world on while it watches one agent."""

    def __init__(self, world: Replayable, agent: int) -> None:
        self.world, self.agent = world, agent
        self.outcomes: Outcomes | None = None
        if world.simulation.minds or world.history.reloads:
            from tickwork.explain import outcomes

            self.outcomes = outcomes.Outcomes(agent)

    def run_to(self, tick: int) -> "Witness":
        self.world.step(max(tick - RECENT - self.world.tick, 0))
        while self.world.tick < tick:
            self._step()
        return self

    def run(self) -> "Witness":
        """As far as `World.run` would. With an `:until`, any tick may be among the last."""
        if "until" not in self.world.stage.settings:
            return self.run_to(self.world.default_ticks)
        while self.world.tick < self.world.default_ticks and not self.world.finished:
            self._step()
        return self

    def _step(self) -> None:
        minds = self.world.simulation.minds
        if self.outcomes and minds:
            self.outcomes.watch(minds, lambda: self.world.step(1, self.agent))
        else:
            self.world.step()

    def can_follow(self, world: Replayable, agent: int, tick: int) -> bool:
        """Whether running on would lead to that world's tick, and soon."""
        own = self.world
        is_near = agent == self.agent and 0 <= tick - own.tick <= RECENT
        return is_near and _entries(own.history, own.tick) == _entries(world.history, own.tick)

    def explain(self, question: Node | None) -> Reason:
        """The agent must have a mind."""
        from tickwork.explain.why_action import Explanation

        agents = self.world.agents
        if self.agent not in agents:
            cause = f"there is no agent {agents.name_of(self.agent)} at tick {self.world.tick}"
            raise NoSuchAgent(f"{cause}; ask about a tick on which it lives")
        agent = agents[self.agent]
        mind = agent.inspection()
        assert mind is not None
        assert self.outcomes is not None
        explanation = Explanation(mind, self.outcomes, self.world.tick - RECENT + 1)
        reason = explanation.of_conduct() if question is None else explanation.of(question)
        reason.text = f"At tick {self.world.tick}, {agent.name} {reason.text}"
        reason.fields |= {"agent": agent.name, "tick": self.world.tick}
        return reason


def read_question(term: str | None) -> Node | None:
    if term is not None and len(within_limit(term, "question").split()) > 1 and "(" not in term:
        raise BadInput(f"a term goes in brackets, as in ({' '.join(term.split())[:80]})")
    return None if term is None else read_one(term, "<term>")


def why(
    world: Replayable, agent: int, term: str | None, tick: int | None, past: bool | None
) -> Reason:
    question, tick = read_question(term), world.tick if tick is None else tick
    world.check_is_past(tick)
    if tick < world.tick:
        return _replay(world, agent, tick).explain(question)
    present = Witness(world, agent)
    reason = present.explain(question)
    if past is False or tick == 0:
        return reason
    if past or _follower(world, agent, tick) or _replayed(world) <= quick_ticks(world):
        present.outcomes = _replay(world, agent, tick).outcomes
        return present.explain(question)
    cost = f"a replay of {ticks(_replayed(world))}"
    text = f"its failures and surprises are left out, since they take {cost}"
    reason.children.append(Reason("unreplayed", text))
    return reason


def _replay(world: Replayable, agent: int, tick: int) -> Witness:
    """The world keeps its witness only while that is whole, so an interrupted one is dropped."""
    witness, world.witness = _follower(world, agent, tick), None
    witness = witness or Witness(world.fork(_first_watched(world, tick)), agent)
    witness.world.history = world.history.entries(tick)
    witness.run_to(tick)
    if footprint(witness.world.stage) <= world.history.budget:
        world.witness = witness
    return witness


def _follower(world: Replayable, agent: int, tick: int) -> Witness | None:
    return world.witness if world.witness and world.witness.can_follow(world, agent, tick) else None


def _first_watched(world: Replayable, tick: int) -> int:
    origin, first = world.history.origin, max(tick - RECENT, 0)
    return min(max(first, world.earliest_tick), tick) if origin and first < origin.tick else first


def _entries(history: History, tick: int) -> object:
    past = history.entries(tick)
    return past.log, list(map(id, past.reloads))


def _replayed(world: Replayable) -> int:
    usable = (tick for tick in world.history.checkpoints if tick <= world.tick - RECENT)
    return world.tick - max(usable, default=0)


def quick_ticks(world: Replayable) -> int:
    """How many may be replayed unasked."""
    size = footprint(world.stage)
    return QUICK_REPLAY // (size + _LEAST_BYTES) if size <= world.history.budget else 0
