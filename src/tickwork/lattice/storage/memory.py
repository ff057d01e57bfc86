"""Refusing a lattice that the machine cannot hold, before the system kills the process for it."""

from pathlib import Path

import psutil

from tickwork.core.errors import LimitExceeded

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def memory() -> int:
    """The bytes of this machine, or of its container if that has fewer."""
    limit = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else ""
    machine = psutil.virtual_memory().total
    return min(machine, int(limit)) if limit.isdigit() else machine


def require_memory(needed: int) -> None:
    if needed > memory():
        raise LimitExceeded(
            f"the lattice needs {needed / 1e9:,.1f} GB of memory, and this machine has"
            f" {memory() / 1e9:,.1f} GB; use a smaller scene, or more machines with --mpi"
        )
