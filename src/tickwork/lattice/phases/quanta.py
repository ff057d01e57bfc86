"""The three exchanges that every phase is made of. Each conserves energy by itself."""

from tickwork.core.kernel import kernel
from tickwork.lattice.knobs import Knobs
from tickwork.lattice.phases.derived import bond, vol, weakest
from tickwork.lattice.storage.geometry import NONE
from tickwork.lattice.storage.lanes import Lanes, maximum, minimum, where, within
from tickwork.lattice.storage.registers import (
    BORN,
    MOST_PACKETS,
    Nodes,
    count_of,
    nu_of,
    parity_of,
    slot_of,
)


@kernel(inline=True)
def merge(nodes: Nodes, slot: Lanes, newcomers: Lanes, cap: int) -> Lanes:
    """A slot with more quanta in it. The greater energy sets nu; what does not fit is heat."""
    old, new = count_of(slot) * nu_of(slot), count_of(newcomers) * nu_of(newcomers)
    winner = where(new > old, newcomers, slot)
    count = minimum(cap, (old + new) // maximum(nu_of(winner), 1))
    vote = count_of(slot) * parity_of(slot) + count_of(newcomers) * parity_of(newcomers)
    nodes.heat += old + new - count * nu_of(winner)
    return slot_of(count, nu_of(winner), winner >> BORN, within(vote, 1))


@kernel
def send(nodes: Nodes, channel: int, packets: Lanes) -> None:
    nodes.packets[channel] = merge(nodes, nodes.packets[channel], packets, MOST_PACKETS)


@kernel(inline=True)
def parity_along(channel: int) -> int:
    return 1 - 2 * (channel & 1)


@kernel
def unwind(node: Nodes, knobs: Knobs, need: int) -> int:
    """Shed a rung of the weakest bond, of at least `need`. Returns the energy, or 0 if it fails."""
    if vol(node, knobs) <= knobs.ground_floor:
        return 0
    pair = weakest(node, knobs, NONE)
    rung = max(((bond(node, pair) - 1) & 3) + 1, (need + 1) >> 1)
    if rung > bond(node, pair):
        return 0
    node.winding[2 * pair] -= rung
    node.winding[2 * pair + 1] -= rung
    return 2 * rung
