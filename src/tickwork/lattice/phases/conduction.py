"""Conduction: surplus winding flows down a committed pair, or radiates where the way is saturated.

Both ends judge it on the last tick's state, so what one loses is what the other gains.
"""

from tickwork.core.kernel import kernel
from tickwork.lattice.knobs import Knobs
from tickwork.lattice.phases.derived import dd, eff, is_committed, is_saturated, surplus
from tickwork.lattice.phases.quanta import parity_along, send
from tickwork.lattice.storage.geometry import FANS, edge_pairs, edges
from tickwork.lattice.storage.lanes import Lanes, Mask, magnitude, maximum, minimum, some, where
from tickwork.lattice.storage.registers import (
    COMMITTED,
    PHASE,
    PUSHES,
    SATURATED,
    Held,
    Nodes,
    Sent,
    Tally,
    has,
    slot_of,
)


@kernel(inline=True)
def _part(push: Lanes, shift: int) -> Lanes:
    """A shift knob of 0 turns its term off."""
    return where(shift > 0, push >> shift, 0)


@kernel
def advertise(held: Held, sent: Sent, knobs: Knobs) -> None:
    """Tell the neighbours what they need of a node for the next tick."""
    advert = held.phase << PHASE
    for pair in edge_pairs():
        committed, lean = is_committed(held, knobs, pair), eff(held, pair)
        pushed = where(lean > 0, held.winding[2 * pair], held.winding[2 * pair + 1])
        is_rail = (knobs.rail_gate > 0) & (pushed >= knobs.rail_gate)
        pushes = committed & (lean != 0) & ~is_rail
        spare = maximum(where(lean > 0, dd(held, pair), -dd(held, pair)), 0)
        flow = minimum(_part(magnitude(lean), knobs.dd_shift), spare)
        sent.outflow[pair] = where(pushes, flow, 0)
        advert |= where(pushes, where(lean > 0, 1, 2) << (PUSHES + 2 * pair), 0)
        advert |= where(committed, 1 << (COMMITTED + pair), 0)
        advert |= where(is_saturated(held, knobs, pair), 1 << (SATURATED + pair), 0)
    sent.advert = advert


@kernel(inline=True)
def _flows(source: Lanes, sink: Lanes, channel: int) -> Mask:
    pair = channel >> 1
    is_open = has(sink, COMMITTED + pair) & ~has(sink, SATURATED + pair)
    return has(source, PUSHES + channel) & is_open


@kernel
def conduct(nodes: Nodes, before: Held, sent: Sent, knobs: Knobs, tick: int) -> None:
    own = sent.advert
    for channel in edges():
        behind, ahead = nodes.advert_behind[channel], nodes.advert_behind[channel ^ 1]
        gained = where(_flows(behind, own, channel), nodes.outflow_behind[channel], 0)
        lost = where(_flows(own, ahead, channel), sent.outflow[channel >> 1], 0)
        nodes.winding[channel] += gained - lost
        blocked = has(own, PUSHES + channel) & has(ahead, SATURATED + (channel >> 1))
        if some(blocked):
            spare = where(blocked, surplus(before, channel), 0)
            _bend(nodes, knobs, tick, channel, magnitude(eff(before, channel >> 1)), spare)


@kernel(inline=True)
def _bend(nodes: Nodes, knobs: Knobs, tick: int, channel: int, push: Lanes, spare: Lanes) -> None:
    radiated = minimum(minimum(_part(push, knobs.rad_shift), spare), 255)
    turned = minimum(_part(push, knobs.bend_shift), (spare - radiated) >> 2)
    nodes.winding[channel] -= radiated + 4 * turned
    for side in range(4):
        nodes.winding[FANS[channel, side]] += turned
    packet = slot_of(1, radiated, tick, parity_along(channel))
    send(nodes, channel, where(radiated > 0, packet, 0))
    nodes.tally[Tally.RADIATE] += minimum(radiated, 1)
