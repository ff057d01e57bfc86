"""One tick of the lattice. Each tile goes through all seven phases while it is in the cache."""

from tickwork.core.kernel import kernel
from tickwork.core.machine_ops import lowest_one
from tickwork.core.vector import live
from tickwork.lattice.arm import arm
from tickwork.lattice.bench import Bench, count_up, seeds_for
from tickwork.lattice.chunks import Chunk, Pool, held_at, next_sent_at, sent_at
from tickwork.lattice.conduction import advertise, conduct
from tickwork.lattice.confirm import settle_offers
from tickwork.lattice.derived import is_matter
from tickwork.lattice.emission import emit
from tickwork.lattice.events import (
    DRAIN,
    drain,
    drift_charge,
    land_flights,
    narrow_flights,
    narrow_matter,
    relax_phase,
)
from tickwork.lattice.fracture import fracture
from tickwork.lattice.geometry import (
    ALL_TILES,
    CHANNELS,
    ITSELF,
    NEIGHBOURS,
    TILES,
    edge_pairs,
    edges,
    routes_behind,
)
from tickwork.lattice.knobs import Knobs
from tickwork.lattice.lanes import bits_of, some
from tickwork.lattice.registers import FLIGHT_CHARGE, Held, Nodes, Sent
from tickwork.lattice.tiles import lanes_of
from tickwork.lattice.transport import decay, fuse, pull, ride_rails, take_acks


@kernel
def _run_phases(bench: Bench, pool: Pool, slot: int, tile: int) -> None:
    """Nothing makes matter out of vacuum, so a tile without any skips the rules that need it."""
    nodes, knobs, tick, chunk = lanes_of(bench.nodes[0]), bench.knobs, bench.tick, pool.chunks[slot]
    before, sent = lanes_of(held_at(pool, slot, tile)), lanes_of(sent_at(pool, slot, tile))
    seeds = seeds_for(bench, pool, chunk, tile)
    nodes.spot = lanes_of(bench.spots[tile]).node
    matter = is_matter(nodes, knobs)

    pull(nodes, pool, chunk, tile)
    if some(matter):
        fracture(nodes, pool, slot, sent.advert)
        conduct(nodes, before, sent, knobs, tick)
    take_acks(nodes, knobs, matter)
    off_rail = ride_rails(nodes, knobs)
    fuse(nodes, knobs, off_rail & ~is_matter(nodes, knobs))
    decay(nodes, knobs, seeds, off_rail)

    arm(nodes, knobs, tick, off_rail)
    settle_offers(nodes, knobs, tick, seeds, matter)

    if some(matter):
        emit(nodes, knobs, tick, seeds)
        nodes.mass, nodes.torn_mass = nodes.mass + nodes.torn_mass, 0
        matter = is_matter(nodes, knobs)
    land_flights(nodes, matter)
    if some(matter):
        drift_charge(nodes, matter)
        relax_phase(nodes, matter)
    narrow_matter(nodes)
    narrow_flights(nodes)
    drain(nodes)


@kernel
def _copy_held(source: Held, target: Held) -> None:
    for channel in range(CHANNELS):
        target.winding[channel] = source.winding[channel]
    for channel in edges():
        target.offers[channel] = source.offers[channel]
    for pair in edge_pairs():
        target.bond_dist[pair] = source.bond_dist[pair]
    target.mass, target.heat = source.mass, source.heat
    target.charge, target.phase = source.charge, source.phase


@kernel
def _post(nodes: Nodes, sent: Sent) -> None:
    for channel in edges():
        sent.packets[channel], sent.acks[channel] = nodes.packets[channel], nodes.acks[channel]
        charge = nodes.charge_flight[channel]
        sent.flights[channel] = nodes.mass_flight[channel] | charge << FLIGHT_CHARGE


@kernel
def _announce(pool: Pool, knobs: Knobs, chunk: Chunk, tile: int, held: Held, sent: Sent) -> None:
    """Note whether a tile is busy or filled, and call the tiles that it has sent something to."""
    advertise(held, sent, knobs)
    restless = held.heat >> DRAIN
    for channel in edges():
        leaving = sent.packets[channel] | sent.flights[channel] | sent.acks[channel]
        restless |= leaving | held.offers[channel]
        senders = bits_of(leaving != 0)
        if senders:
            for at in routes_behind(tile, channel ^ 1):
                route = pool.routes[at]
                chunk.calls[route.neighbour] |= (senders & route.lanes != 0) << route.tile
    busy = some((restless != 0) | is_matter(held, knobs))
    chunk.busy |= busy << tile
    chunk.filled |= (busy or _holds_remains(held)) << tile


@kernel
def _holds_remains(held: Held) -> bool:
    remains = held.heat | held.charge | held.phase
    for channel in range(CHANNELS):
        remains |= held.winding[channel]
    for pair in edge_pairs():
        remains |= held.bond_dist[pair]
    return some(remains != 0)


@kernel(inline=True)
def _forget(chunk: Chunk, tiles: int) -> None:
    """Clear what `_announce` is about to say anew of some tiles, which include all busy ones."""
    for neighbour in range(NEIGHBOURS):
        chunk.calls[neighbour] = 0
    chunk.busy, chunk.audited = 0, False
    chunk.filled &= ~tiles


@kernel
def advance(bench: Bench, pool: Pool, first: int, end: int) -> None:
    """Run the due tiles of some of the awake chunks."""
    nodes = lanes_of(bench.nodes[0])
    for at in range(first, end):
        slot = pool.awake.cells[at]
        chunk = pool.chunks[slot]
        due, was_busy, chunk.due = chunk.due, chunk.busy, 0
        _forget(chunk, due)
        while due:
            tile, due = lowest_one(due), due & (due - 1)
            held = lanes_of(held_at(pool, slot, tile))
            sent = lanes_of(next_sent_at(pool, slot, tile))
            _copy_held(held, nodes)
            _run_phases(bench, pool, slot, tile)
            _copy_held(nodes, held)
            _post(nodes, sent)
            _announce(pool, bench.knobs, chunk, tile, held, sent)
        chunk.calls[ITSELF] |= chunk.busy | was_busy
        count_up(bench)


@kernel
def announce_edits(pool: Pool, knobs: Knobs) -> None:
    """Bring edited chunks to the state in which a tick would have left them, and wake them."""
    for slot in live(pool.awake):
        chunk = pool.chunks[slot]
        if chunk.edited:
            _forget(chunk, ALL_TILES)
            for tile in range(TILES):
                held, sent = held_at(pool, slot, tile), sent_at(pool, slot, tile)
                _announce(pool, knobs, chunk, tile, lanes_of(held), lanes_of(sent))
            chunk.edited, chunk.busy, chunk.calls[ITSELF] = False, ALL_TILES, ALL_TILES
