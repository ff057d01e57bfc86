"""Phase 6, emission: an excited node sheds a rung, as radiation or as mass."""

from tickwork.core.kernel import kernel
from tickwork.lattice.knobs import Knobs
from tickwork.lattice.phases.derived import dd, dominant_edge, eff, larger_member, level, line, vol
from tickwork.lattice.phases.quanta import send, unwind
from tickwork.lattice.phases.random import draw, r0, r1
from tickwork.lattice.storage.geometry import EDGE_COUNT, FIRST_EDGE, NONE, edge_pairs
from tickwork.lattice.storage.lanes import Lanes, where, within
from tickwork.lattice.storage.registers import MOST_OFFER_NU, Nodes, Tally, slot_of
from tickwork.lattice.storage.tiles import each

STREAM = 0


@kernel
def emit(nodes: Nodes, knobs: Knobs, tick: int, seeds: Lanes) -> None:
    draw(nodes, seeds, STREAM)
    above_ground = vol(nodes, knobs) > knobs.ground_floor
    excited = above_ground & (level(nodes, knobs) >= 2)
    for node in each(nodes, excited & (r0(nodes, STREAM) & 3 == 0)):
        if 0 < 8 * node.mass < 2 * vol(node, knobs):
            _condense(node, knobs)
        else:
            _radiate(node, knobs, tick, _direction(node))


@kernel(inline=True)
def _condense(node: Nodes, knobs: Knobs) -> None:
    shed = unwind(node, knobs, 0)
    node.mass += shed
    node.tally[Tally.CONDENSE] += shed > 0


@kernel
def _direction(node: Nodes) -> int:
    """Toward the nearest bonded neighbour, or else along the dominant edge, or else anywhere."""
    bonded, nearest = NONE, 256
    for pair in edge_pairs():
        nearer = (node.bond_dist[pair] > 0) & (node.bond_dist[pair] < nearest)
        bonded, nearest = where(nearer, pair, bonded), where(nearer, node.bond_dist[pair], nearest)
    if bonded != NONE:
        lean = eff(node, bonded)
        return 2 * bonded + where(lean != 0, where(lean < 0, 1, 0), r1(node, STREAM) & 1)
    channel = dominant_edge(node)
    return channel if channel != NONE else FIRST_EDGE + r1(node, STREAM) % EDGE_COUNT


@kernel
def _radiate(node: Nodes, knobs: Knobs, tick: int, channel: int) -> None:
    pair = channel >> 1
    need = min(MOST_OFFER_NU, line(node, pair)) if knobs.res_emit else 0
    shed = unwind(node, knobs, need)
    if shed:
        nu, parity = need if knobs.res_emit else shed >> 1, within(dd(node, pair), 1)
        send(node, channel, slot_of(1, nu, tick, parity))
        node.winding[larger_member(node, channel)] -= abs(parity)
        node.heat += shed - nu + abs(parity)
        node.tally[Tally.EMIT] += 1
