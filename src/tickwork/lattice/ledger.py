"""The ledger: totals of the registers, always summed from the registers themselves."""

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.lattice.phases.derived import dd
from tickwork.lattice.storage.chunks import Chunk, Pool, held_at, sent_at
from tickwork.lattice.storage.geometry import CHANNELS, SIDE, TILES, edge_pairs, edges
from tickwork.lattice.storage.lanes import Mask, magnitude, total, where
from tickwork.lattice.storage.registers import (
    ACCOUNTS,
    FLIGHT_CHARGE,
    FULL,
    Held,
    LedgerTotal,
    Sent,
    count_of,
    nu_of,
    offer_nu_of,
    parity_of,
)
from tickwork.lattice.storage.tiles import lanes_of
from tickwork.lattice.storage.workspace import Workspace, inside

ENERGY_ACCOUNTS = ("winding", "radiation", "offered", "mass", "mass_flight", "heat")
QUANTITIES = ("energy", *(account.name.lower() for account in LedgerTotal))
"""What can be totalled over a region."""


@kernel
def _add_tile(sums: Array[np.int64], held: Held, sent: Sent, counted: Mask) -> None:
    winding = radiation = offered = flying = packets = parity = imbalance = 0
    charge = held.charge
    for channel in range(CHANNELS):
        winding += held.winding[channel]
    for pair in edge_pairs():
        imbalance += magnitude(dd(held, pair))
    for channel in edges():
        slot, offers, flight = sent.packets[channel], held.offers[channel], sent.flights[channel]
        radiation += count_of(slot) * nu_of(slot)
        packets += count_of(slot)
        parity += count_of(slot) * parity_of(slot)
        offered += count_of(offers) * offer_nu_of(offers)
        flying += flight & FULL
        charge += flight >> FLIGHT_CHARGE
    sums[LedgerTotal.WINDING] += total(where(counted, winding, 0))
    sums[LedgerTotal.RADIATION] += total(where(counted, radiation, 0))
    sums[LedgerTotal.OFFERED] += total(where(counted, offered, 0))
    sums[LedgerTotal.MASS] += total(where(counted, held.mass, 0))
    sums[LedgerTotal.MASS_FLIGHT] += total(where(counted, flying, 0))
    sums[LedgerTotal.HEAT] += total(where(counted, held.heat, 0))
    sums[LedgerTotal.CHARGE] += total(where(counted, charge, 0))
    sums[LedgerTotal.PACKETS] += total(where(counted, packets, 0))
    sums[LedgerTotal.PARITY] += total(where(counted, parity, 0))
    sums[LedgerTotal.DD] += total(where(counted, imbalance, 0))


@kernel
def _add_chunk(
    sums: Array[np.int64], bench: Workspace, pool: Pool, slot: int, box: Array[np.int64]
) -> None:
    chunk = pool.chunks[slot]
    for tile in range(TILES):
        if chunk.edited or chunk.filled >> tile & 1:
            held, sent = lanes_of(held_at(pool, slot, tile)), lanes_of(sent_at(pool, slot, tile))
            _add_tile(sums, held, sent, inside(bench, chunk, tile, box))


@kernel(inline=True)
def _overlap(low: int, high: int, chunk: int) -> int:
    return max(0, min(high + 1, (chunk + 1) * SIDE) - max(low, chunk * SIDE))


@kernel(inline=True)
def cells_inside(chunk: Chunk, box: Array[np.int64]) -> int:
    area = _overlap(box[0], box[3], chunk.x) * _overlap(box[1], box[4], chunk.y)
    return area * _overlap(box[2], box[5], chunk.z)


@kernel
def audit(bench: Workspace, pool: Pool, box: Array[np.int64], sums: Array[np.int64]) -> None:
    """Add up each account over a box. A chunk that has slept since its last audit is not read."""
    for slot in range(pool.used):
        chunk = pool.chunks[slot]
        cells = cells_inside(chunk, box) if chunk.owned else 0
        if 0 < cells < SIDE**3:
            _add_chunk(sums, bench, pool, slot, box)
        elif cells:
            known = chunk.sums
            if not chunk.audited:
                for account in range(ACCOUNTS):
                    known[account] = 0
                _add_chunk(known, bench, pool, slot, box)
                chunk.audited = True
            for account in range(ACCOUNTS):
                sums[account] += known[account]
