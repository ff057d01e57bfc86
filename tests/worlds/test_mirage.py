import pytest


@pytest.fixture(scope="module")
def mirage(play):
    return play("mirage")


def test_the_illusion_leads_ada_to_a_surprise_that_she_blames_on_her_eyes(mirage):
    assert mirage.world.query("(at water salt-pan)") == []
    assert mirage.of("plan", "ada")[0]["steps"][-1] == "(drink salt-pan)"
    (surprise,), (blame,) = mirage.of("surprise"), mirage.of("blame")
    assert (surprise["agent"], surprise["term"]) == ("ada", "(at water salt-pan)")
    assert [surprise["tick"]] == mirage.ticks("done", term="(go salt-pan)")
    assert (blame["verdict"], blame["culprit"]) == ("sense", "sight")


def test_bo_sees_only_the_shimmer_and_drinks_first(mirage):
    assert "(shimmering salt-pan)" in mirage.terms("percept", "bo")
    assert "(at water salt-pan)" not in mirage.terms("percept", "bo")
    assert [event["agent"] for event in mirage.of("done", term="(drink well)")] == ["bo", "ada"]
