"""`Lattice`: the Python API. It checks what it is given, and adds up what the parts answer."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.errors import BadInput, unknown
from tickwork.core.interrupts import HeldInterrupt
from tickwork.core.state import Snapshot, digest, require, require_within, stored
from tickwork.core.threads import Threads
from tickwork.lattice.knobs import DEFAULTS, KNOBS, checked
from tickwork.lattice.ledger import ENERGY_ACCOUNTS
from tickwork.lattice.part import Crew, Machines, Part, batches, share_of_this_machine
from tickwork.lattice.storage.catalogue import FIELDS, READABLE, REGISTERS, is_sound, words_of
from tickwork.lattice.storage.chunks import CHUNK_BYTES, Pool
from tickwork.lattice.storage.geometry import CHANNELS, EDGES, TILES
from tickwork.lattice.storage.memory import require_memory
from tickwork.lattice.storage.registers import TALLIES, LedgerTotal, Tally
from tickwork.lattice.torus import Torus, chunks_in

EVENTS = tuple(tally.name.lower() for tally in Tally if tally > Tally.VENT_CHARGE)
_ACCOUNTS = tuple(account.name.lower() for account in LedgerTotal)


class Lattice:
    """A torus of vacuum, to be filled and stepped.

    A cell is `(x, y, z)`. A box is given by two corners, `low` and `high`, which both lie inside it
    and default to the corners of the torus.
    """

    def __init__(
        self,
        sides: int | Sequence[int] = 32,
        seed: int = 1,
        threads: int | Threads | None = None,
        **knobs: int,
    ) -> None:
        self.torus, self.seed, self._knobs = Torus.of(sides), seed, dict(DEFAULTS)
        checked(knobs)
        if not -(2**63) <= seed < 2**63:
            raise BadInput(f"the seed must fit in 64 bits, and {seed} does not")
        pool = threads if isinstance(threads, Threads) else Threads(threads)
        spread = isinstance(pool, Machines) and pool.crew(self.torus, seed)
        self._crew = spread or Crew(Part(self.torus, seed, pool))
        self._share = share_of_this_machine(pool)
        self.tick = 0
        self.injected = 0
        """The energy that has been put in from outside. Nothing else changes the ledger's."""
        self._restored_tallies = np.zeros(TALLIES, np.int64)
        self._everywhere = self.torus.box()
        self._ledger: dict[str, int] | None = None
        self.set_knobs(**knobs)

    def _change(self, method: Any, *arguments: Any) -> None:
        self._ledger = None
        self._crew.ask(method, *arguments)

    def _edit(self, method: Any, *arguments: Any) -> None:
        """Make a change from outside, and enter its energy in the ledger."""
        before = self.ledger()["energy"]
        self._change(method, *arguments)
        self.injected += self.ledger()["energy"] - before

    def step(self, ticks: int = 1) -> None:
        """Ctrl-C stops it between ticks."""
        if ticks < 0:
            raise BadInput(f"cannot run {ticks} ticks")
        with HeldInterrupt() as interrupt:
            for _ in range(ticks):
                self.step_once()
                if interrupt.waiting:
                    return

    def step_once(self) -> None:
        """One tick, for a caller that holds interrupts itself."""
        self._change(Part.step, self.tick + 1)
        self.tick += 1

    @property
    def pool(self) -> Pool:
        """The storage in this process."""
        return self._crew.part.pool

    @property
    def knobs(self) -> dict[str, int]:
        return dict(self._knobs)

    def set_knobs(self, **values: int) -> None:
        if self._knobs != self._knobs | checked(values):
            self._change(Part.set_knobs, self._knobs | checked(values))
            self._knobs |= checked(values)

    def wake(self, low: Any = None, high: Any = None) -> None:
        """Run every node of a box on the next tick, even vacuum. It changes no result."""
        self._change(Part.wake, self._affordable(self.torus.box(low, high)))

    def _affordable(self, box: Any) -> Any:
        require_memory(chunks_in(box) * CHUNK_BYTES * self._share)
        return box

    def add_gas(self, low: Any = None, high: Any = None) -> None:
        """Replace the winding and packets in a box with a random gas."""
        self._edit(Part.fill_with_gas, self._affordable(self.torus.box(low, high)), self.tick)

    def add_winding(self, cells: Any, winding: Any) -> None:
        """Add to the 26 channels of some nodes, the same to all or a row each, up to 65,535."""
        nodes = self.torus.nodes(cells)
        rows = _spread(words_of({"winding": winding})["winding"], len(nodes), CHANNELS)
        distinct, which = np.unique(nodes, axis=0, return_inverse=True)
        summed = np.zeros((len(distinct), CHANNELS), np.int64)
        np.add.at(summed, which.ravel(), rows)
        self._edit(Part.wind, distinct, summed)

    def add_packets(self, cells: Any, channel: int, count: int, nu: int, parity: int = 0) -> None:
        """Merge packets, born now, into one slot of some nodes."""
        _require_row("packet", channel, EDGES)
        born = self.tick & 255
        slot = words_of(dict(packet=count, packet_nu=nu, packet_born=born, packet_par=parity))  # noqa: C408
        nodes = self.torus.nodes(cells)
        self._change(Part.inject, nodes, int(channel), int(slot["packets"]))
        self.injected += len(nodes) * int(count) * int(nu)

    def write(self, cells: Any, channel: int | None = None, **registers: Any) -> None:
        """Set registers of some nodes, each to one value or a value a node.

        A packet, offer, flight or ack slot is written whole: its registers that are not given
        become 0. For `bond_dist`, `channel` is either member of the pair.
        """
        nodes, words = self.torus.nodes(cells), words_of(registers)
        rows: dict[str, int] = {}
        for name in registers:
            field, *_, stored_on = REGISTERS[name]
            if stored_on:
                row = _require_row(name, channel, EDGES if name == "bond_dist" else stored_on)
                rows[field] = stored_on.index(row // 2 if name == "bond_dist" else row)
        spread = {field: _spread(values, len(nodes)) for field, values in words.items()}
        self._edit(Part.write, nodes, rows, spread)

    def nonzero(self, name: str, low: Any = None, high: Any = None) -> tuple[Any, Any]:
        """The cells of a box at which a register is not 0, and its values there."""
        return self._nonzero(name, self.torus.box(low, high))

    def _nonzero(self, name: str, box: Any, keys: Any = None) -> tuple[Any, Any]:
        if name not in READABLE:
            raise BadInput(unknown("register", name, READABLE))
        cells, values = zip(*self._crew.ask(Part.nonzero, name, box, keys), strict=True)
        return np.concatenate(cells), np.concatenate(values).astype(np.int32, copy=False)

    def sample(self, name: str, chunks: int, low: Any = None, high: Any = None) -> tuple[Any, Any]:
        """As `nonzero`, from no more than so many chunks, spread evenly over those in the box."""
        box = self.torus.box(low, high)
        keys = self.torus.touching(self._keys(), box)
        chosen = np.linspace(0, len(keys) - 1, min(chunks, len(keys))).round().astype(np.int64)
        return self._nonzero(name, box, keys[chosen])

    def register(self, name: str, low: Any = None, high: Any = None) -> Any:
        """A register over a box, indexed `[x, y, z]` from `low`, and then by channel if any."""
        box = self.torus.box(low, high)
        shape = (*(box[3:] - box[:3] + 1).tolist(), *READABLE.get(name, ()))
        require_memory(4 * int(np.prod(shape, dtype=object)))
        cells, values = self._nonzero(name, box)
        dense = np.zeros(shape, np.int32)
        dense[tuple((cells - box[:3]).T)] = values
        return dense

    def totals(self, low: Any = None, high: Any = None) -> dict[str, int]:
        """What the nodes of a box hold."""
        return self.totals_in(self.torus.box(low, high))

    def totals_in(self, box: Any) -> dict[str, int]:
        """`totals`, for a box that `torus.box` has checked."""
        sums = np.sum(self._crew.ask(Part.totals, box), axis=0)
        totals = dict(zip(_ACCOUNTS, sums.tolist(), strict=True))
        return {"energy": sum(totals[account] for account in ENERGY_ACCOUNTS), **totals}

    def ledger(self) -> dict[str, int]:
        """The totals of the whole torus and its vents. `energy` and `charge` are conserved."""
        if self._ledger is None:
            totals, tallies = self.totals_in(self._everywhere), self._tallies().tolist()
            vent, vent_charge = tallies[Tally.VENT], tallies[Tally.VENT_CHARGE]
            conserved = {
                "energy": totals["energy"] + vent,
                "charge": totals["charge"] + vent_charge,
            }
            self._ledger = totals | conserved | {"vent": vent, "vent_charge": vent_charge}
        return dict(self._ledger)

    def census(self) -> dict[str, int]:
        """How often each kind of event has happened."""
        return dict(zip(EVENTS, self._tallies()[-len(EVENTS) :].tolist(), strict=True))

    def storage(self) -> dict[str, int]:
        """How many chunks exist, how many are awake, and the bytes that they have taken."""
        sums = np.sum(self._crew.ask(Part.storage), axis=0).tolist()
        return dict(zip(("chunks", "awake", "bytes"), sums, strict=True))

    def _tallies(self) -> Any:
        return self._restored_tallies + np.sum(self._crew.ask(Part.tallies), axis=0)

    def _keys(self) -> Any:
        return np.concatenate(self._crew.ask(Part.keys))

    def _counters(self) -> Snapshot:
        counters = {
            "tick": self.tick,
            "injected": self.injected,
            "knobs": list(self._knobs.values()),
            "tallies": self._tallies(),
        }
        return {name: np.array(values, np.int64) for name, values in counters.items()}

    def digest(self) -> str:
        """A fingerprint of the state, made without copying or gathering it."""
        chunks = sum(self._crew.ask(Part.fingerprint)) % 2**128
        return digest({**self._counters(), "chunks": np.frombuffer(chunks.to_bytes(16), np.uint8)})

    def snapshot(self) -> Snapshot:
        """All the state: the chunks that hold anything, in order of key."""
        keys = self._keys()
        fields = {
            n: self._crew.blank((len(keys), TILES, *f.shape), f.base) for n, f in FIELDS.items()
        }
        for batch in batches(len(keys)):
            shares = self._crew.ask(Part.export, keys[batch])
            for name, values in fields.items():
                np.concatenate([share[name] for share in shares], out=values[batch])
        return {**self._counters(), "keys": keys, **fields}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        """Take on a snapshot of a lattice of the same size. `validate` one from a file first."""
        keys = snapshot["keys"]
        self._change(Part.clear)
        self._change(Part.make_room, keys)
        self.set_knobs(**dict(zip(KNOBS, snapshot["knobs"].tolist(), strict=True)))
        self.tick, self.injected = int(snapshot["tick"]), int(snapshot["injected"])
        self._restored_tallies = np.array(snapshot["tallies"])
        for batch in batches(len(keys)):
            self._change(Part.load, keys[batch], {name: snapshot[name][batch] for name in FIELDS})

    def validate(self, snapshot: Mapping[str, Any]) -> None:
        """Raise `DamagedSave` unless a snapshot is one that this lattice could have made."""
        require_within(stored(snapshot, "tick", np.int64, 0), 0, limits.TICKS + 1, "ticks")
        stored(snapshot, "injected", np.int64, 0)
        require(len(stored(snapshot, "tallies", np.int64, 1)) == TALLIES, "tallies")
        knobs, keys = stored(snapshot, "knobs", np.int64, 1), stored(snapshot, "keys", np.int64, 1)
        require(len(knobs) == len(KNOBS), "knobs")
        for value, (_, low, high) in zip(knobs, KNOBS.values(), strict=True):
            require_within(value, low, high + 1, "knobs")
        require_within(keys, 0, chunks_in(self._everywhere), "chunks")
        require(np.diff(keys) > 0, "chunks")
        for name, field in FIELDS.items():
            words = stored(snapshot, name, field.base, 2 + field.ndim)
            require(words.shape == (len(keys), TILES, *field.shape), "chunks")
            require([is_sound(name, words[batch]) for batch in batches(len(keys))], "registers")


class ReadOnlyLattice(Lattice):
    """A live view of a world's lattice. A change that is not logged could not be replayed."""

    def __init__(self, lattice: Lattice) -> None:
        self.__dict__ = lattice.__dict__

    def _change(self, method: Any, *arguments: Any) -> None:
        raise BadInput(
            "a world's lattice changes only through world.step and world.command, so that saves "
            "and rewinds agree with it; to change one freely, make a tw.Lattice"
        )


def _require_row(name: str, channel: Any, rows: range) -> int:
    if not isinstance(channel, int | np.integer) or channel not in rows:
        raise BadInput(f"{name} needs a channel from {rows[0]} to {rows[-1]}, not {channel}")
    return int(channel)


def _spread(values: Any, *shape: int) -> Any:
    try:
        return np.broadcast_to(values, shape)
    except ValueError:
        raise BadInput(f"values of shape {np.shape(values)} do not fit {shape}") from None
