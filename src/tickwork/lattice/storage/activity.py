"""After a tile has run or been edited: who must run next because of it, and what it still holds."""

from tickwork.core.containers.vector import live
from tickwork.core.kernel import kernel
from tickwork.lattice.knobs import Knobs
from tickwork.lattice.phases.conduction import advertise
from tickwork.lattice.phases.derived import is_matter
from tickwork.lattice.phases.events import DRAIN
from tickwork.lattice.storage.chunks import CALLED_CHANNELS, Chunk, Pool, current_copy, held_at
from tickwork.lattice.storage.geometry import (
    ALL_EDGES,
    ALL_TILES,
    CHANNELS,
    ITSELF,
    NEIGHBOURS,
    TILES,
    edge_pairs,
    routes_behind,
)
from tickwork.lattice.storage.lanes import bits_of, some
from tickwork.lattice.storage.registers import MOST_OFFERS, PHASE, SATURATION_BITS, Held
from tickwork.lattice.storage.tiles import lanes_of, members

_EVERYTHING = ALL_TILES | ALL_EDGES << CALLED_CHANNELS


@kernel(inline=True)
def forget(chunk: Chunk) -> None:
    """Clear what `announce` is about to say anew. Every busy tile is among those it will see."""
    for neighbour in range(NEIGHBOURS):
        chunk.calls[neighbour] = 0
    chunk.busy, chunk.audited = 0, False


@kernel(inline=True)
def announce(pool: Pool, knobs: Knobs, copy: int, channels: int, heavy: bool) -> None:
    """Speak for the tile whose `Sent` has just been written at `copy`."""
    slot, tile = copy // (2 * TILES), copy % TILES
    chunk = pool.chunks[slot]
    held, sent = lanes_of(held_at(pool, slot, tile)), lanes_of(pool.sent[copy])
    in_use = offered = 0
    for channel in members(channels):
        leaving = sent.packets[channel] | sent.flights[channel] | sent.acks[channel]
        _call_ahead(pool, chunk, tile, channel, bits_of(leaving != 0))
        in_use |= some(leaving | held.offers[channel] != 0) << channel
        offered |= held.offers[channel]
    busy = in_use != 0 or some(held.heat >> DRAIN != 0) or (heavy and some(is_matter(held, knobs)))
    wound = heavy and _has_winding_or_mass(held)
    if heavy:
        advertise(held, sent, knobs)
    else:
        sent.advert = held.phase << PHASE
    lanes_of(pool.saturation[copy]).pairs = sent.advert >> SATURATION_BITS & 63
    chunk.busy |= busy << tile | in_use << CALLED_CHANNELS
    chunk.heavy = _with_bit(chunk.heavy, tile, wound or some(offered & MOST_OFFERS != 0))
    chunk.filled = _with_bit(chunk.filled, tile, busy or wound or _has_remains(held))


@kernel(inline=True)
def _with_bit(bits: int, position: int, value: bool) -> int:
    return bits & ~(1 << position) | value << position


@kernel(inline=True)
def _call_ahead(pool: Pool, chunk: Chunk, tile: int, channel: int, senders: int) -> None:
    if senders:
        for at in routes_behind(tile, channel ^ 1):
            route = pool.routes[at]
            call = 1 << route.tile | 1 << (CALLED_CHANNELS + channel)
            chunk.calls[route.neighbour] |= call * (senders & route.lanes != 0)


@kernel
def _has_winding_or_mass(held: Held) -> bool:
    anything = held.mass
    for channel in range(CHANNELS):
        anything |= held.winding[channel]
    return some(anything != 0)


@kernel
def _has_remains(held: Held) -> bool:
    anything = held.heat | held.charge | held.phase
    for pair in edge_pairs():
        anything |= held.bond_dist[pair]
    return some(anything != 0)


@kernel
def announce_edits(pool: Pool, knobs: Knobs) -> None:
    """Bring edited chunks to the state in which a tick would have left them, and wake them."""
    for slot in live(pool.awake):
        chunk = pool.chunks[slot]
        if chunk.edited:
            forget(chunk)
            for tile in range(TILES):
                announce(pool, knobs, current_copy(pool, slot, tile), ALL_EDGES, True)
            chunk.edited, chunk.busy, chunk.calls[ITSELF] = False, _EVERYTHING, _EVERYTHING
