"""Phases 3 to 5, confirm, feed and chain: matter absorbs the offers that match its line."""

from tickwork.core.kernel import kernel
from tickwork.lattice.knobs import Knobs
from tickwork.lattice.phases.derived import (
    bond,
    dominant,
    dominant_edge,
    eff,
    is_committed,
    is_matter,
    is_saturated,
    line,
    surplus,
)
from tickwork.lattice.phases.quanta import parity_along, send, unwind
from tickwork.lattice.phases.random import draw, r0
from tickwork.lattice.storage.geometry import EDGE_COUNT, END_EDGE, FIRST_EDGE, NONE, PAIRS
from tickwork.lattice.storage.lanes import Lanes, Mask, some, where
from tickwork.lattice.storage.registers import (
    ACK_HOPS,
    PARITY,
    STIM,
    Nodes,
    Tally,
    age_of,
    count_of,
    fewer,
    hops_of,
    offer_nu_of,
    parity_of,
    slot_of,
)
from tickwork.lattice.storage.tiles import each, members

LIFETIME = 6
"""The age at which an unanswered offer expires."""


@kernel
def settle_offers(
    nodes: Nodes, knobs: Knobs, tick: int, channels: int, seeds: Lanes, matter: Mask
) -> None:
    """Flip, confirm and expire each slot in turn. The first slot rotates with the tick."""
    nodes.confirms = 0
    first = FIRST_EDGE + tick % EDGE_COUNT
    twice_round = channels | channels << EDGE_COUNT
    for turn in members(twice_round >> first & ((1 << EDGE_COUNT) - 1)):
        channel = first + turn - EDGE_COUNT * (first + turn >= END_EDGE)
        offers = nodes.offers[channel]
        ripe = (offers != 0) & (age_of(offers, tick) != 0)
        if not some(ripe):
            continue
        if knobs.par_flip:
            draw(nodes, seeds, channel)
            flips = ripe & (r0(nodes, channel) >> 8 < knobs.par_flip)
            nodes.offers[channel] -= where(flips, 2 * (parity_of(offers) << PARITY), 0)
        for node in each(nodes, ripe & matter & _resonates(nodes, channel)):
            while _can_confirm(node, knobs, channel):
                _confirm(node, knobs, tick, channel)
        _expire(nodes, channel, tick)


@kernel(inline=True)
def _resonates(nodes: Nodes, channel: int) -> Mask:
    return offer_nu_of(nodes.offers[channel]) % line(nodes, channel >> 1) == 0


@kernel(inline=True)
def _can_confirm(node: Nodes, knobs: Knobs, channel: int) -> bool:
    waiting = node.offers[channel] != 0 and node.confirms < knobs.confirm_cap
    return waiting and _resonates(node, channel) and (node.mass > 0 or is_matter(node, knobs))


@kernel(inline=True)
def _expire(nodes: Nodes, channel: int, tick: int) -> None:
    """Erasing an unanswered offer costs its energy, as heat."""
    offers = nodes.offers[channel]
    expired = where(age_of(offers, tick) >= LIFETIME, offers, 0)
    nodes.offers[channel] = offers - expired
    nodes.heat += count_of(expired) * offer_nu_of(expired)
    nodes.tally[Tally.EXPIRE] += count_of(expired)


@kernel
def _confirm(node: Nodes, knobs: Knobs, tick: int, channel: int) -> None:
    offer = node.offers[channel]
    nu, parity = offer_nu_of(offer), parity_of(offer)
    node.offers[channel] = fewer(offer, 1)
    node.confirms += 1
    node.tally[Tally.CONFIRM] += 1
    if node.acks[channel ^ 1] == 0:
        node.acks[channel ^ 1] = hops_of(offer) | hops_of(offer) << ACK_HOPS

    shed = unwind(node, knobs, nu) if offer & STIM else 0
    if shed:
        send(node, channel, slot_of(2, nu, tick, parity))
        node.heat += shed - nu
        node.tally[Tally.STIMULATE] += 1
        return

    target = _target(node, knobs, channel >> 1)
    is_odd = parity < 0 if parity else (channel & 1) != (knobs.dir_bias < 0)
    favoured = 2 * target + is_odd
    deposited = _deposit(node, knobs, favoured, nu - _share(node, knobs, target, nu))
    _feed(node, favoured, deposited, nu)
    _chain(node, knobs, tick, nu)


@kernel
def _target(node: Nodes, knobs: Knobs, arrival: int) -> int:
    """The pair of arrival, unless that is saturated and another is not."""
    target, largest = arrival, -1
    if is_saturated(node, knobs, arrival):
        for pair in range(PAIRS):
            lean = where(is_saturated(node, knobs, pair), -1, abs(eff(node, pair)))
            target, largest = where(lean > largest, pair, target), max(lean, largest)
    return target


@kernel
def _share(node: Nodes, knobs: Knobs, target: int, nu: int) -> int:
    """Give part of the energy to the two strongest other pairs. Returns how much they took."""
    share = nu * knobs.vol_share >> 8
    first = _strongest(node, knobs, target, NONE) if share else NONE
    if first == NONE:
        return 0
    second = _strongest(node, knobs, target, first)
    half = 0
    if second != NONE:
        half = share >> 1
        node.winding[2 * second + (eff(node, second) < 0)] += half
    node.winding[2 * first + (eff(node, first) < 0)] += share - half
    return share


@kernel
def _strongest(node: Nodes, knobs: Knobs, but: int, nor: int) -> int:
    found, largest = NONE, 0
    for pair in range(PAIRS):
        eligible = (pair != but) & (pair != nor) & is_committed(node, knobs, pair)
        strength = where(eligible, bond(node, pair), 0)
        found, largest = where(strength > largest, pair, found), max(strength, largest)
    return found


@kernel(inline=True)
def _deposit(node: Nodes, knobs: Knobs, favoured: int, energy: int) -> int:
    """Split energy over a pair. Returns the favoured member's part."""
    small = energy * (256 - abs(knobs.dir_bias)) >> 9
    node.winding[favoured ^ 1] += small
    node.winding[favoured] += energy - small
    return energy - small


@kernel(inline=True)
def _feed(node: Nodes, favoured: int, deposited: int, nu: int) -> None:
    """Circulation draws on the deposit, so it grows without minting winding."""
    channel = dominant(node, 0, PAIRS)
    if channel != NONE:
        fed = min(deposited, abs(eff(node, channel >> 1)) * nu >> 9)
        node.winding[favoured] -= fed
        node.winding[channel] += fed


@kernel(inline=True)
def _chain(node: Nodes, knobs: Knobs, tick: int, nu: int) -> None:
    """Pass the signal on. Only surplus pays the toll, so the bond is safe."""
    channel = dominant_edge(node) if knobs.chain_share else NONE
    toll = min(nu * knobs.chain_share >> 8, surplus(node, channel)) if channel != NONE else 0
    if toll > 0:
        node.winding[channel] -= toll
        send(node, channel, slot_of(1, toll, tick, parity_along(channel)))
        node.tally[Tally.CHAIN] += 1
