def test_the_surprise_comes_long_after_the_act_and_is_blamed_on_the_rule(play):
    tale = play("trapper")
    (failure,), (surprise,), (blame,) = tale.of("failed"), tale.of("surprise"), tale.of("blame")
    assert (failure["term"], surprise["term"]) == ("(set-a-snare ridge)", "(snared ridge)")
    assert surprise["tick"] == tale.ticks("done", term="(go ridge)")[1] > failure["tick"] + 30
    assert (blame["term"], blame["culprit"]) == ("(at game ridge)", "tracks-mean-game")
    assert tale.world.agents["ada"].believes("(snared brook)")


def test_an_expectation_that_has_lapsed_gives_no_surprise(play):
    tale = play("trapper", patience=20)
    assert tale.of("percept", term="(not (snared ridge))")
    assert tale.of("surprise") == []
