"""Refusing a lattice that the machine cannot hold, before the system kills the process for it."""

import functools

import proclimits
import psutil

from tickwork.core.errors import LimitExceeded


@functools.cache
def memory() -> int:
    """The bytes of this machine, or of its container if that has fewer."""
    budget = proclimits.get_memory_budget()
    return budget.limit if budget else psutil.virtual_memory().total


def require_memory(needed: float) -> None:
    if needed > memory():
        raise LimitExceeded(
            f"the lattice needs {needed / 1e9:,.1f} GB of memory, and this machine has"
            f" {memory() / 1e9:,.1f} GB; use a smaller scene, or more machines with --mpi"
        )
