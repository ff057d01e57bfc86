import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

import tickwork as tw
from tickwork.experiments.environment import Environment


class Grazer(tw.Agent):
    energy: int = 4
    heading: int = 0

    def step(self):
        self.move_by(self.heading, 0)
        self.energy += 2 * (self.x == 0) - 1
        if self.energy == 0:
            self.remove()


class Strip(tw.Model):
    kinds = (Grazer,)

    def space(self):
        return tw.Grid(4, 1)

    def setup(self):
        for _ in range(3):
            self.create(Grazer)


def strip(**changed):
    options = {
        "kind": "grazer",
        "actions": [None, "(set (heading self) -1)", "(set (heading self) 1)"],
        "observations": ["(x self)", "(/ (energy self) 2)"],
        "reward": "(energy self)",
        "ticks": 12,
    }
    return Environment(Strip, **options | changed)


def test_it_passes_pettingzoos_own_tests():
    parallel_api_test(strip(), num_cycles=30)
    parallel_seed_test(strip)


def test_those_who_head_for_the_grass_live_and_the_episode_can_be_replayed():
    env = strip()
    env.reset(seed=3)
    ends = {}
    while env.agents:
        seen, rewards, died, cut_short, _ = env.step({"grazer_0": 1, "grazer_1": 2, "grazer_2": 2})
        ends |= {name: (died[name], cut_short[name], rewards[name]) for name in seen}
    energy = env.world.agents[0].values["energy"]
    assert ends == {
        "grazer_0": (False, True, energy),
        "grazer_1": (True, False, 0),
        "grazer_2": (True, False, 0),
    }
    assert seen["grazer_0"].tolist() == [0, energy / 2]
    assert env.world.replay(1).world.digest() == env.world.digest()


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"kind": "grazr"}, "did you mean 'grazer'"),
        ({"actions": ["(sit self)"]}, "unknown effect"),
        ({"reward": "(enrgy self)"}, "enrgy"),
        ({"observations": "(x self)"}, "is a list"),
    ],
)
def test_mistakes_are_found_at_once(changed, cause):
    with pytest.raises(tw.BadInput, match=cause):
        strip(**changed)
