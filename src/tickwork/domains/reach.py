"""Signals: devices on cables, the segments that gates shut, sensors, and resident automations."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.vector import Vector
from tickwork.core.rows import I4, I8, Flag, Row
from tickwork.core.state import Tables, require, require_within
from tickwork.domains.access import Access, Refused
from tickwork.domains.batches import NOBODY, enrol, known, one, runs, table
from tickwork.domains.relation import Relation
from tickwork.flow import FlowGraph
from tickwork.flow.columns import column, whole


class Device(Row):
    cycles: I4
    """How many it has to give, each tick."""
    owner: I4
    is_sensor: Flag


class Resident(Row):
    """An automation on a device. It spends `load` cycles a tick, and a run takes `cost` of them."""

    spent: I8
    agent: I4
    automation: I4
    device: I4
    load: I4
    cost: I4


def _agent(agent: Any) -> int:
    return whole(agent, "an agent")


class Reach(Tables):
    """Agents, gate keys and automations are any numbers that the caller likes.

    An agent reaches whatever cables lead to from the devices that it controls. A gated cable is
    open to it if it holds the key, or controls a switch that opens that gate.
    """

    graph: FlowGraph
    devices: Vector[Device]
    residents: Vector[Resident]
    controlled: Relation
    keys: Relation
    switches: Relation
    cycles_spent: int

    def __init__(self) -> None:
        super().__init__()
        self._reached: dict[int, Any] = {}
        self._loads = Counter[int]()
        """By device, the cycles that its residents take."""

    def add_devices(self, count: int, cycles: Any = 0) -> range:
        rows = table(Device, cycles=column(cycles, "cycles", high=limits.RATE + 1), owner=NOBODY)
        devices = enrol(self.devices, count, rows)
        self.graph.ensure_nodes(self.devices.count)
        return devices

    def make_sensor(self, device: int, owner: int | None = None) -> None:
        row = self._row(device)
        if owner is not None:
            self.graph.subscribe(device, _agent(owner))
            row["owner"] = owner
        row["is_sensor"] = True

    def make_switch(self, device: int, gate: int) -> None:
        """Whoever controls the device passes this gate."""
        self.switches.add(self._device(device), whole(gate, "a gate key"))
        self._reached.clear()

    def cable(self, a: Any, b: Any, gate: Any = None) -> None:
        """Join two devices, or two columns of them."""
        a, b = (known(end, "device", self.devices.count) for end in (a, b))
        self.graph.link_all(a, b, gate=gate)
        self._reached.clear()

    def cut(self, a: int, b: int) -> None:
        self.graph.unlink(self._device(a), self._device(b))
        self._reached.clear()

    def control(self, agent: int, device: int) -> None:
        """Give an agent a root, whether or not it could reach it."""
        self.controlled.add(_agent(agent), self._device(device))
        self._reached.pop(agent, None)

    def evict(self, agent: int, device: int) -> None:
        self.controlled.discard(_agent(agent), self._device(device))
        self._reached.pop(agent, None)

    def grant(self, agent: int, gate: int) -> None:
        """The social way past a gate."""
        self.keys.add(_agent(agent), whole(gate, "a gate key"))
        self._reached.pop(agent, None)

    def revoke(self, agent: int, gate: int) -> None:
        self.keys.discard(_agent(agent), whole(gate, "a gate key"))
        self._reached.pop(agent, None)

    def access(self, agent: int) -> Access:
        roots = self.controlled[_agent(agent)]
        return Access(roots, set(self.keys[agent]).union(*(self.switches[root] for root in roots)))

    def reach_of(self, agent: int) -> Any:
        """The devices that an agent may act on, ascending."""
        if agent not in self._reached:
            self._reached[agent] = self.access(agent).reach(self.graph)
            self._reached[agent].flags.writeable = False
        return self._reached[agent]

    def reaches(self, agent: int, device: int) -> bool:
        reached = self.reach_of(agent)
        rank = reached.searchsorted(device)
        return bool(rank < len(reached) and reached[rank] == device)

    def require_reach(self, agent: int, device: int) -> None:
        if not self.reaches(agent, self._device(device)):
            self.access(agent).require(self.graph, device, "device")

    def compromise(self, agent: int, device: int) -> None:
        self.require_reach(agent, device)
        self.control(agent, device)

    def require_sensor(self, agent: int, device: int) -> None:
        if not self._row(device)["is_sensor"]:
            raise Refused("{device} is not a sensor", device=device)
        self.require_reach(agent, device)

    def tap(self, agent: int, sensor: int) -> None:
        """Share a sensor's feed. Its owner keeps it."""
        self.require_sensor(agent, sensor)
        self.graph.subscribe(sensor, agent)

    def untap(self, agent: int, sensor: int) -> None:
        """Giving up one's own feed needs no reach."""
        self.graph.unsubscribe(self._device(sensor), _agent(agent))

    def take(self, agent: int, sensor: int) -> None:
        """Become a sensor's owner. The old one loses the feed."""
        self.require_sensor(agent, sensor)
        if (owner := self._row(sensor)["owner"]) != NOBODY:
            self.graph.unsubscribe(sensor, owner)
        self.make_sensor(sensor, agent)

    def viewers(self, sensor: int) -> list[int]:
        """Who gets a sensor's feed."""
        return self.graph.subscribers(self._device(sensor))

    def senses(self, agent: int) -> list[int]:
        return self.graph.subscriptions_of(agent)

    def spare_cycles(self, device: int) -> int:
        return int(self._row(device)["cycles"]) - self._loads[device]

    def require_room(self, agent: int, device: int, load: int) -> None:
        self.require_reach(agent, device)
        if (spare := self.spare_cycles(device)) < load:
            raise Refused(f"{{device}} has {spare} spare cycles, not {load}", device=device)

    def install(self, agent: int, automation: int, device: int, load: int, cost: int = 0) -> None:
        """Start an automation. Without a `cost` of at least its load, it runs every tick."""
        load = whole(load, "a load", 1, limits.RATE + 1)
        resident = 0, agent, whole(automation, "an automation"), device, load
        cost = max(whole(cost, "a cost"), load)
        self.require_room(agent, device, load)
        self.residents.extend([(*resident, cost)])
        self._loads[device] += load

    def uninstall(self, agent: int, automation: int, device: int) -> None:
        """Remove every copy of an automation from a device, whoever put it there."""
        self.require_reach(agent, device)
        residents = self.residents.values
        leaving = (residents["automation"] == automation) & (residents["device"] == device)
        self._loads[device] -= int(residents["load"][leaving].sum())
        kept, self.residents.count = residents[~leaving], 0
        self.residents.extend(kept)

    def step(self) -> Any:
        """Spend one tick's cycles, and return the residents that finished a run.

        An automation pauses while its agent cannot reach its device.
        """
        residents = np.asarray(self.residents.values)
        running = np.zeros(len(residents), bool)
        order, agents = runs(residents["agent"])
        for agent, start, stop in agents:
            own = order[start:stop]
            running[own] = np.isin(residents["device"][own], self.reach_of(agent))
        spending = residents["load"] * running
        residents["spent"] += spending
        self.cycles_spent = min(self.cycles_spent + spending.sum(), limits.AMOUNT)
        return residents[residents["spent"] % residents["cost"] < spending]

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        super().restore(snapshot)
        self._reached.clear()
        count, residents = self.devices.count, self.residents.values
        require(self.graph.node_count == count, "devices")
        require_within(self.cycles_spent, 0, 2**62, "cycles")
        for devices in residents["device"], self.controlled.columns()[1]:
            require_within(devices, 0, count, "devices")
        require_within(self.switches.columns()[0], 0, count, "switches")
        require((residents["cost"] > 0) & (residents["agent"] >= 0), "automations")
        self._loads.clear()
        for device, load in residents[["device", "load"]].tolist():
            self._loads[device] += load

    def _device(self, device: int) -> int:
        return one(device, "device", self.devices.count)

    def _row(self, device: int) -> Any:
        return self.devices.cells[self._device(device)]
