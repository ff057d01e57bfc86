"""Plain operations, spelt so that the compiler learns their bounds and drops its guards."""

from typing import Any

from tickwork.core.containers.vector import Vector
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY


@kernel(inline=True)
def unsigned(index: int) -> int:
    """The same index, but now the compiler knows that it does not count from the end."""
    return index & 0xFFFFFFFF


@kernel(inline=True)
def row(vector: Vector[Any], index: int) -> Any:
    return vector.cells[unsigned(index)]


@kernel(inline=True)
def arity_of(term: Any) -> int:
    """A loop that is known to be this short is unrolled, rather than vectorised."""
    return min(term.arity, ARITY)
