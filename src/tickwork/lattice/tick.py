"""One tick of the lattice. Each tile goes through all seven phases while it is in the cache."""

from tickwork.core.kernel import kernel
from tickwork.lattice.phases.arm import arm
from tickwork.lattice.phases.conduction import conduct
from tickwork.lattice.phases.confirm import settle_offers
from tickwork.lattice.phases.derived import density, is_matter, level
from tickwork.lattice.phases.emission import emit
from tickwork.lattice.phases.events import (
    drain,
    drift_charge,
    land_flights,
    narrow_flights,
    narrow_matter,
    relax_phase,
)
from tickwork.lattice.phases.fracture import fracture
from tickwork.lattice.phases.transport import decay, fuse, pull, ride_rails, take_acks
from tickwork.lattice.storage.activity import announce, forget
from tickwork.lattice.storage.chunks import CALLED_CHANNELS, Pool, held_at, next_copy, sent_at
from tickwork.lattice.storage.geometry import (
    ALL_EDGES,
    ALL_TILES,
    CHANNELS,
    ITSELF,
    SIDE,
    TILES,
    edge_pairs,
    neighbour_at,
)
from tickwork.lattice.storage.lanes import mask_of, where
from tickwork.lattice.storage.registers import FLIGHT_CHARGE, Held, Nodes, Sent
from tickwork.lattice.storage.tiles import lanes_of, members, prefetch_tile
from tickwork.lattice.storage.workspace import Workspace, count_up, seeds_for

_CHUNKS_BETWEEN_COUNTS = 64
"""So few that a lane's tallies fit 32 bits."""


@kernel(inline=True)
def _run_phases(
    bench: Workspace, pool: Pool, slot: int, tile: int, channels: int, heavy: bool
) -> None:
    """Nothing makes winding or mass in vacuum, so a light tile skips every rule that needs them."""
    nodes, knobs, tick, chunk = lanes_of(bench.nodes[0]), bench.knobs, bench.tick, pool.chunks[slot]
    before, sent = lanes_of(held_at(pool, slot, tile)), lanes_of(sent_at(pool, slot, tile))
    seeds, nobody = seeds_for(bench, pool, chunk, tile), mask_of(0)

    pull(nodes, pool, chunk, tile, channels)
    if heavy:
        nodes.spot = lanes_of(bench.spots[tile]).node
        fracture(nodes, pool, slot, sent.advert)
        conduct(nodes, before, sent, knobs, tick)
    take_acks(nodes, knobs, channels, is_matter(nodes, knobs) if heavy else nobody)
    off_rail = ride_rails(nodes, knobs) if heavy and knobs.rail_gate else ~nobody
    matter = is_matter(nodes, knobs) if heavy else nobody
    fuse(nodes, knobs, channels, off_rail & ~matter)
    decay(nodes, channels, seeds, density(nodes, knobs) if heavy else 0, off_rail)

    arm(nodes, knobs, tick, channels, where(off_rail, level(nodes, knobs) if heavy else 1, 0))
    settle_offers(nodes, knobs, tick, channels, seeds, matter)

    if heavy:
        emit(nodes, knobs, tick, seeds)
        nodes.mass, nodes.torn_mass = nodes.mass + nodes.torn_mass, 0
        matter = is_matter(nodes, knobs)
    land_flights(nodes, channels, matter)
    if heavy:
        drift_charge(nodes, matter)
        relax_phase(nodes, matter)
        narrow_matter(nodes)
    narrow_flights(nodes, channels)
    drain(nodes)


@kernel(inline=True)
def _copy_held(source: Held, target: Held, channels: int, heavy: bool) -> None:
    for channel in members(channels):
        target.offers[channel] = source.offers[channel]
    target.heat, target.charge = source.heat, source.charge
    if heavy:
        for channel in range(CHANNELS):
            target.winding[channel] = source.winding[channel]
        for pair in edge_pairs():
            target.bond_dist[pair] = source.bond_dist[pair]
        target.mass, target.phase = source.mass, source.phase


@kernel(inline=True)
def _post(nodes: Nodes, sent: Sent, channels: int) -> None:
    for channel in members(channels):
        sent.packets[channel], sent.acks[channel] = nodes.packets[channel], nodes.acks[channel]
        charge = nodes.charge_flight[channel]
        sent.flights[channel] = nodes.mass_flight[channel] | charge << FLIGHT_CHARGE


@kernel(inline=True)
def _look_ahead(pool: Pool, slot: int, tile: int) -> None:
    """Fetch a tile's worth of what the next chunk reads first, which no processor foresees."""
    links, plane = pool.chunks[slot].links, tile * SIDE // TILES
    prefetch_tile(held_at(pool, slot, tile))
    prefetch_tile(pool.sent[next_copy(pool, slot, tile)])
    prefetch_tile(sent_at(pool, links[neighbour_at(SIDE, 0, 0)], tile))
    prefetch_tile(sent_at(pool, links[neighbour_at(SIDE, SIDE, 0)], tile))
    if plane == 0 or plane == SIDE - 1:
        prefetch_tile(sent_at(pool, links[neighbour_at(SIDE, 0, -1 if plane else SIDE)], tile))


@kernel
def _run_chunk(bench: Workspace, pool: Pool, slot: int, next_slot: int) -> None:
    nodes, chunk = lanes_of(bench.nodes[0]), pool.chunks[slot]
    due, was_busy, was_heavy = chunk.due, chunk.busy, chunk.heavy
    forget(chunk)
    for tile in members(due & ALL_TILES):
        heavy = was_heavy >> tile & 1 != 0
        channels = ALL_EDGES if heavy else due >> CALLED_CHANNELS & ALL_EDGES
        held, copy = lanes_of(held_at(pool, slot, tile)), next_copy(pool, slot, tile)
        _copy_held(held, nodes, channels, heavy)
        _run_phases(bench, pool, slot, tile, channels, heavy)
        if due & ALL_TILES == ALL_TILES and heavy:
            _look_ahead(pool, next_slot, tile)
        _copy_held(nodes, held, channels, heavy)
        _post(nodes, lanes_of(pool.sent[copy]), channels)
        announce(pool, bench.knobs, copy, channels, heavy)
    chunk.due = 0
    chunk.calls[ITSELF] |= chunk.busy | was_busy


@kernel
def advance(bench: Workspace, pool: Pool, first: int, end: int) -> None:
    """Run the due tiles of some of the awake chunks."""
    awake = pool.awake.cells
    for at in range(first, end):
        _run_chunk(bench, pool, awake[at], awake[min(at + 1, end - 1)])
        if (end - 1 - at) % _CHUNKS_BETWEEN_COUNTS == 0:
            count_up(bench)
