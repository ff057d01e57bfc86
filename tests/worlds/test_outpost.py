from benchmarks.colony import audit


def test_nobody_starves_no_job_is_done_twice_or_left_reserved_and_thought_keeps_up():
    found = audit(seed=1, ticks=2000)
    assert found["jobs"] > 15
    assert found["starved"] == found["in vain"] == found["left reserved"] == found["gave up"] == 0
    assert found["waiting"] < 0.02 * found["mind-ticks"]


def test_colonists_haul_build_arm_themselves_and_see_off_a_raid(play):
    tale = play("outpost")
    deeds = {term.strip("()").split()[0] for term in tale.terms("done")}
    assert deeds >= {"fell", "stack", "build", "smelt", "hammer", "eat", "sleep", "strike"}
    assert tale.world.query("(wall p-15-5) (wall p-15-6) (wall p-15-7)")
    assert not tale.world.query("(is ?r raider)")
