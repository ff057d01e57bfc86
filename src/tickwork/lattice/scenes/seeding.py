"""Kernels that put things on the lattice between ticks. Their chunks have been summoned."""

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.lattice.phases.quanta import merge
from tickwork.lattice.phases.random import draw, r0, r1, r2, r3
from tickwork.lattice.storage.chunks import Pool, held_at, sent_at
from tickwork.lattice.storage.geometry import CHANNELS, NODES, TILES, edges
from tickwork.lattice.storage.lanes import LANES, mask_of, minimum, where
from tickwork.lattice.storage.registers import FULL, MOST_PACKETS, Tally, slot_of
from tickwork.lattice.storage.tiles import lanes_of
from tickwork.lattice.storage.workspace import Workspace, count_up, inside, seeds_for

_CHOICE = CHANNELS
"""The stream that decides whether a node of the gas is matter."""


@kernel
def fill_with_gas(
    bench: Workspace, pool: Pool, slots: Array[np.int64], box: Array[np.int64]
) -> None:
    """Replace the winding and packets in a box: a quarter is matter, and all of it is lit."""
    nodes = lanes_of(bench.nodes[0])
    for at in range(len(slots) * TILES):
        slot, tile = slots[at // TILES], at % TILES
        held, sent = lanes_of(held_at(pool, slot, tile)), lanes_of(sent_at(pool, slot, tile))
        chosen = inside(bench, pool.chunks[slot], tile, box)
        seeds = seeds_for(bench, pool, pool.chunks[slot], tile)
        for stream in range(_CHOICE + 1):
            draw(nodes, seeds, stream)
        for channel in range(CHANNELS):
            winding = where(r0(nodes, _CHOICE) & 3 == 0, 32 + r0(nodes, channel) % 160, 0)
            held.winding[channel] = where(chosen, winding, held.winding[channel])
        for channel in edges():
            count, nu = r1(nodes, channel) % 32, 12 * (1 + r2(nodes, channel) % 11)
            parity = r3(nodes, channel) % 3 - 1
            packets = where(count > 0, slot_of(count, nu, bench.tick, parity), 0)
            sent.packets[channel] = where(chosen, packets, sent.packets[channel])


@kernel
def inject(
    bench: Workspace, pool: Pool, places: Array[np.int64], channel: int, packets: int
) -> None:
    """Merge packets into a slot of some nodes, each given as `slot * NODES + node`."""
    nodes = lanes_of(bench.nodes[0])
    for at in range(len(places)):
        place = places[at]
        slot, tile = place // NODES, place % NODES // LANES
        held, sent = lanes_of(held_at(pool, slot, tile)), lanes_of(sent_at(pool, slot, tile))
        newcomers = where(mask_of(1 << place % LANES), packets, 0)
        nodes.heat = held.heat
        sent.packets[channel] = merge(nodes, sent.packets[channel], newcomers, MOST_PACKETS)
        held.heat = minimum(nodes.heat, FULL)
        nodes.tally[Tally.VENT] += nodes.heat - held.heat
        count_up(bench)
