"""Phase 1, transport: everything in flight moves one hop, and meets what it finds there.

The phase also holds the fracture's debit and conduction, which have files of their own.
"""

from tickwork.core.kernel import kernel
from tickwork.lattice.knobs import Knobs
from tickwork.lattice.phases.derived import dominant_edge, is_matter, larger_member, weakest
from tickwork.lattice.phases.quanta import send
from tickwork.lattice.phases.random import draw, r0
from tickwork.lattice.storage.chunks import Chunk, Pool, sent_at
from tickwork.lattice.storage.geometry import EDGE_PAIRS, NONE, edges, routes_behind
from tickwork.lattice.storage.lanes import Lanes, Mask, mask_of, maximum, minimum, some, where
from tickwork.lattice.storage.registers import (
    ACK_HOPS,
    MOST_CHARGE,
    Nodes,
    Tally,
    count_of,
    fewer,
    nu_of,
)
from tickwork.lattice.storage.tiles import each, members, shifted

_EVEN = sum(1 << 2 * pair for pair in EDGE_PAIRS)


@kernel
def pull(nodes: Nodes, pool: Pool, chunk: Chunk, tile: int, channels: int) -> None:
    """Copy what the node behind on each channel sent on the last tick."""
    for channel in members(channels):
        packets = acks = flight = outflow = advert = 0
        for at in routes_behind(tile, channel):
            route = pool.routes[at]
            behind = shifted(sent_at(pool, chunk.links[route.neighbour], route.tile), route.shift)
            lanes = mask_of(route.lanes)
            packets = where(lanes, behind.packets[channel], packets)
            acks = where(lanes, behind.acks[channel], acks)
            flight = where(lanes, behind.flights[channel], flight)
            outflow = where(lanes, behind.outflow[channel >> 1], outflow)
            advert = where(lanes, behind.advert, advert)
        nodes.packets[channel], nodes.acks[channel] = packets, acks
        nodes.flight_behind[channel] = flight
        nodes.outflow_behind[channel], nodes.advert_behind[channel] = outflow, advert
        nodes.mass_flight[channel] = nodes.charge_flight[channel] = 0


@kernel
def take_acks(nodes: Nodes, knobs: Knobs, channels: int, matter: Mask) -> None:
    for channel in members(channels):
        ack = nodes.acks[channel]
        for node in each(nodes, matter & (ack != 0)):
            _pave(node, knobs, channel)
            if count_of(node.acks[channel]) == 1 and is_matter(node, knobs):
                node.bond_dist[channel >> 1] = node.acks[channel] >> ACK_HOPS
        nodes.acks[channel] = fewer(ack, 1)


@kernel
def _pave(node: Nodes, knobs: Knobs, channel: int) -> None:
    donor = weakest(node, knobs, channel >> 1)
    if donor != NONE:
        node.winding[larger_member(node, 2 * donor)] -= 1
        node.winding[larger_member(node, channel)] += 1
        node.tally[Tally.PAVE] += 1


@kernel
def ride_rails(nodes: Nodes, knobs: Knobs) -> Mask:
    """Turn every packet on a rail along it. Returns the nodes that are not rails."""
    rail, winding = dominant_edge(nodes), 0
    for channel in edges():
        winding = where(rail == channel, nodes.winding[channel], winding)
    for node in each(nodes, winding >= knobs.rail_gate):
        _rechannel(node, dominant_edge(node))
    return winding < knobs.rail_gate


@kernel
def _rechannel(node: Nodes, rail: int) -> None:
    for channel in edges():
        if channel != rail and node.packets[channel]:
            send(node, rail, node.packets[channel])
            node.packets[channel] = 0


@kernel
def fuse(nodes: Nodes, knobs: Knobs, channels: int, vacuum: Mask) -> None:
    """Packets that meet head on above the wall become two slugs, which recoil with charge."""
    for even in members(channels & channels >> 1 & _EVEN):
        odd = even + 1
        forward, backward = nodes.packets[even], nodes.packets[odd]
        nu = nu_of(forward) + nu_of(backward)
        met = minimum(count_of(forward), count_of(backward))
        fused = where(vacuum & (nu >= knobs.fusion_wall), met, 0)
        energy = fused * nu
        recoil = minimum(MOST_CHARGE, energy >> 4)
        nodes.packets[even], nodes.packets[odd] = fewer(forward, fused), fewer(backward, fused)
        nodes.mass_flight[even] += energy >> 1
        nodes.mass_flight[odd] += energy >> 1
        nodes.heat += energy & 1
        nodes.charge_flight[even] += recoil
        nodes.charge_flight[odd] -= recoil
        nodes.tally[Tally.FUSE] += minimum(fused, 1)


@kernel
def decay(nodes: Nodes, channels: int, seeds: Lanes, density: Lanes, off_rail: Mask) -> None:
    """Packets turn to heat: in proportion to the density of matter, and at least by a drip."""
    for channel in members(channels):
        slot = nodes.packets[channel]
        exposed = off_rail & (slot != 0)
        if some(exposed):
            draw(nodes, seeds, channel)
            drip = where(r0(nodes, channel) & 7 == 0, 1, 0)
            lost = where(exposed, maximum((count_of(slot) * density) >> 8, drip), 0)
            nodes.packets[channel] = fewer(slot, lost)
            nodes.heat += lost * nu_of(slot)
            nodes.tally[Tally.DECAY] += lost
