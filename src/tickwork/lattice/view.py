"""A picture of a lattice for plots and the viewer, of a size that does not grow with it."""

from typing import Any

import numpy as np

from tickwork.lattice.knobs import KNOBS
from tickwork.lattice.lattice import Lattice
from tickwork.lattice.ledger import ENERGY_ACCOUNTS

POINTS = 20_000
PIXELS = 256
CHUNKS = 256
"""The most chunks that are read for the points. A slice reads four times as many."""


def view(lattice: Lattice) -> dict[str, Any]:
    cells, energy = lattice.sample("energy", CHUNKS)
    shown = np.sort(np.argsort(-energy, kind="stable")[:POINTS])
    z = int(np.bincount(cells[:, 2], energy).argmax()) if len(cells) else lattice.torus.z // 2
    ledger, values = lattice.ledger(), lattice.knobs
    return {
        "side": list(lattice.torus),
        "points": cells[shown],
        "values": energy[shown],
        "slice": section(lattice, z),
        "slice_z": z,
        "knobs": {n: {"value": values[n], "low": k.low, "high": k.high} for n, k in KNOBS.items()},
        "ledger": {account: ledger[account] for account in (*ENERGY_ACCOUNTS, "vent")},
    }


def section(lattice: Lattice, z: int) -> Any:
    """The energy in a plane, as `[y, x]`. On a large torus a pixel sums a square of cells."""
    width, height, _ = lattice.torus
    cells, energy = lattice.sample("energy", 4 * CHUNKS, (0, 0, z), (width - 1, height - 1, z))
    across, down = -(-width // PIXELS), -(-height // PIXELS)
    pixels = np.zeros((-(-height // down), -(-width // across)), np.int64)
    np.add.at(pixels, (cells[:, 1] // down, cells[:, 0] // across), energy)
    return pixels
