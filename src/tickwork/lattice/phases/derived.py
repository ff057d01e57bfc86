"""What follows from a node's registers at the moment of use. Most serve a tile or one node."""

from tickwork.core.kernel import kernel
from tickwork.lattice.knobs import Knobs
from tickwork.lattice.storage.geometry import END_EDGE_PAIR, FIRST_EDGE_PAIR, NONE, PAIRS
from tickwork.lattice.storage.lanes import Lanes, Mask, magnitude, maximum, minimum, where
from tickwork.lattice.storage.registers import Nodes, count_of, offer_nu_of, parity_of

SATURATION = 128
"""A committed pair with a bond above this is saturated."""


@kernel(inline=True)
def dd(nodes: Nodes, pair: int) -> Lanes:
    return nodes.winding[2 * pair] - nodes.winding[2 * pair + 1]


@kernel(inline=True)
def bond(nodes: Nodes, pair: int) -> Lanes:
    return minimum(nodes.winding[2 * pair], nodes.winding[2 * pair + 1])


@kernel(inline=True)
def surplus(nodes: Nodes, channel: int) -> Lanes:
    return maximum(nodes.winding[channel] - nodes.winding[channel ^ 1], 0)


@kernel(inline=True)
def _steering(offer: Lanes) -> Lanes:
    return count_of(offer) * offer_nu_of(offer) * parity_of(offer)


@kernel(inline=True)
def eff(nodes: Nodes, pair: int) -> Lanes:
    """The effective dd: standing offers steer without being answered."""
    if not FIRST_EDGE_PAIR <= pair < END_EDGE_PAIR:
        return dd(nodes, pair)
    offers = nodes.offers
    return dd(nodes, pair) + _steering(offers[2 * pair]) + _steering(offers[2 * pair + 1])


@kernel(inline=True)
def is_committed(nodes: Nodes, knobs: Knobs, pair: int) -> Mask:
    return bond(nodes, pair) >= knobs.commit_min


@kernel(inline=True)
def is_saturated(nodes: Nodes, knobs: Knobs, pair: int) -> Mask:
    return bond(nodes, pair) >= max(knobs.commit_min, SATURATION + 1)


@kernel
def vol(nodes: Nodes, knobs: Knobs) -> Lanes:
    committed = 0
    for pair in range(PAIRS):
        committed += where(is_committed(nodes, knobs, pair), bond(nodes, pair), 0)
    return committed


@kernel
def density(nodes: Nodes, knobs: Knobs) -> Lanes:
    """How many pairs are committed."""
    committed = 0
    for pair in range(PAIRS):
        committed += where(is_committed(nodes, knobs, pair), 1, 0)
    return committed


@kernel(inline=True)
def level(nodes: Nodes, knobs: Knobs) -> Lanes:
    return minimum(8, 1 + (vol(nodes, knobs) >> 7))


@kernel(inline=True)
def is_matter(nodes: Nodes, knobs: Knobs) -> Mask:
    return nodes.mass + vol(nodes, knobs) > 0


@kernel(inline=True)
def line(nodes: Nodes, pair: int) -> Lanes:
    """The node's own frequency along a pair."""
    return maximum(1, (nodes.mass + (bond(nodes, pair) >> 2)) >> 2)


@kernel
def dominant(nodes: Nodes, first_pair: int, end_pair: int) -> Lanes:
    """The channel that the largest |eff| among some pairs points along, or NONE."""
    channel, largest = NONE, 0
    for pair in range(first_pair, end_pair):
        lean = eff(nodes, pair)
        channel = where(magnitude(lean) > largest, where(lean > 0, 2 * pair, 2 * pair + 1), channel)
        largest = maximum(largest, magnitude(lean))
    return channel


@kernel(inline=True)
def dominant_edge(nodes: Nodes) -> Lanes:
    return dominant(nodes, FIRST_EDGE_PAIR, END_EDGE_PAIR)


@kernel
def weakest(node: Nodes, knobs: Knobs, but: int) -> int:
    """The committed pair of one node with the least bond, leaving out one pair; or NONE."""
    found, least = NONE, 1 << 30
    for pair in range(PAIRS):
        weaker = (pair != but) & is_committed(node, knobs, pair) & (bond(node, pair) < least)
        found, least = where(weaker, pair, found), where(weaker, bond(node, pair), least)
    return found


@kernel(inline=True)
def larger_member(node: Nodes, preferred: int) -> int:
    """The channel of a pair that has more winding, or the preferred one if they are level."""
    return preferred ^ (node.winding[preferred ^ 1] > node.winding[preferred])
