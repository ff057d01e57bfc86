"""Mesa's own example models, set to the parameters of their twins in `examples/gallery`.

None collects data or prepares a picture, since the twins do not while they are timed.
"""

import contextlib
import functools
import runpy
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
from mesa import DataCollector, examples
from mesa.examples.basic.virus_on_network import model as virus
from mesa.experimental.devs import ABMSimulator

GALLERY = Path(__file__).parents[2] / "examples" / "gallery"


class Twin(NamedTuple):
    make: Callable
    """Takes a seed, and the gallery model's own parameters."""
    metrics: Callable = lambda model: {}


class _Silent(DataCollector):
    def collect(self, model):
        self._agent_records[model.steps] = []


def _quiet(model):
    model.datacollector = _Silent()
    return model


class _Flock(examples.BoidFlockers):
    def step(self):
        self.agents.shuffle_do("step")


def _boids(seed, birds=200, side=100, vision=5):
    return _Flock(birds, side, side, vision=vision, separation=1, seed=seed)


def _schelling(seed, side=40, households=1000, radius=1, alike=3):
    """Mesa's households want a share of their neighbours, and not a number."""
    share, density = alike / ((2 * radius + 1) ** 2 - 1), households / side**2
    return _quiet(examples.Schelling(side, side, density, 0.5, share, radius, seed))


def _wolf_sheep(seed, side=25, flock=60, pack=40, regrowth=20, sheep_births=0.2, wolf_births=0.1):
    sizes = side, side, flock, pack, sheep_births, wolf_births
    return _quiet(examples.WolfSheep(*sizes, 13, True, regrowth, 5, seed, ABMSimulator()))


def _civil_violence(seed, side=40, vision=7, legitimacy=0.8):
    sight = {"citizen_vision": vision, "cop_vision": vision}
    model = examples.EpsteinCivilViolence(
        side, side, **sight, legitimacy=legitimacy, max_jail_term=30, seed=seed
    )
    return _quiet(model)


def _move_or_stay(move):
    """Mesa's trader fails if it sees no free cell."""
    with contextlib.suppress(ValueError):
        move()


def _sugarscape(seed, population=200):
    with mock.patch("numpy.genfromtxt", return_value=_SUGAR.astype(float)):
        model = examples.SugarscapeG1mt(initial_population=population, seed=seed)
    for trader in model.agents:
        trader.move = functools.partial(_move_or_stay, trader.move)
    return _quiet(model)


def _virus(seed, nodes=200):
    """Mesa's example draws its graph from Python's global generator."""
    graph = virus.nx.erdos_renyi_graph(nodes, 3 / nodes, seed)
    with mock.patch.object(virus.nx, "erdos_renyi_graph", return_value=graph):
        return _quiet(virus.VirusOnNetwork(nodes, 3, 5, seed=seed))


def _company(model):
    seen = [len(bird.get_neighbors_in_radius(bird.vision)[0]) for bird in model.agents]
    return {"company": np.mean(seen)}


_SUGAR = runpy.run_path(str(GALLERY / "sugarscape.py"))["SUGAR"]

TWINS = {
    "boids.py": Twin(_boids, _company),
    "schelling.py": Twin(_schelling),
    "wolf_sheep.py": Twin(_wolf_sheep),
    "boltzmann.py": Twin(
        lambda seed, people=100: _quiet(examples.BoltzmannWealth(people, seed=seed)),
        lambda model: {"gini": model.compute_gini()},
    ),
    "life.py": Twin(
        lambda seed, side=50: examples.ConwaysGameOfLife(side, side, seed=seed),
        lambda model: {"living": sum(cell.is_alive for cell in model.agents)},
    ),
    "virus.py": Twin(
        _virus,
        lambda m: {"infected": virus.number_infected(m), "resistant": virus.number_resistant(m)},
    ),
    "prisoners_dilemma.py": Twin(
        lambda seed, side=50: _quiet(examples.PdGrid(side, side, seed=seed)),
        lambda model: {"cooperators": sum(player.move == "C" for player in model.agents)},
    ),
    "civil_violence.py": Twin(
        _civil_violence, lambda model: {"active": model.ACTIVE, "jailed": model.ARRESTED}
    ),
    "sugarscape.py": Twin(
        _sugarscape,
        lambda m: {"traders": len(m.agents), "volume": sum(len(a.prices) for a in m.agents)},
    ),
}


def advance(model, ticks):
    if simulator := getattr(model, "simulator", None):
        simulator.run_for(ticks)
    for _ in range(0 if simulator else ticks):
        model.step()
