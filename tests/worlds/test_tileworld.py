import tickwork as tw


def lead(robot, rival, change):
    """How much more effective one robot is than another, on average, given the same draws."""

    def effectiveness(kind, seed):
        world = tw.load("tileworld", robot=kind, change=change, seed=seed, unattended=True)
        return world.run(2000).metrics()["effectiveness"]

    return sum(effectiveness(robot, seed) - effectiveness(rival, seed) for seed in range(1, 5)) / 4


def test_boldness_beats_caution_in_a_slow_world_and_loses_in_a_fast_one():
    assert lead("blind", "cautious", 0.02) > 0 > lead("blind", "cautious", 0.3)


def test_only_a_blind_robot_walks_on_to_holes_that_have_closed(play):
    def wasted(robot):
        tales = (play("tileworld", robot=robot, change=0.2, seed=seed) for seed in range(1, 5))
        return [len(tale.of("failed")) for tale in tales]

    assert min(wasted("blind")) > 0
    assert sum(wasted("blind")) > 3 * 4
    assert wasted("single-minded") == [0, 0, 0, 0]
