"""String-break: a tube of twelve or more saturated nodes snaps, and its ends become mass.

It is judged on the last tick's adverts, and is the only rule that looks further than one hop.
"""

from tickwork.core.kernel import kernel
from tickwork.lattice.storage.chunks import Pool, current_copy
from tickwork.lattice.storage.geometry import SPOTS, VECTORS, edge_pairs, neighbour_at, node_at
from tickwork.lattice.storage.lanes import LANES, Lanes
from tickwork.lattice.storage.registers import SATURATED, SATURATION_BITS, Nodes, Tally, has
from tickwork.lattice.storage.tiles import each

SHORTEST_TUBE, LONGEST_TUBE = 12, 13
DEBIT = 64
"""What each node of a tube loses from both members of its pair."""
RECOIL = 8
"""The charge that flies from the head. Its opposite flies from the tail."""


@kernel
def fracture(nodes: Nodes, pool: Pool, slot: int, advert: Lanes) -> None:
    """Take the winding now. The mass waits in `torn_mass` until phase 7."""
    for pair in edge_pairs():
        beside = nodes.advert_behind[2 * pair] | nodes.advert_behind[2 * pair + 1]
        for node in each(nodes, has(advert & beside, SATURATED + pair)):
            # A ring has no head, so each of its nodes finds the tube behind it too long.
            behind = _saturated_run(pool, slot, node.spot, 2 * pair + 1, LONGEST_TUBE)
            ahead = _saturated_run(pool, slot, node.spot, 2 * pair, LONGEST_TUBE - 1 - behind)
            if SHORTEST_TUBE <= behind + 1 + ahead <= LONGEST_TUBE:
                _tear(node, pair, behind, ahead)


@kernel
def _saturated_run(pool: Pool, slot: int, spot: int, channel: int, most: int) -> int:
    """How many nodes in a row along a channel are saturated on its pair."""
    x, y, z = SPOTS[spot, 0], SPOTS[spot, 1], SPOTS[spot, 2]
    for run in range(most):
        x = (x & 7) + VECTORS[channel, 0]
        y = (y & 7) + VECTORS[channel, 1]
        z = (z & 7) + VECTORS[channel, 2]
        slot, spot = pool.chunks[slot].links[neighbour_at(x, y, z)], node_at(x, y, z)
        pairs = pool.saturation[current_copy(pool, slot, spot // LANES)].pairs[spot % LANES]
        if not has(pairs << SATURATION_BITS, SATURATED + (channel >> 1)):
            return run
    return max(most, 0)


@kernel
def _tear(node: Nodes, pair: int, behind: int, ahead: int) -> None:
    node.winding[2 * pair] -= DEBIT
    node.winding[2 * pair + 1] -= DEBIT
    if behind == 0 or ahead == 0:
        is_head = behind == 0
        outward = 2 * pair + is_head
        node.torn_mass += DEBIT * (behind + ahead)
        node.mass_flight[outward] += DEBIT
        node.charge_flight[outward] += RECOIL if is_head else -RECOIL
        node.tally[Tally.BREAK] += is_head
