import pytest

import tickwork as tw

DUSK, FOX, DAWN = 45, 50, 60


@pytest.fixture(scope="module")
def colony(play):
    return play("colony")


def test_wood_is_hauled_and_made_into_chairs_that_are_sold_on_both_days(colony):
    for joiner in ("ada", "eli"):
        sales = colony.ticks("done", joiner, term="(sell-chair-to dee)")
        assert sales[0] < DUSK and sales[-1] > DAWN + 10
        assert colony.world.agents[joiner].holds["coin"] == 5 * len(sales)
    assert colony.world.agents["dee"].holds["chair"] == colony.world.metrics()["sales"]


def test_the_workers_sleep_at_night_and_only_then(colony):
    for worker in ("ada", "bo", "cy", "eli"):
        bedtimes = colony.ticks("act", worker, term="(sleep)")
        assert bedtimes and all(tick % DAWN >= DUSK for tick in bedtimes)


def test_nobody_passes_the_gate_between_dusk_and_dawn(colony):
    arrivals = colony.ticks("done", term="(go woods)")
    assert max(arrivals) > DAWN
    assert not [tick for tick in arrivals if tick % DAWN > DUSK]
    assert colony.of("stop", term="(go woods)", cause="futile")


def test_the_guard_looks_into_each_noise(colony):
    assert colony.ticks("done", "gus", term="(search market)") == [FOX + 4, FOX + DAWN + 4]
    assert colony.ticks("percept", "gus", term="(not (noisy market))") == [FOX + 4, FOX + DAWN + 4]


@pytest.mark.parametrize("seed", range(3))
def test_goods_are_conserved_when_there_are_too_few_to_go_round(seed):
    world = tw.load("colony", seed=seed, trees=7)
    for _ in world.ticks(DUSK):
        goods = world.metrics()
        assert (goods["wood"] + 3 * goods["chairs"], goods["coins"]) == (7, 100)
    assert goods["chairs"] > 0
