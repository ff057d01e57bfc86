"""Devices in a world. A tap on a sensor becomes one of the senses of whoever holds it."""

import functools
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from tickwork.core import limits
from tickwork.core.forms import flag, number
from tickwork.core.migration.migration import Migration
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.state import Snapshot, require, require_within, stored
from tickwork.core.substrate import Effect, Feed
from tickwork.domains.access import Refused
from tickwork.domains.reach import Reach
from tickwork.domains.substrates.domain import Domain
from tickwork.domains.substrates.merging import merge_reach
from tickwork.domains.substrates.names import flattened
from tickwork.domains.substrates.picture import MOST_NODES, picture
from tickwork.domains.substrates.verbs import Act, checking, each_row, rows_of
from tickwork.flow import UNGATED


class Sensor(NamedTuple):
    places: list[int]
    sense: str


class Automation(NamedTuple):
    load: int
    cost: int
    effects: list[tuple[Node, Effect]]


class ReachSubstrate(Domain[Reach]):
    predicates: ClassVar = {
        "reaches": "agent device",
        "controls": "agent device",
        "has-key": "agent gate",
        "taps": "agent device",
        "runs": "agent automation device",
        "opens": "device gate",
        "behind": "device gate",
        "shows": "device place",
    }

    def declare(self) -> None:
        super().declare()
        self.state = Reach()
        self._sensors: dict[int, Sensor] = {}
        self._automations: dict[int, Automation] = {}
        self._fed: set[tuple[int, ...]] = set()
        self.names.declare("device", "device")
        self.names.declare("automation", "automation")
        self.stage.read_each("gates", self._declare_gates)
        self._declare_verbs()
        self.measure("cycles-spent", "", lambda: self.state.cycles_spent)
        self.measure("reach", "agent", lambda who: len(self.state.reach_of(who)), least=1)

    def _declare_gates(self, form: Form) -> None:
        form.options()
        for name in form.arguments():
            self.stage.vocabulary.declare(name, "gate")

    def _declare_verbs(self) -> None:
        self._verb("access", "agent device", Reach.require_reach, Reach.require_reach)
        self._verb("compromise", "agent device", Reach.compromise, Reach.require_reach)
        self._verb("tap", "agent device", Reach.tap, Reach.require_sensor)
        self._verb("seize", "agent device", Reach.take, Reach.require_sensor)
        self._verb("install", "agent automation device", self._install, self._require_room)
        self._verb("uninstall", "agent automation device", Reach.uninstall, self._require_host)
        self.verb("untap", "agent device", each_row(self.state.untap))
        self.verb("evict", "agent device", each_row(self.state.evict), late=True)
        self.verb("grant", "agent gate", each_row(self.state.grant), late=True)
        self.verb("revoke", "agent gate", each_row(self.state.revoke), late=True)
        self.verb("cut", "device device", each_row(self.state.cut), late=True)
        self.verb("cable", "device device gate", self.state.cable, defaults=[UNGATED], late=True)

    def _verb(self, name: str, sorts: str, act: Act, check: Act) -> None:
        """One row may open the way for the next, so several are tried out on a twin."""

        def refuse(*columns: Any) -> Mapping[int, Refused]:
            if len(columns[0]) == 1:
                return checking(lambda *row: check(self.state, *row))(*columns)
            twin = self.twin(self.state.snapshot())
            return checking(lambda *row: act(twin, *row))(*columns)

        self.verb(name, sorts, each_row(lambda *row: act(self.state, *row)), refuse)

    def _install(self, state: Reach, agent: int, automation: int, device: int) -> None:
        load, cost, _ = self._automations[automation]
        state.install(agent, automation, device, load, cost)

    def _require_room(self, state: Reach, agent: int, automation: int, device: int) -> None:
        state.require_room(agent, device, self._automations[automation].load)

    def _require_host(self, state: Reach, agent: int, _: int, device: int) -> None:
        state.require_reach(agent, device)

    def build(self) -> None:
        self.state.add_devices(self.names.count("device"))
        self.read_each("device", self._read_device)
        self.read_each("cable", self._read_cable)
        self.read_each("control", lambda form: self._read_holders(form, "device", Reach.control))
        self.read_each("key", lambda form: self._read_holders(form, "gate", Reach.grant))
        self.read_each("automation", self._read_automation)

    @functools.cached_property
    def _senses(self) -> list[str]:
        return [str(each.arguments(1)[0]) for each in self.stage.each("sense")]

    def _read_device(self, form: Form) -> None:
        (name,), options = form.parts(1, "cycles", "opens", "shows", "sense", "owner")
        device = self.read(name, "device")
        self.state.devices.cells["cycles"][device] = number(options, "cycles", 0, 0, limits.RATE)
        for gate in self.names.read_all(options.get("opens"), "gate"):
            self.state.make_switch(device, gate)
        if options.keys() & {"shows", "sense", "owner"}:
            places = self.names.read_all(form.required(options, "shows"), "place")
            sense = ""
            if "sense" in options or "minds" in self.stage.substrates:
                sense = form.required(options, "sense").one_of("sense", self._senses)
            self._sensors[device] = Sensor(places, sense)
            owner = self.read(options["owner"], "agent") if "owner" in options else None
            self.state.make_sensor(device, owner)

    def _read_cable(self, form: Form) -> None:
        ends, options = form.parts(2, "gate", "when")
        a, b = (self.read(end, "device") for end in ends)
        gate = self.read(options["gate"], "gate") if "gate" in options else None
        if flag(options, "when", True):
            self.state.cable(a, b, gate)

    def _read_holders(self, form: Form, sort: str, give: Act) -> None:
        (who, what), options = form.parts(2, "when")
        agents, things = self.names.read_agents(who).tolist(), self.names.read_all(what, sort)
        for agent in agents if flag(options, "when", True) else ():
            for thing in things:
                give(self.state, agent, thing)

    def _read_automation(self, form: Form) -> None:
        (name,), options = form.parts(1, "load", "cost", "does")
        load = number(options, "load", 1, 1, limits.RATE)
        cost = number(options, "cost", load, load, 2**31 - 1)
        does = options["does"].form() if "does" in options else ()
        effects = self.effects(does, {"self": "agent", "?device": "device"})
        self._automations[self.read(name, "automation")] = Automation(load, cost, effects)

    def advance(self) -> bool:
        for run in self.state.step() if self.state.residents.count else ():
            agent, automation, device = (int(run[f]) for f in ("agent", "automation", "device"))
            self.stage.tell(
                "automation",
                agent,
                self.name("automation", automation),
                on=self.name("device", device),
            )
            who, where = self.names.atoms("agent", agent), self.names.atoms("device", device)
            self.perform(self._automations[automation].effects, {"self": who, "?device": where})
        return False

    def release(self) -> None:
        state = self.state
        self.drop_taps_of_the_dead(state.graph)
        for held, drop in (state.keys, state.revoke), (state.controlled, state.evict):
            for pair in self.names.of_the_dead(*held.columns()):
                self.touch()
                drop(*pair)

    def facts(self) -> Iterator[Any]:
        state, literals = self.state, self.names.literals
        actors = self.actors()
        yield literals("reaches", *flattened(actors, list(map(state.reach_of, actors))))
        yield literals("controls", *state.controlled.columns())
        yield literals("has-key", *state.keys.columns())
        yield literals("taps", *reversed(state.graph.subscriptions()))
        yield literals(
            "runs", *(state.residents.values[f] for f in ("agent", "automation", "device"))
        )
        yield literals("opens", *state.switches.columns())
        gated = state.graph.edges.values[state.graph.edges.values["gate"] != UNGATED]
        yield literals("behind", gated["target"][::2], gated["gate"][::2])
        for device, sensor in self._sensors.items():
            yield literals("shows", device, sensor.places)

    def actors(self) -> list[int]:
        """The agents that control a device, and so reach something."""
        return np.unique(self.state.controlled.columns()[0]).tolist()

    def refresh(self) -> None:
        super().refresh()
        fed = set(rows_of(self.state.graph.subscriptions()))
        before, after = self._feeds(self._fed), self._feeds(fed)
        self.stage.feeds += [feed._replace(live=False) for feed in sorted(before - after)]
        self.stage.feeds += sorted(after - before)
        self._fed = fed

    def _feeds(self, taps: set[tuple[int, ...]]) -> set[Feed]:
        """Two sensors may show one place, and its feed then lasts as long as either does."""
        return {
            Feed(int(self.names.atoms("agent", agent)), place, self._sensors[device].sense, True)
            for device, agent in taps
            for place in self.names.atoms("place", self._sensors[device].places).tolist()
        }

    def snapshot(self) -> Snapshot:
        return super().snapshot() | {"fed": np.array(sorted(self._fed), np.int64).reshape(-1, 2)}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        super().restore(snapshot)
        self._fed = set(map(tuple, snapshot["fed"].tolist()))

    def carried(self, saved: Snapshot, migration: Migration, earlier: Self) -> Snapshot:
        """A sensor may show other places now, so every feed is connected anew."""
        state = self.merged(saved, migration, earlier, merge_reach)
        if not migration.patch:
            return state
        residents = state["residents.cells"] = np.array(state["residents.cells"])
        for automation, (load, cost, _) in self._automations.items():
            own = residents["automation"] == automation
            residents["load"][own], residents["cost"][own] = load, cost
        return state | {"fed": np.zeros((0, 2), np.int64)}

    def validate(self, snapshot: Mapping[str, Any]) -> None:
        super().validate(snapshot)
        fed = stored(snapshot, "fed", np.int64, 2)
        require(fed.shape[1] == 2 and np.isin(fed[:, 0], list(self._sensors)).all(), "feeds")
        require_within(fed[:, 1], 0, self.names.agents_born, "feeds")

    def check(self, saved: Reach) -> None:
        count, residents = self.names.count, saved.residents.values
        sensors = np.flatnonzero(saved.devices.values["is_sensor"]).tolist()
        require(saved.devices.count == count("device"), "devices")
        require(sensors == sorted(self._sensors), "sensors")
        tapped, viewers = saved.graph.subscriptions()
        require(np.isin(tapped, sensors), "taps")
        holders, keys = saved.keys.columns()
        for agents in viewers, holders, saved.controlled.columns()[0], residents["agent"]:
            require_within(agents, 0, self.names.agents_born, "agents")
        for gates in keys, saved.switches.columns()[1], saved.graph.edges.values["gate"]:
            require_within(gates, UNGATED, count("gate"), "gates")
        require_within(residents["automation"], 0, count("automation"), "automations")

    def view(self) -> dict[str, Any]:
        state, taps = self.state, rows_of(self.state.graph.subscriptions())
        return picture(
            state.graph,
            lambda device: self.name("device", device),
            [state.spare_cycles(each) for each in range(min(state.devices.count, MOST_NODES))],
            "spare cycles",
            gate=lambda gate: self.name("gate", gate),
            taps=((device, self.name("agent", who)) for device, who in taps),
            reach=((self.name("agent", who), state.reach_of(who)) for who in self.actors()),
        )
