"""Machine work in a world."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np

from tickwork.core import limits
from tickwork.core.errors import LimitExceeded
from tickwork.core.forms import flag, number, pairs
from tickwork.core.migration.migration import Migration
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.state import Snapshot, require
from tickwork.domains.access import Refused
from tickwork.domains.machine_work import WIRED, Token, WorkGrid
from tickwork.domains.substrates.domain import Domain
from tickwork.domains.substrates.merging import merge_work
from tickwork.domains.substrates.picture import MOST_NODES, picture
from tickwork.domains.substrates.verbs import each_row


class WorkSubstrate(Domain[WorkGrid]):
    predicates: ClassVar = {
        "serves": "machine token",
        "backlogged": "machine token",
        "stranded": "machine token",
        "exposed": "machine",
        "exposure-at": "place",
    }

    def declare(self) -> None:
        super().declare()
        self.state = WorkGrid()
        for token in Token:
            self.stage.vocabulary.add_word(token.name.lower(), "token")
        self.names.declare("machine", "machine")
        self.read_only("floor", self._read_floor)
        state = self.state
        self.verb("make-tokens", "machine token amount", each_row(state.emit), self._overflows, [1])
        self.verb("set-service", "machine token rate", each_row(state.set_service))
        self.verb("set-output", "machine token rate", each_row(state.set_output))
        self.verb("wire", "machine machine", state.wire)
        self.verb("sever", "machine machine", each_row(state.sever))
        self.measure("tokens-made", "token", lambda *token: _total(state.made, *token))
        self.measure("tokens-consumed", "token", lambda *token: _total(state.consumed, *token))
        self.measure("tokens-queued", "token machine", self._queued)

    def _queued(self, token: int | None = None, machine: int | None = None) -> int:
        if token is None or machine is None:
            return _total(self.state.made - self.state.consumed, token)
        return int(self.state.depths(token)[machine])

    def _overflows(self, machines: Any, tokens: Any, counts: Any) -> dict[int, Refused]:
        refusals, accepted = {}, 0
        for row, count in enumerate(counts.tolist()):
            try:
                self.state.require_room(accepted + count)
                accepted += count
            except LimitExceeded as error:
                refusals[row] = Refused(str(error))
        return refusals

    def _read_floor(self, form: Form) -> None:
        (width, height), options = form.parts(2, "fade")
        across = width.integer(1, limits.FLOOR_CELLS)
        down = height.integer(1, limits.FLOOR_CELLS // across)
        self.state = WorkGrid(across, down, number(options, "fade", 0, 0, limits.RATE))

    def build(self) -> None:
        count = self.names.count("machine")
        self._backlog_at, self._exposed_at = np.ones((2, count), np.int64)
        self._places: dict[int, int] = {}
        self.state.add_machines(count)
        self.read_each("machine", self._read_machine)
        self.read_each("wire", self._read_wire)

    def _read_machine(self, form: Form) -> None:
        allowed = "position", "makes", "serves", "heat", "backlog-at", "exposed-at", "at"
        (name,), options = form.parts(1, *allowed)
        machine = self.read(name, "machine")
        row = self.state.machines.cells[machine]
        if "position" in options:
            row["x"], row["y"] = self._read_position(options["position"])
        row["heat"] = number(options, "heat", 0, 0, limits.RATE)
        for field in sorted({"makes", "serves"} & options.keys()):
            for token, rate in pairs(options[field]):
                row[field][self.read(token, "token")] = rate.integer(0, limits.RATE)
        self._backlog_at[machine] = number(options, "backlog-at", 1, 1, limits.AMOUNT)
        self._exposed_at[machine] = number(options, "exposed-at", 1, 1, limits.AMOUNT)
        if "at" in options:
            self._places[machine] = self.read(options["at"], "place")

    def _read_position(self, node: Node) -> tuple[int, int]:
        if len(node.form().items) != 2:
            raise node.expected("(x y)")
        (x, y), (height, width) = node.form(), self.state.floor.shape
        if x.integer() >= width or y.integer() >= height:
            raise node.mistake(f"this lies outside the (floor {width} {height})")
        return x.integer(), y.integer()

    def _read_wire(self, form: Form) -> None:
        ends, options = form.parts(2, "when")
        a, b = (self.read(end, "machine") for end in ends)
        if flag(options, "when", True):
            self.state.wire(a, b)

    def prepare(self) -> None:
        super().prepare()
        WorkGrid.prepare()

    def advance(self) -> bool:
        was_busy = self._queued() > 0
        self.state.step()
        return was_busy or self._queued() > 0

    def facts(self) -> Iterator[Any]:
        state, literals = self.state, self.names.literals
        yield literals("serves", *np.nonzero(state.machines.values["serves"]))
        for token in range(WIRED):
            yield literals(
                "backlogged", np.flatnonzero(state.depths(token) >= self._backlog_at), token
            )
            yield literals("stranded", np.flatnonzero(state.stranded(token)), token)
        exposed = np.flatnonzero(state.depths(Token.EXPOSURE) >= self._exposed_at).tolist()
        yield literals("exposed", exposed)
        yield literals("exposure-at", [self._places[m] for m in exposed if m in self._places])

    def carried(self, saved: Snapshot, migration: Migration, earlier: Self) -> Snapshot:
        return self.merged(saved, migration, earlier, merge_work)

    def check(self, saved: WorkGrid) -> None:
        require(saved.machines.count == self.names.count("machine"), "machines")

    def view(self) -> dict[str, Any]:
        state, rows = self.state, self.state.machines.values[:MOST_NODES]
        drawn = picture(
            state.graph,
            lambda machine: self.name("machine", machine),
            rows["queued"].sum(axis=1).tolist(),
            "queued",
            transit=self._moving(),
        )
        exposures = state.depths(Token.EXPOSURE)[:MOST_NODES].tolist()
        for node, row, exposure in zip(drawn["nodes"], rows, exposures, strict=True):
            node |= {"x": int(row["x"]), "y": int(row["y"]), "exposure": exposure}
        return drawn

    def _moving(self) -> Iterator[tuple[int, int, str, int]]:
        for token in range(WIRED):
            depths, hops = self.state.depths(token)[:MOST_NODES], self.state.next_hops(token)
            for machine in np.flatnonzero(depths).tolist():
                if hops[machine] != machine:
                    label = f"{depths[machine]} {self.name('token', token)}"
                    yield machine, int(hops[machine]), label, self.stage.tick + 1


def _total(counts: Any, token: int | None = None) -> int:
    return int(counts.sum() if token is None else counts[token])
