"""Tickwork: one deterministic clock for flows, minds and a conserved lattice.

Each name is imported when it is first used, so that `tickwork --help` need not wait for Numba.
"""

import importlib
from typing import TYPE_CHECKING, Any

from tickwork.core.release import VERSION

if TYPE_CHECKING:
    from tickwork.classes.api import Agent as Agent
    from tickwork.classes.api import Model as Model
    from tickwork.classes.api import Place as Place
    from tickwork.classes.api import metric as metric
    from tickwork.classes.spaces import Grid as Grid
    from tickwork.classes.spaces import Network as Network
    from tickwork.classes.spaces import Space as Space
    from tickwork.core.errors import BadInput as BadInput
    from tickwork.core.substrate import Substrate as Substrate
    from tickwork.experiments.sweep import sweep as sweep
    from tickwork.lattice.lattice import Lattice as Lattice
    from tickwork.world.compare import diff as diff
    from tickwork.world.compare import verify as verify
    from tickwork.world.load import load as load
    from tickwork.world.load import loads as loads
    from tickwork.world.model.builder import Builder as Builder
    from tickwork.world.plugins.now import Now as Now
    from tickwork.world.plugins.plugins import daemon as daemon
    from tickwork.world.plugins.plugins import percept_filter as percept_filter
    from tickwork.world.plugins.senses import Senses as Senses
    from tickwork.world.world import World as World

__version__ = VERSION

_HOMES = {
    "Agent": "classes.api",
    "BadInput": "core.errors",
    "Builder": "world.model.builder",
    "Grid": "classes.spaces",
    "Lattice": "lattice.lattice",
    "Model": "classes.api",
    "Network": "classes.spaces",
    "Now": "world.plugins.now",
    "Place": "classes.api",
    "Senses": "world.plugins.senses",
    "Space": "classes.spaces",
    "Substrate": "core.substrate",
    "World": "world.world",
    "daemon": "world.plugins.plugins",
    "diff": "world.compare",
    "load": "world.load",
    "loads": "world.load",
    "metric": "classes.api",
    "percept_filter": "world.plugins.plugins",
    "sweep": "experiments.sweep",
    "verify": "world.compare",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tickwork' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"tickwork.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
