import pytest

ERRAND = "(macro (withdraw ?a) (withdraw ?a) (buy-coffee ?b) (drink))"
CLOSING = 150


@pytest.fixture(scope="module")
def commuter(play):
    return play("commuter")


def test_habits_at_least_halve_the_fuel_for_each_coffee(play, commuter):
    habitual = commuter.world.metrics()
    thoughtful = play("commuter", compiles_above="never").world.metrics()
    assert habitual["coffees"] == thoughtful["coffees"] > 10
    assert habitual["fuel"] * 2 <= thoughtful["fuel"]


def test_a_habit_learned_at_one_cafe_serves_at_another(commuter):
    (learned,) = commuter.ticks("learn", term=ERRAND)
    visits = commuter.ticks("done", term="(buy-coffee station-cafe)")
    assert learned < CLOSING < visits[0]
    plans = [plan for plan in commuter.of("plan") if "(buy-coffee station-cafe)" in plan["steps"]]
    assert {plan["by"] for plan in plans} == {"macro"}


def test_the_habit_that_needs_the_lost_kettle_is_forgotten(commuter):
    brewing = commuter.terms("learn")[0]
    assert "brew" in brewing
    assert commuter.terms("forget") == [brewing]
