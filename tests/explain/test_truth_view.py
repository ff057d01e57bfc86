"""What an explanation says is really so agrees with the world."""

import pytest

import tickwork as tw


@pytest.fixture(scope="module")
def basement():
    return tw.load("basement").run(45)


def test_a_betrayal_that_a_query_finds_is_really_so(basement):
    assert basement.query("(betrayed machine cy)")
    assert basement.why("cy", "(betrayed machine self)")["really"]


def test_a_mind_with_open_needs_has_not_shelved_every_goal(basement):
    assert "turns to the next" in str(basement.why("machine", tick=1))


def test_a_forged_message_is_put_down_to_its_author(basement):
    assert "as from ada [really sent by machine]" in str(basement.why("bo"))


def test_questions_about_a_far_place_a_denial_and_a_bare_term_get_plain_answers():
    world = tw.load("empty-cave").run(3)
    assert "river is not next to cave" in str(world.why("ada", "(go river)"))
    denial = world.run(5).why("ada", "(not (at fish cave))")
    assert denial["believed"] and denial.children and "instead" not in str(denial)
    with pytest.raises(tw.BadInput, match=r"as in \(at fish cave\)"):
        world.why("ada", "at fish cave")
