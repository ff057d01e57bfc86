"""Phase 2, arm: a packet that passes the gates becomes a standing offer, or glances off."""

from tickwork.core.kernel import kernel
from tickwork.lattice.knobs import Knobs
from tickwork.lattice.phases.derived import line
from tickwork.lattice.phases.quanta import merge, send
from tickwork.lattice.phases.random import r1, r2, r3
from tickwork.lattice.storage.geometry import EDGE_COUNT, FANS, FIRST_EDGE
from tickwork.lattice.storage.lanes import Lanes, Mask, maximum, minimum, some, where
from tickwork.lattice.storage.registers import (
    HOPS,
    MOST_HOPS,
    MOST_OFFER_NU,
    MOST_OFFERS,
    STIM,
    Nodes,
    Tally,
    age_of,
    count_of,
    fewer,
    nu_of,
    parity_of,
    slot_of,
)
from tickwork.lattice.storage.tiles import each, members


@kernel
def arm(nodes: Nodes, knobs: Knobs, tick: int, channels: int, levels: Lanes) -> None:
    """It uses the draws that `decay` made for filled slots. A level of 0 catches nothing."""
    deflecting = 0
    for channel in members(channels):
        slot = nodes.packets[channel]
        noticed = (slot != 0) & (r1(nodes, channel) % knobs.catch_gate < levels)
        caught = noticed & _is_in_phase(slot, knobs, tick)
        if not some(caught):
            continue
        no_room = count_of(nodes.offers[channel]) == MOST_OFFERS
        nodes.packets[channel] = fewer(slot, where(caught, 1, 0))
        _offer(nodes, channel, where(caught & ~no_room, slot, 0), tick, levels >= 2)
        nodes.deflected[channel] = where(caught & no_room, slot - count_of(slot) + 1, 0)
        deflecting |= some(caught & no_room) << channel
    for channel in members(deflecting):
        for node in each(nodes, nodes.deflected[channel] != 0):
            send(node, _glance(node, knobs, channel), node.deflected[channel])
            node.tally[Tally.DEFLECT] += 1


@kernel(inline=True)
def _is_in_phase(slot: Lanes, knobs: Knobs, tick: int) -> Mask:
    phase = (nu_of(slot) * age_of(slot, tick)) & 255
    return (knobs.phase_gate == 0) | (minimum(phase, 256 - phase) <= knobs.phase_gate)


@kernel(inline=True)
def _offer(nodes: Nodes, channel: int, packet: Lanes, tick: int, excited: Mask) -> None:
    """Offer one packet of a slot, in the lanes where the slot is not empty."""
    offered, standing = where(packet != 0, 1, 0), nodes.offers[channel]
    nu = minimum(nu_of(packet), MOST_OFFER_NU)
    nodes.heat += nu_of(packet) - nu
    newcomer = slot_of(offered, nu, tick, parity_of(packet))
    offers = merge(nodes, standing & ~STIM, newcomer, MOST_OFFERS)
    offers |= minimum(maximum(age_of(packet, tick), 1), MOST_HOPS) << HOPS
    offers |= where(excited & (nu_of(offers) == line(nodes, channel >> 1)), STIM, 0)
    nodes.offers[channel] = where(packet != 0, offers, standing)
    nodes.tally[Tally.OFFER] += offered


@kernel(inline=True)
def _glance(node: Nodes, knobs: Knobs, channel: int) -> int:
    """Where a deflected packet goes: into the fan, or along any other edge."""
    other = FIRST_EDGE + r3(node, channel) % (EDGE_COUNT - 1)
    aligned = r2(node, channel) & 255 < knobs.deflect_align
    return where(aligned, FANS[channel, r3(node, channel) & 3], other + (other >= channel))
