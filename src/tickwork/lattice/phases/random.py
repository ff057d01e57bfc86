"""Random numbers. A draw is a pure function of seed, tick, cell and stream, cut into r0 to r3."""

from tickwork.core.jit.intrinsics import wrap
from tickwork.core.kernel import kernel
from tickwork.core.random import FIRST_MIXER, GOLDEN, SECOND_MIXER, mix
from tickwork.lattice.storage.lanes import Lanes, narrow, wide
from tickwork.lattice.storage.registers import Nodes

STREAMS = 32
_PER_CELL = (STREAMS * GOLDEN + 2**63) % 2**64 - 2**63


@kernel(inline=True)
def seeds_of(seed: int, tick: int, origin: int, offsets: Lanes) -> Lanes:
    """What the draws of each node share on one tick. Its cell's number is `origin + offset`."""
    return mix(wrap(seed + GOLDEN * tick)) + (wide(offsets) + origin) * _PER_CELL


@kernel(inline=True)
def _fold(z: Lanes, bits: int) -> Lanes:
    return z ^ ((z >> bits) & ((1 << (64 - bits)) - 1))


@kernel(inline=True)
def draw(nodes: Nodes, seeds: Lanes, stream: int) -> None:
    """Make r0 to r3 of a stream ready. The hash is `mix`, on all the lanes at once."""
    z = _fold(seeds + wrap(GOLDEN * stream), 30) * FIRST_MIXER
    z = _fold(_fold(z, 27) * SECOND_MIXER, 31)
    nodes.draw_low[stream], nodes.draw_high[stream] = narrow(z), narrow(z >> 32)


@kernel(inline=True)
def r0(nodes: Nodes, stream: int) -> Lanes:
    return nodes.draw_low[stream] & 0xFFFF


@kernel(inline=True)
def r1(nodes: Nodes, stream: int) -> Lanes:
    return (nodes.draw_low[stream] >> 16) & 0xFFFF


@kernel(inline=True)
def r2(nodes: Nodes, stream: int) -> Lanes:
    return nodes.draw_high[stream] & 0xFFFF


@kernel(inline=True)
def r3(nodes: Nodes, stream: int) -> Lanes:
    return (nodes.draw_high[stream] >> 16) & 0xFFFF
