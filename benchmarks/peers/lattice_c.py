"""Builds lattice.c with gcc, and drives it."""

import ctypes
import functools
import subprocess
import tempfile
from pathlib import Path

from tickwork.lattice.knobs import DEFAULTS
from tickwork.lattice.substrate import METRICS

FLAGS = ("-O3", "-march=native", "-fopenmp", "-shared", "-fPIC")


@functools.cache
def library() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "lattice.so")
        subprocess.run(
            ["gcc", *FLAGS, Path(__file__).with_name("lattice.c"), "-o", built], check=True
        )
        loaded = ctypes.CDLL(str(built))
    loaded.create.restype = ctypes.c_void_p
    return loaded


class Baseline:
    def __init__(self, side: int, seed: int = 1, **knobs: int) -> None:
        values = (ctypes.c_int * len(DEFAULTS))(*(DEFAULTS | knobs).values())
        self._grid = ctypes.c_void_p(library().create(side, ctypes.c_uint64(seed), values))
        if not self._grid:
            raise MemoryError(f"the C baseline cannot reserve two buffers of {side}³ cells")

    def start(self, scene: str) -> None:
        """Go to tick 0 of `gas` or `knot`."""
        getattr(library(), f"start_{scene}")(self._grid)

    def step(self, ticks: int) -> None:
        library().step(self._grid, ticks)

    def metrics(self) -> dict[str, int]:
        totals = (ctypes.c_int64 * len(METRICS))()
        library().totals(self._grid, totals)
        return dict(zip(METRICS, totals, strict=True))

    def close(self) -> None:
        library().destroy(self._grid)
