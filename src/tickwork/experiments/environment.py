"""A world as a PettingZoo parallel environment. It needs the extra `tickwork[pettingzoo]`."""

import functools
import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from tickwork.core.errors import BadInput, unknown
from tickwork.core.notation.reader import fold
from tickwork.flow.columns import whole
from tickwork.world.load import load

_SELF = re.compile(r"(?<![^\s(])self(?![^\s)])")


class Environment(ParallelEnv[str, Any, int]):
    """The agents of one kind that a world starts with, each steered by a policy.

    `actions` are effects, and `observations` and `reward` are numbers, all in the world language
    with `self` for the agent. An action of None does nothing. The rest is as for `load`.
    Actions are commands, so `world` can be saved, rewound and asked why, like any other.
    """

    metadata: ClassVar[dict[str, Any]] = {"name": "tickwork", "render_modes": []}
    render_mode = None

    def __init__(
        self,
        world: Any,
        values: Mapping[str, Any] | None = None,
        /,
        *,
        kind: str,
        actions: Sequence[str | None],
        observations: Sequence[str],
        reward: str,
        ticks: int | None = None,
        **options: Any,
    ) -> None:
        for name, given in {"actions": actions, "observations": observations}.items():
            if isinstance(given, str) or not given:
                raise BadInput(f"'{name}' is a list of one or more, not {given!r:.80}")
        self.world = load(world, values, **options)
        self._load = functools.partial(load, world, values, **options)
        self._kind, self._actions, self._next_seed = fold(kind), list(actions), self.world.seed
        if self._kind not in (kinds := self.world.stage.vocabulary.sorts["kind"]):
            raise BadInput(unknown("kind", kind, kinds))
        self._last = self.world.default_ticks if ticks is None else whole(ticks, "'ticks'", 1)
        self._numbers = [f"?number-{at}" for at in range(len(observations) + 1)]
        numbers = (_SELF.sub("?self", each) for each in (reward, *observations))
        bindings = " ".join(map("(= {} {})".format, self._numbers, numbers))
        self._query = f"((is ?self {self._kind}) {bindings})"
        self._spaces: dict[str, tuple[Any, Any]] = {}
        self.possible_agents: list[str] = []
        self._cast()
        trials = (self._command(name, at) for name in self.agents[:1] for at in range(len(actions)))
        for command in filter(None, trials):
            self.world.simulation.read_command(command)
        self._measure()

    def _cast(self) -> None:
        ids = [each.id for each in self.world.agents if each.kind == self._kind]
        self._ids = {f"{self._kind}_{number}": each for number, each in enumerate(ids)}
        self.agents = list(self._ids)
        for name in self.agents[len(self.possible_agents) :]:
            self.possible_agents.append(name)
            observed = spaces.Box(-np.inf, np.inf, (len(self._numbers) - 1,), np.float64)
            self._spaces[name] = observed, spaces.Discrete(len(self._actions))

    def observation_space(self, agent: str) -> Any:
        return self._spaces[agent][0]

    def action_space(self, agent: str) -> Any:
        return self._spaces[agent][1]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[Any, Any]:
        """Without a seed, each episode has the one after the last."""
        self.world = self._load(seed=self._next_seed if seed is None else seed)
        self._next_seed = self.world.seed + 1
        self._cast()
        return {name: row[1:] for name, row in self._measure().items()}, self._infos()

    def step(self, actions: Mapping[str, Any]) -> tuple[Any, Any, Any, Any, Any]:
        """An agent that has died observes zeros, and gets no reward."""
        if strangers := actions.keys() - self._ids.keys():
            raise BadInput(unknown("agent", str(min(strangers)), self._ids))
        commands = [self._command(name, actions[name]) for name in self.agents if name in actions]
        for command in filter(None, commands):
            self.world.command(command)
        self.world.step()
        rows, infos, is_over = self._measure(), self._infos(), self.world.finished
        ended = {name: is_over or self._ids[name] not in self.world.agents for name in rows}
        cut_short = dict.fromkeys(rows, self.world.tick >= self._last)
        self.agents = [name for name in rows if not (ended[name] or cut_short[name])]
        rewards = {name: float(row[0]) for name, row in rows.items()}
        return {name: row[1:] for name, row in rows.items()}, rewards, ended, cut_short, infos

    def _command(self, name: str, action: Any) -> str | None:
        effect = self._actions[whole(np.asarray(action)[()], "an action", 0, len(self._actions))]
        return effect and _SELF.sub(f"#{self._ids[name]}", effect)

    def _measure(self) -> dict[str, Any]:
        """For each agent, its reward and then what it observes."""
        world = self.world
        found = {world.agents.id_of(each["?self"]): each for each in world.query(self._query)}
        rows = {}
        for name in self.agents:
            solution = found.get(self._ids[name])
            if solution is None and self._ids[name] in world.agents:
                raise BadInput(f"at tick {world.tick}, {name} observes a number that has no value")
            rows[name] = np.array([solution[n] if solution else 0 for n in self._numbers], float)
        return rows

    def _infos(self) -> dict[str, Any]:
        return {name: {"id": self._ids[name]} for name in self.agents}
