import pytest

import tickwork as tw

MEADOW = """
(world meadow)
(grid 6 4)
(attribute grass (place) :start 2)
(attribute age (agent))
(kind hare)
(kind fox)
(agents 5 :kind hare :at random)
(agent red :kind fox :at p-5-1)
(law age :if ((is ?a hare)) :does ((add (age ?a) 1)))
(metric years (sum ?a (age ?a)))
"""


def test_a_plot_has_the_map_as_it_stands_and_the_whole_curve():
    world = tw.loads(MEADOW).run(4)
    digest = world.digest()
    figure = world.plot()
    chart, curve = figure.axes[:2]
    dots = {each.get_label(): each.get_offsets().tolist() for each in chart.collections}
    assert len(dots["hare"]) == 5 and [int(at) for at in dots["fox"][0]] == [5, 1]
    assert chart.images[0].get_array().shape == (4, 6)
    assert curve.lines[0].get_xydata().tolist() == [[tick, 5 * tick] for tick in range(5)]
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert (world.tick, world.digest()) == (4, digest)


def test_a_plot_colours_by_any_attribute():
    world = tw.loads(MEADOW).run(2)
    dots = world.plot("age", shade="", metrics=False).axes[0].collections[-1]
    assert dots.get_array().tolist() == [2, 2, 2, 2, 2, 0]
    with pytest.raises(tw.BadInput, match="did you mean 'age'"):
        world.plot("aeg")


def test_a_record_of_agents_has_a_row_for_each_on_each_tick():
    table = tw.loads(MEADOW).record(3, every=2, agents=["kind", "age"]).to_pydict()
    assert list(table) == ["tick", "id", "kind", "age"]
    assert table["tick"] == [0] * 6 + [2] * 6 + [3] * 6
    assert table["age"][6:] == [2] * 5 + [0] + [3] * 5 + [0]


def test_a_misspelt_column_is_refused_before_the_run():
    world = tw.loads(MEADOW).run(1)
    with pytest.raises(tw.BadInput, match="unknown column 'aeg'"):
        world.record(5, agents=["aeg"])
    assert world.tick == 1
