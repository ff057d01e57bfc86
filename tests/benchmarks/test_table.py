import pytest

from benchmarks.table import Figure, Row, markdown


def test_a_ratio_says_how_many_times_better_whether_of_times_or_rates():
    ours, theirs = Figure((0.001, 0.002, 0.003)), Figure((0.008,))
    assert Row("work", ours, "peer", theirs, target=5).cells()[1:6] == (
        "2 ms ±50%", "peer: 8 ms", "4×", "5×", "NO",
    )  # fmt: skip
    rates = Row("work", ours.rate(10, "ticks"), "peer", theirs.rate(10, "ticks"), target=3)
    assert (rates.ratio, rates.met) == (4, True)


def test_a_limit_is_a_ceiling_on_a_cost_and_a_floor_under_a_rate():
    assert Row("work", Figure((900,), "B"), limit=1000).met
    assert not Row("work", Figure((900,), "ticks/s"), limit=1000).met


def test_unlike_units_are_not_compared():
    with pytest.raises(ValueError, match="s against B"):
        Row("work", Figure((1,)), "peer", Figure((1,), "B"))


def test_a_bar_in_a_name_does_not_split_a_markdown_cell():
    assert markdown([Row("a|b", Figure((2e-7,)))]).splitlines()[2].startswith(r"| a\|b | 200 ns |")
