import pytest

SEEDS = range(1, 13)
THEFT = "(stole tom gem p-10-1)"


@pytest.fixture(scope="module")
def towns(play):
    return [play("whodunit", seed=seed) for seed in SEEDS]


def arrested(town):
    deeds = (term.strip("()").split() for term in town.terms("done", "gus"))
    return [deed[1] for deed in deeds if deed[0] == "arrest"]


def test_the_guard_makes_one_arrest_which_is_sometimes_wrong(towns):
    assert {tuple(arrested(town)) for town in towns} == {("tom",), ("fern",)}


def test_everyone_dates_the_theft_rightly_and_only_those_who_could_see_it_are_witnesses(towns):
    for town in towns:
        (tick,) = town.ticks("done", "tom", term="(steal p-10-1)")
        then = town.world.fork(tick)
        in_sight = {row["?who"] for row in then.query("(visible ?who p-10-1 7) (is ?who agent)")}
        for agent in town.world.agents:
            for memory in agent.memories(THEFT):
                assert memory["tick"] == tick
                assert not memory["witnessed"] or agent.name in in_sight


def test_the_thief_never_confesses_nor_believes_his_own_story(towns):
    for town in towns:
        assert "(stole self gem p-10-1)" not in town.terms("say", "tom")
        assert not town.world.agents["tom"].believes("(stole fern gem p-10-1)")


def test_why_traces_a_false_arrest_to_the_thief(towns):
    for town in (town for town in towns if arrested(town) == ["fern"]):
        why = town.world.agents["gus"].why("(stole fern gem p-10-1)", past=False)
        assert "told by tom" in why or "had it from tom" in why
        assert [each["agent"] for each in why.find("lie")] == ["tom"]
