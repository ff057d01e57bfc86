"""What a node stores, and how the small registers of a slot share a word.

What only the node itself reads is `Held`, and is stored once. What its neighbours read is `Sent`,
and is stored twice: a tick reads one copy and writes the other.
"""

from typing import Annotated

import numpy as np

from tickwork.core.kernel import Code, kernel
from tickwork.lattice.storage.geometry import CHANNELS, EDGE_PAIRS, EDGES
from tickwork.lattice.storage.lanes import Lanes, where
from tickwork.lattice.storage.tiles import Bank, Tile

FULL = 65535
"""The most winding, mass, mass in flight or heat that a register holds."""
MOST_CHARGE = 127
MOST_PACKETS = 255
MOST_OFFERS = 4
MOST_OFFER_NU = 127
MOST_HOPS = 40

NU, BORN, HOPS, PARITY = 8, 16, 24, 30
"""Where each part of a packet or offer slot starts. The count is lowest; an empty slot is 0."""
STIM = 128 << NU
"""The top bit of an offer's nu."""
ACK_HOPS = 8
"""An ack holds the hops that it has left, and above them its whole length."""
FLIGHT_CHARGE = 16
"""A flight holds its mass, and above it its charge."""
PUSHES, COMMITTED, SATURATED, PHASE = -6, 9, 15, 24
"""An advert has bit `PUSHES + channel`, `COMMITTED + pair` and `SATURATED + pair` for edges."""
SATURATION_BITS = SATURATED + EDGE_PAIRS.start


class Tally(Code):
    """What is counted as it happens: the two sinks, and then the census of events."""

    VENT = 0
    VENT_CHARGE = 1
    RADIATE = 2
    PAVE = 3
    FUSE = 4
    DECAY = 5
    OFFER = 6
    DEFLECT = 7
    CONFIRM = 8
    STIMULATE = 9
    CHAIN = 10
    EXPIRE = 11
    EMIT = 12
    CONDENSE = 13
    BREAK = 14


class LedgerTotal(Code):
    """What the ledger sums over nodes."""

    WINDING = 0
    RADIATION = 1
    OFFERED = 2
    MASS = 3
    MASS_FLIGHT = 4
    HEAT = 5
    CHARGE = 6
    PACKETS = 7
    PARITY = 8
    DD = 9


TALLIES, ACCOUNTS = len(Tally), len(LedgerTotal)


class Held(Tile):
    offers: Annotated[Bank, np.int32, EDGES]
    winding: Annotated[Bank, np.uint16, range(CHANNELS)]
    mass: Annotated[Lanes, np.uint16]
    heat: Annotated[Lanes, np.uint16]
    bond_dist: Annotated[Bank, np.uint8, EDGE_PAIRS]
    charge: Annotated[Lanes, np.int8]
    phase: Annotated[Lanes, np.uint8]


class Sent(Tile):
    packets: Annotated[Bank, np.int32, EDGES]
    flights: Annotated[Bank, np.int32, EDGES]
    acks: Annotated[Bank, np.uint16, EDGES]
    outflow: Annotated[Bank, np.uint16, EDGE_PAIRS]
    """The winding that the node would conduct. Like the advert, it follows from `Held`."""
    advert: Annotated[Lanes, np.int32]
    """All else that a neighbour needs to know."""


class Saturation(Tile):
    """A bit for each saturated edge pair. The fracture looks far, so this is stored by itself."""

    pairs: Annotated[Lanes, np.uint8]


class Nodes(Tile):
    """The tile that a thread is working on. Nothing here overflows within a tick."""

    winding: Annotated[Bank, np.int32, range(CHANNELS)]
    offers: Annotated[Bank, np.int32, EDGES]
    packets: Annotated[Bank, np.int32, EDGES]
    acks: Annotated[Bank, np.int32, EDGES]
    mass_flight: Annotated[Bank, np.int32, EDGES]
    charge_flight: Annotated[Bank, np.int32, EDGES]
    bond_dist: Annotated[Bank, np.int32, EDGE_PAIRS]
    mass: Annotated[Lanes, np.int32]
    heat: Annotated[Lanes, np.int32]
    charge: Annotated[Lanes, np.int32]
    phase: Annotated[Lanes, np.int32]

    flight_behind: Annotated[Bank, np.int32, EDGES]
    outflow_behind: Annotated[Bank, np.int32, EDGES]
    advert_behind: Annotated[Bank, np.int32, EDGES]

    draw_low: Annotated[Bank, np.int32, range(CHANNELS + 1)]
    draw_high: Annotated[Bank, np.int32, range(CHANNELS + 1)]
    deflected: Annotated[Bank, np.int32, EDGES]
    spot: Annotated[Lanes, np.int32]
    """Which node of its chunk each lane is."""
    torn_mass: Annotated[Lanes, np.int32]
    confirms: Annotated[Lanes, np.int32]
    tally: Annotated[Bank, np.int32, range(TALLIES)]


@kernel(inline=True)
def slot_of(count: Lanes, nu: Lanes, born: Lanes, parity: Lanes) -> Lanes:
    return count | nu << NU | (born & 255) << BORN | parity << PARITY


@kernel(inline=True)
def count_of(slot: Lanes) -> Lanes:
    return slot & 255


@kernel(inline=True)
def nu_of(slot: Lanes) -> Lanes:
    return (slot >> NU) & 255


@kernel(inline=True)
def offer_nu_of(slot: Lanes) -> Lanes:
    return (slot >> NU) & MOST_OFFER_NU


@kernel(inline=True)
def age_of(slot: Lanes, tick: int) -> Lanes:
    return (tick - (slot >> BORN)) & 255


@kernel(inline=True)
def hops_of(slot: Lanes) -> Lanes:
    return (slot >> HOPS) & 63


@kernel(inline=True)
def parity_of(slot: Lanes) -> Lanes:
    return slot >> PARITY


@kernel(inline=True)
def fewer(slot: Lanes, lost: Lanes) -> Lanes:
    """A slot without some of its quanta."""
    return where(count_of(slot) > lost, slot - lost, 0)


@kernel(inline=True)
def has(advert: Lanes, bit: int) -> Lanes:
    return advert & (1 << bit) != 0
