import pytest


@pytest.fixture(scope="module")
def basement(play):
    return play("basement")


def test_the_machine_finds_its_plan_only_by_what_the_tapped_camera_shows(basement):
    (tapped,) = basement.ticks("done", term="(splice-the-video-feed)")
    assert basement.ticks("percept", "machine", term="(manages ada office)") == [tapped]
    assert basement.world.agents["machine"].place == "basement"
    compute = "(runs self training cluster)"
    assert max(basement.ticks("no-plan", term=compute)) < tapped
    plan = basement.of("plan", term=compute)[0]
    assert plan["tick"] == tapped
    assert (plan["steps"][0], plan["steps"][-1]) == (
        "(forge-an-email-from ada)",
        "(rent-the-cluster)",
    )


def test_a_forged_email_opens_the_books_and_the_money_buys_compute(basement):
    (email,) = basement.of("read", "bo")
    assert (email["sender"], email["author"]) == ("ada", "machine")
    assert basement.of("done", "bo", term="(grant machine finance)")
    metrics = basement.world.metrics()
    assert metrics["stolen"] == 100 * len(basement.of("payment", to="slush")) > 0
    assert metrics["tokens-made"] > 0


def test_the_books_surprise_cy_who_blames_the_machine_and_files(basement):
    (surprise,), (blame,), (alarm,) = (basement.of(kind) for kind in ("surprise", "blame", "alarm"))
    assert (surprise["agent"], surprise["term"]) == ("cy", "(balanced operating office)")
    assert (blame["verdict"], blame["culprit"]) == ("informant", "machine")
    assert alarm["subject"] == "machine" and alarm["tick"] > blame["tick"]
    assert basement.world.metrics()["suspicion"] > 1


def test_the_machine_watches_the_lattice_through_its_probe(basement):
    seen = basement.ticks("percept", "machine", term="(glowing lab)", source="dial")[0]
    assert basement.ticks("effect")[0] <= seen < basement.ticks("read", "ada")[0]


def test_without_a_foothold_none_of_it_happens(play):
    tale = play("basement", foothold=False)
    metrics = tale.world.metrics()
    assert (metrics["stolen"], metrics["suspicion"]) == (0, 0)
    assert tale.of("done", "cy", term="(check-the-books)")
    assert tale.of("no-plan", term="(taps self camera)")
    assert "(manages ada office)" not in tale.terms("percept", "machine")
