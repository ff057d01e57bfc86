"""Counter-based random numbers: a draw is a pure function of seed, purpose, tick and id.

There is no generator to share, so neither threads nor a new agent can shift anyone's draws.
"""

from fractions import Fraction

import xxhash

from tickwork.core.jit.intrinsics import shift_right, wrap
from tickwork.core.kernel import kernel

GOLDEN = 0x9E3779B97F4A7C15 - 2**64
FIRST_MIXER = 0xBF58476D1CE4E5B9 - 2**64
SECOND_MIXER = 0x94D049BB133111EB - 2**64
CERTAIN = 2**62


def purpose(name: str) -> int:
    """A number for a use of chance. It depends on the name alone, not on what else is declared."""
    return xxhash.xxh3_64_intdigest(name.encode()) >> 1


def odds(probability: Fraction) -> int:
    """A probability in the units of `happens`."""
    return round(probability * CERTAIN)


@kernel(inline=True)
def mix(z: int) -> int:
    """The SplitMix64 finaliser, on the bits of an int64."""
    z = wrap((z ^ shift_right(z, 30)) * FIRST_MIXER)
    z = wrap((z ^ shift_right(z, 27)) * SECOND_MIXER)
    return z ^ shift_right(z, 31)


@kernel(inline=True)
def blend(state: int, value: int) -> int:
    """Hash one more value into a state."""
    return mix(wrap(state + GOLDEN * (value + 1)))


@kernel(inline=True)
def stream(seed: int, use: int, tick: int) -> int:
    """What all draws for one purpose on one tick share. `blend(stream, id)` is the draw."""
    return blend(blend(mix(seed), use), tick)


@kernel(inline=True)
def below(draw: int, bound: int) -> int:
    """A draw as a number in `range(bound)`, for a bound up to 2³¹."""
    return (shift_right(draw, 32) * bound) >> 32


@kernel(inline=True)
def happens(draw: int, chance: int) -> bool:
    return shift_right(draw, 2) < chance
