import pytest

RINGS = 4


def goals(tale):
    return [event["need"] for event in tale.of("goal")]


@pytest.mark.parametrize("deadline", [4, 12])
def test_the_bell_wins_once_its_urgency_beats_the_round_and_the_next_bay_is_done(play, deadline):
    tale = play("night-ward", ticks=45, deadline=deadline)
    assert goals(tale) == ["round", "bell", "round"]
    outranks = RINGS + deadline // 2  # 0.5 × (1 + 3 × half) is the round's 1, with hysteresis.
    checks = [each["tick"] for each in tale.of("done") if each["term"].startswith("(check")]
    assert tale.ticks("goal")[1] == min(tick for tick in checks if tick > outranks)
    assert len(tale.world.query("(checked ?bay)")) == 4
    assert tale.world.query("(ringing ?room)") == []


@pytest.mark.parametrize("settings", [{"deadline": 1000}, {"commitment": "single-minded"}])
def test_the_bell_waits_for_a_far_deadline_or_a_single_mind(play, settings):
    assert goals(play("night-ward", **settings)) == ["round", "bell"]
