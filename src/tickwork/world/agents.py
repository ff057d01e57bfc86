"""The agents of a world, as Python sees them. Looking at them changes nothing."""

import weakref
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from tickwork.core.errors import BadInput, unknown
from tickwork.core.notation.reader import fold
from tickwork.core.notation.terms import FIRST_AGENT, PLACE, BuiltIn
from tickwork.core.substrate import Stage
from tickwork.explain.tree import Reason
from tickwork.world.queries import read_text, truth_of
from tickwork.world.simulation import Simulation

if TYPE_CHECKING:
    import pyarrow as pa

    from tickwork.explain.mind_view import MindView
    from tickwork.explain.why_belief import Justification
    from tickwork.world.table.agents import AgentTable

Who = int | str
"""An agent's id, or its name."""

_DESCRIBED = ("id", "name", "kind", "place", "holds", "values", "facts")
_OF_MINDS = ("activity", "needs", "goal", "plan", "doing", "beliefs", "lore")
_TABLES: "weakref.WeakKeyDictionary[object, AgentTable]" = weakref.WeakKeyDictionary()
"""By simulation. Each remembers the words of earlier frames."""


class NoSuchAgent(BadInput, LookupError):
    pass


class Inhabited(Protocol):
    """What agents need of their `World`, which is made of them and so cannot be imported here."""

    tick: int

    @property
    def simulation(self) -> Simulation: ...

    @property
    def stage(self) -> Stage: ...

    @property
    def name(self) -> str: ...

    @property
    def agents(self) -> "Agents": ...

    def query(self, text: str) -> list[dict[str, Any]]: ...

    def why(self, agent: Who, term: str | None, tick: int | None, past: bool | None) -> Reason: ...


class Agents:
    """The living, by id or by name. Ids count from 0 in order of birth, and are never reused."""

    def __init__(self, world: Inhabited) -> None:
        self._world = world

    @property
    def _population(self) -> Any:
        truth = self._world.simulation.truth
        return truth.state.population if truth else None

    def __len__(self) -> int:
        return self._population.alive if self._population else 0

    def __iter__(self) -> Iterator["Agent"]:
        ids = np.sort(self._population.ids) if self._population else np.zeros(0, int)
        return (Agent(self._world, each) for each in ids[ids >= 0].tolist())

    def __getitem__(self, who: Who) -> "Agent":
        agent = Agent(self._world, self.id_of(who))
        agent.row()
        return agent

    def __contains__(self, who: "Who | Agent") -> bool:
        try:
            return self[self.id_of(who)].is_alive
        except NoSuchAgent:
            return False

    def id_of(self, who: "Who | Agent") -> int:
        """Whether or not it is alive."""
        if isinstance(who, Agent):
            return who.id
        if not isinstance(who, str):
            is_id = isinstance(who, int | np.integer) and not isinstance(who, bool)
            if not (is_id and 0 <= who < 2**31):
                raise NoSuchAgent(f"there is no agent {who}")
            return int(who)
        vocabulary = self._world.stage.vocabulary
        atom = vocabulary.find(f"#{who}" if who.isdecimal() else fold(who), "agent")
        if atom is None:
            raise NoSuchAgent(unknown("agent", fold(who)[:80], vocabulary.sorts["agent"]))
        return atom - FIRST_AGENT

    def ids_of(self, chosen: "Who | Agent | Iterable[Who | Agent]") -> frozenset[int]:
        is_several = isinstance(chosen, Iterable) and not isinstance(chosen, str)
        several: Any = chosen if is_several else [chosen]
        return frozenset(map(self.id_of, several))

    def name_of(self, agent: int) -> str:
        return self._world.stage.vocabulary.name(FIRST_AGENT + agent)

    def table(self, columns: Iterable[str] | None = None) -> "pa.Table":
        """A row for each living agent, in order of id, with all the columns or those named."""
        from tickwork.world.table.agents import AgentTable

        simulation = self._world.simulation
        if simulation not in _TABLES:
            _TABLES[simulation] = AgentTable(simulation.stage)
        return _TABLES[simulation].read(columns)

    def __repr__(self) -> str:
        return f"<{len(self):,} agents of {self._world.name}>"


class Agent:
    """One agent, always as it is now: it follows its world through steps and rewinds."""

    def __init__(self, world: Inhabited, agent: int) -> None:
        self.world, self.id = world, agent

    @property
    def name(self) -> str:
        """As it was declared, or else `#7`."""
        return self.world.agents.name_of(self.id)

    @property
    def is_alive(self) -> bool:
        return self._find() >= 0

    @property
    def kind(self) -> str:
        row, truth = self.row(), truth_of(self.world.stage)
        return truth.kinds[truth.state.population.kinds[row]].name

    @property
    def place(self) -> str:
        row, truth = self.row(), truth_of(self.world.stage)
        return self.world.stage.vocabulary.name(PLACE + int(truth.state.population.places[row]))

    @property
    def holds(self) -> dict[str, int]:
        self.row()
        found = self.world.query(f"(holds #{self.id} ?thing ?count)")
        return {each["?thing"]: each["?count"] for each in found}

    @property
    def values(self) -> dict[str, int | float]:
        """Those of each attribute of one agent."""
        row, values = self.row(), truth_of(self.world.stage).state.values
        own = (each for each in values.attributes if each.sorts == ("agent",))
        return {each.name: values.column(each)[row].item() for each in own}

    @property
    def facts(self) -> list[str]:
        """What is really so of it: each fact of the world's own predicates that has it first."""
        self.row()
        facts = []
        vocabulary = self.world.stage.vocabulary
        for name, sorts in vocabulary.predicates[len(BuiltIn) :]:
            if "agent" in sorts and name in vocabulary.predicate_ids:
                words = [f"?{position}" for position in range(len(sorts))]
                words[sorts.index("agent")] = self.name
                pattern = read_text(f"({name} {' '.join(words)})", "query")
                for values in truth_of(self.world.stage).query([pattern]):
                    facts.append(f"({name} {' '.join(values.get(w, w) for w in words)})")
        return facts

    @property
    def activity(self) -> str | None:
        """Pursuing, reacting, obeying, asking, exploring, thinking, waiting, stuck or idle."""
        return mind.activity if (mind := self.inspection()) else None

    @property
    def needs(self) -> dict[str, dict[str, Any]]:
        """By name: the goal, its state, and the insistence with its three factors."""
        return mind.needs if (mind := self.inspection()) else {}

    @property
    def goal(self) -> str | None:
        return mind.goal if (mind := self.inspection()) else None

    @property
    def plan(self) -> list[str]:
        """The steps that are not over yet."""
        return mind.plan if (mind := self.inspection()) else []

    @property
    def doing(self) -> dict[str, Any] | None:
        """The `step` in hand, its `first` and `last` tick, and for a walk where it leads `to`."""
        return mind.doing if (mind := self.inspection()) else None

    @property
    def beliefs(self) -> dict[str, dict[str, Any]]:
        """By term: the source or rule, the tick and the confidence. Not common knowledge."""
        return reasons.convictions.listing() if (reasons := self._justification()) else {}

    @property
    def lore(self) -> list[dict[str, Any]]:
        """Its rules, schemas and macros, each with its provenance."""
        if not (reasons := self._justification()):
            return []
        from tickwork.explain.known_rules import lore_of

        return list(lore_of(reasons))

    def describe(self) -> dict[str, Any]:
        """All of the above, as plain data."""
        return {name: getattr(self, name) for name in (*_DESCRIBED, *_OF_MINDS)}

    def believes(self, term: str) -> bool:
        """Whether it could prove a term, or some instance of one with variables.

        Of `(= cell number)`, whether that is the value it goes by, to the figures that are shown.
        """
        from tickwork.explain.believed import read_claim

        claim = read_claim(self.world.stage.vocabulary, read_text(term, "term"))
        reasons = self._justification()
        return bool(reasons and reasons.convictions.accepts(*claim))

    def memories(self, pattern: str | None = None) -> list[dict[str, Any]]:
        """The events that it believes to have happened, earliest first, or those that match.

        Each occurrence has its `term`, `tick` and `source`, and whether it was `witnessed`.
        """
        read, vocabulary = None, self.world.stage.vocabulary
        if pattern is not None:
            node = read_text(pattern, "pattern")
            (node.form().items or [node])[0].one_of("event", vocabulary.sorts.get("event", {}))
            read = vocabulary.term(node, {"self": "agent"})
        if not (mind := self.inspection()):
            return []
        from tickwork.explain.memories import memories

        return memories(mind, read)

    def why(
        self, term: str | None = None, tick: int | None = None, past: bool | None = None
    ) -> Reason:
        """Why it does what it does, or else why it does or does not believe or do `term`.

        Failures and surprises take a replay. `past` says whether to make one; by default one is
        made if it will be quick.
        """
        return self.world.why(self.id, term, tick, past)

    def inspection(self) -> "MindView | None":
        """Its mind as it is on this tick, if it has one."""
        self.row()
        minds = self.world.simulation.minds
        if not minds:
            return None
        from tickwork.explain.mind_view import view_of

        return view_of(minds, self.id)

    def _justification(self) -> "Justification | None":
        if not (mind := self.inspection()):
            return None
        from tickwork.explain.why_belief import Justification

        return Justification(mind)

    def row(self) -> int:
        """Where the substrates keep it."""
        if (row := self._find()) < 0:
            raise NoSuchAgent(f"there is no agent {self.name} at tick {self.world.tick}")
        return row

    def _find(self) -> int:
        truth = self.world.simulation.truth
        return truth.row_of(self.id) if truth else -1

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Agent) and (self.world, self.id) == (other.world, other.id)

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return (
            f"<{self.name}, a {self.kind} at {self.place}>" if self.is_alive else f"<{self.name}>"
        )
