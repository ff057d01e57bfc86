import pytest

import tickwork as tw
from tickwork.core.notation.reader import read_one
from tickwork.truth.storage.values import value_of, write_value
from tickwork.truth.substrate import TruthSubstrate

TOWN = """
(world town) (places market mill) (things bread)
(attribute hp (agent) :start 100 :min 0 :max 100)
(attribute skill (agent) :real true)
(attribute price (place thing) :start 3)
(attribute opinion (agent agent) :real true :min -1 :max 1)
(attribute tax () :real true :start 0.15)
(kind smith :values (hp 60 skill 2.5)) (kind child)
(agent ada :kind smith :values (hp 10)) (agent bo :kind smith) (agent cy :kind child)
(fact (= (price market bread) 9)) (fact (= (opinion ada bo) -0.5))
"""


def cell(world, text):
    vocabulary = world.stage.vocabulary
    term = vocabulary.cell(read_one(text), {})
    return vocabulary.attribute_of(term.predicate), vocabulary.pack(term)


def read(world, text):
    attribute, literal = cell(world, text)
    return attribute.number(value_of(world.stage.get(TruthSubstrate).state, literal))


def test_the_nearest_declaration_gives_the_first_value():
    world = tw.loads(TOWN)
    assert [read(world, f"(hp {name})") for name in ("ada", "bo", "cy")] == [10, 60, 100]
    assert [read(world, f"(skill {name})") for name in ("ada", "bo", "cy")] == [2.5, 2.5, 0]
    assert [read(world, f"(price {place} bread)") for place in ("market", "mill")] == [9, 3]
    assert (read(world, "(opinion ada bo)"), read(world, "(opinion bo ada)")) == (-0.5, 0)
    assert read(world, "(tax)") == 0.15


def test_values_follow_births_and_deaths_and_survive_a_save(tmp_path):
    world = tw.loads(f"{TOWN} (on-tick 1 (remove bo)) (on-tick 3 (spawn smith mill))").run(4)
    assert (read(world, "(hp #3)"), read(world, "(skill #3)")) == (60, 2.5)
    assert len(world.stage.get(TruthSubstrate).state.values.lists.snapshot()["cells"]) == 1
    world.save(tmp_path / "town.tick")
    for other in tw.load(tmp_path / "town.tick"), world.fork():
        assert (other.digest(), read(other, "(price market bread)")) == (world.digest(), 9)


def test_a_watched_cell_has_one_net_change_with_its_clamped_value():
    world = tw.loads(TOWN)
    truth = world.stage.get(TruthSubstrate)
    (hp, ada), (_, bo) = cell(world, "(hp ada)"), cell(world, "(hp bo)")
    truth.watch([hp.predicate])
    for literal, word in (ada, 5), (bo, 1), (ada, 500), (bo, 60):
        write_value(truth.state, literal, word)
    truth.collect_changes()
    assert truth.state.values.changed.values.tolist() == [(ada, 10, 100, 0, -1)]


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ("(attribute hp ())", "declared already"),
        ("(attribute age (agent) :start 0.5)", "whole numbers"),
        ("(attribute age (agent) :min 3 :max 2)", ":min 3"),
        ("(agent di :kind smith :values (hp 101))", ":max 100"),
        ("(agent di :kind smith :values (tax 1))", "not an attribute of one agent"),
        ("(fact (hp ada))", "is a number"),
        ("(fact (= (hp #9) 1))", "beyond the 3"),
    ],
)
def test_a_value_that_cannot_be_held_is_refused(form, cause):
    with pytest.raises(tw.BadInput, match=cause):
        tw.loads(f"{TOWN} {form}")
