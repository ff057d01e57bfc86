from importlib.resources import files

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


def test_without_reservations_the_audit_finds_work_in_vain(tmp_path):
    text = (files("tickwork") / "worlds/outpost.world").read_text(encoding="utf-8")
    text = text.replace("(skill self)) :reserves (?p)", "(skill self))")
    (tmp_path / "scramble.world").write_text(text, encoding="utf-8")
    assert audit(1, 200, str(tmp_path / "scramble.world"))["in vain"] > 0
