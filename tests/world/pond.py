"""A small substrate, with no kernels, on which the world's own machinery is tested."""

import numpy as np

import tickwork as tw
from tickwork.core.rows import Array
from tickwork.core.state import Tables, require, stored
from tickwork.core.substrate import Effect, Substrate

POND = """
(param fish 3)
(world pond :seed 5 :ticks 20)
(pond $fish)
(on-tick 4 (net 2))
(metric nets (count-events net))
"""


class Water(Tables):
    fish: Array[np.int64]
    nets: int


class Net(Effect):
    def __init__(self, water, count):
        self.water, self.count = water, count

    def refusals(self, batch):
        return {0: "too few fish"} if self.count > len(self.water.fish) else {}

    def apply(self, batch):
        self.water.fish = self.water.fish[self.count :].copy()
        self.water.nets += 1


class Pond(Substrate):
    heads = ("pond",)

    def declare(self):
        self.state = Water()
        self.stage.verbs["net"] = lambda form, _: Net(self.state, form.parts(1)[0][0].integer())
        self.stage.tallies["net"] = lambda: self.state.nets
        self.stage.metrics["fish"] = lambda: len(self.state.fish)
        self.stage.metrics["weight"] = lambda: self.state.fish.sum() / 8

    def build(self):
        self.stage.read_each("pond", self._read)

    def _read(self, form):
        self.stock = form.parts(1)[0][0].integer()

    def begin(self):
        self.state.fish = np.arange(self.stock)

    def step(self):
        fish, stage = self.state.fish, self.stage
        fish[:] = (fish * 31 + stage.seed * stage.tick + len(fish)) % 1009
        if stage.tick % 3 == 0:
            self.state.fish = np.append(fish, stage.tick % 1009)[-100_000:]
            if stage.events is not None:
                stage.events.append(
                    {"tick": stage.tick, "agent": None, "event": "hatch", "term": "fish"}
                )

    def validate(self, snapshot):
        require(stored(snapshot, "fish", np.int64, 1) >= 0, "fish")


def build():
    return tw.Builder.from_text(POND).use(Pond)


def pond(**options):
    return tw.loads(POND, plugins=[Pond], **options)


MODEL = f"{__file__}:build"
