"""The registers by name, as NumPy reads, writes and checks them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from tickwork.core.errors import BadInput, unknown
from tickwork.lattice.storage.geometry import CHANNELS, EDGE_PAIRS, EDGES, PAIRS, TILES
from tickwork.lattice.storage.registers import (
    ACK_HOPS,
    BORN,
    FLIGHT_CHARGE,
    FULL,
    HOPS,
    MOST_CHARGE,
    MOST_HOPS,
    MOST_OFFER_NU,
    MOST_OFFERS,
    MOST_PACKETS,
    NU,
    PARITY,
    Held,
    Sent,
)

SENT_FIELDS = ("packets", "flights", "acks")
FIELDS: dict[str, Any] = {name: Held.dtype[name] for name in Held.dtype.names or ()}
"""The fields of tiles that are state, each with its shape in one tile."""
FIELDS |= {name: Sent.dtype[name] for name in SENT_FIELDS}


class RegisterSpec(NamedTuple):
    field: str
    low: int
    high: int
    shift: int = 0
    rows: range = range(0)
    """The channels or pairs that store it, if a node has more than one."""

    def within(self, words: Any) -> Any:
        """Its values, from the words of its field."""
        bits = self.high.bit_length() + (self.low < 0)
        top = words.astype(np.int32) << (32 - bits - self.shift)
        return top >> (32 - bits) if self.low < 0 else (top >> (32 - bits)) & ((1 << bits) - 1)


REGISTERS = {
    "winding": RegisterSpec("winding", 0, FULL, rows=range(CHANNELS)),
    "packet": RegisterSpec("packets", 0, MOST_PACKETS, 0, EDGES),
    "packet_nu": RegisterSpec("packets", 0, 255, NU, EDGES),
    "packet_born": RegisterSpec("packets", 0, 255, BORN, EDGES),
    "packet_par": RegisterSpec("packets", -1, 1, PARITY, EDGES),
    "incip": RegisterSpec("offers", 0, MOST_OFFERS, 0, EDGES),
    "incip_nu": RegisterSpec("offers", 0, MOST_OFFER_NU, NU, EDGES),
    "incip_stim": RegisterSpec("offers", 0, 1, NU + 7, EDGES),
    "incip_born": RegisterSpec("offers", 0, 255, BORN, EDGES),
    "incip_hops": RegisterSpec("offers", 0, MOST_HOPS, HOPS, EDGES),
    "incip_par": RegisterSpec("offers", -1, 1, PARITY, EDGES),
    "mass_flight": RegisterSpec("flights", 0, FULL, 0, EDGES),
    "charge_flight": RegisterSpec("flights", -MOST_CHARGE, MOST_CHARGE, FLIGHT_CHARGE, EDGES),
    "ack_left": RegisterSpec("acks", 0, MOST_HOPS, 0, EDGES),
    "ack_hops": RegisterSpec("acks", 0, MOST_HOPS, ACK_HOPS, EDGES),
    "mass": RegisterSpec("mass", 0, FULL),
    "heat": RegisterSpec("heat", 0, FULL),
    "charge": RegisterSpec("charge", -MOST_CHARGE, MOST_CHARGE),
    "phase": RegisterSpec("phase", 0, 255),
    "bond_dist": RegisterSpec("bond_dist", 0, MOST_HOPS, rows=EDGE_PAIRS),
}
_NEEDED = {
    "packets": ("packet", "packet_nu"),
    "offers": ("incip", "incip_nu", "incip_hops"),
    "acks": ("ack_left", "ack_hops"),
}
"""The registers that cannot be 0 in a slot that is not empty."""

READABLE: dict[str, tuple[int, ...]] = {
    **{name: (CHANNELS,) if register.rows else () for name, register in REGISTERS.items()},
    "bond_dist": (8,),
    "dd": (PAIRS,),
    "energy": (),
}
"""The shape of each node's value, for the registers and what is derived from them."""


def values_of(name: str, fields: Mapping[str, Any]) -> Any:
    """One of `READABLE` by chunk and node, from fields by chunk and tile."""
    if name == "dd":
        winding = values_of("winding", fields)
        return winding[..., ::2] - winding[..., 1::2]
    if name == "energy":
        return _energy(fields)
    register = REGISTERS[name]
    values = register.within(fields[register.field])
    if register.rows:
        stored, first = values.swapaxes(2, 3), 0 if name == "bond_dist" else register.rows.start
        values = np.zeros((*stored.shape[:3], *READABLE[name]), np.int32)
        values[..., first : first + len(register.rows)] = stored
    return values.reshape(len(values), TILES * values.shape[2], *READABLE[name])


def _energy(fields: Mapping[str, Any]) -> Any:
    def of(name: str) -> Any:
        return REGISTERS[name].within(fields[REGISTERS[name].field])

    quanta = of("packet") * of("packet_nu") + of("incip") * of("incip_nu") + of("mass_flight")
    energy = quanta.sum(2) + of("winding").sum(2) + of("mass") + of("heat")
    return energy.reshape(len(energy), TILES * energy.shape[2])


def words_of(values: Mapping[str, Any]) -> dict[str, Any]:
    """Registers packed into their fields. What shares a field and is not given is 0."""
    words: dict[str, Any] = {}
    for name, given in values.items():
        if name not in REGISTERS:
            raise BadInput(unknown("register", name, REGISTERS))
        field, low, high, shift, _ = REGISTERS[name]
        value = np.asarray(given)
        if value.dtype.kind not in "iu" or np.any((value < low) | (value > high)):
            raise BadInput(f"{name} must be a whole number from {low:,} to {high:,}")
        words[field] = words.get(field, 0) | value.astype(np.int32) << shift
    for field, needed in _NEEDED.items():
        if field in words and not is_sound(field, words[field]):
            raise BadInput(f"a slot is either all 0, or has {' and '.join(needed)} above 0")
    return words


def is_sound(field: str, words: Any) -> bool:
    """Whether the words of a field hold only what a tick could have left there."""
    rebuilt = np.zeros(words.shape, np.int32)
    for name, register in REGISTERS.items():
        if register.field == field:
            values = register.within(words)
            missing = (values == 0) & (words != 0) if name in _NEEDED.get(field, ()) else False
            if np.any((values < register.low) | (values > register.high) | missing):
                return False
            rebuilt |= values << register.shift
    return bool(np.all(rebuilt == words))
