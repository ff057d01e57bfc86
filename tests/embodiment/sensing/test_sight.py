import math
import random

import numpy as np
import pytest

import tickwork as tw
from tests.flow.test_sight import naive_view

SIDE = 13


def xy(place):
    return tuple(map(int, place.split("-")[1:]))


@pytest.mark.parametrize(("wrap", "cone"), [("false", 360), ("true", 360), ("false", 90)])
def test_what_is_believed_to_be_in_view_is_what_is_in_line_of_sight(wrap, cone):
    rng = random.Random(3)
    world = tw.loads(
        f"""(world w) (predicate screen (place)) (predicate coin (place))
        (grid {SIDE} {SIDE} :neighbours 8 :wrap {wrap} :opaque (screen ?p))
        (sense eyes :of (at screen coin) :sight 4 :cone {cone} :agents true)
        (kind k :senses (eyes) :idle (wander) :pace 3) (agent ada :kind k :at p-6-6)
        (kind stray :idle (wander)) (agents 8 :kind stray)"""
    )
    ada, facing = world.agents["ada"], (1, 0)
    for _ in range(70):
        x, y = xy(ada.place)
        for predicate in "screen", "coin", "coin":
            cell = f"p-{(x + rng.randint(-4, 4)) % SIDE}-{(y + rng.randint(-4, 4)) % SIDE}"
            world.command(f"({rng.choice(['assert', 'retract'])} ({predicate} {cell}))")
        world.step(1)
        step = xy(ada.place)[0] - x, xy(ada.place)[1] - y
        facing, (x, y) = step if any(step) else facing, xy(ada.place)
        opaque = np.zeros((SIDE, SIDE), bool)
        for row in world.query("(screen ?p)"):
            opaque[xy(row["?p"])[::-1]] = True
        seen = set()
        for cell in naive_view(opaque, wrap == "true", x, y, 4):
            dx, dy = cell % SIDE - x, cell // SIDE - y
            along = (dx * facing[0] + dy * facing[1]) / math.hypot(*facing)
            if along >= math.hypot(dx, dy) * math.cos(math.radians(cone / 2)) - 1e-9:
                seen.add(f"p-{cell % SIDE}-{cell // SIDE}")
        expected = {
            f"({name} {row['?p']})"
            for name in ("screen", "coin")
            for row in world.query(f"({name} ?p)")
            if row["?p"] in seen
        }
        others = (other for other in world.agents if other != ada and other.place in seen)
        expected |= {f"(at {other.name} {other.place})" for other in others}
        in_view = {term for term, belief in ada.beliefs.items() if belief["in_view"]}
        assert {t for t in in_view if not t.startswith(("(not", "(is", "(at self"))} == expected


ROOM = """(world w) (predicate wall (place)) (predicate window (place))
(grid 3 3 :blocked (or (wall ?p) (window ?p)) :opaque (wall ?p))
(tiles :rows (".{}." ".#." "...") :legend ("#" (wall ?p) "=" (window ?p)))
(sense eyes :of (at wall) :{} 8 :agents true) (kind guard :senses (eyes)) (kind thief)
(agent gus :kind guard :at p-0-0) (agent tom :kind thief :at p-2-0)"""


@pytest.mark.parametrize(
    ("between", "sense", "is_seen"),
    [("#", "sight", False), ("=", "sight", True), ("#", "range", True)],
)
def test_sight_passes_a_window_but_no_wall_and_a_range_goes_round(between, sense, is_seen):
    world = tw.loads(ROOM.format(between, sense))
    world.step(1)
    assert world.agents["gus"].believes("(at tom p-2-0)") == is_seen
    assert world.agents["gus"].believes("(wall p-1-1)")


def test_a_range_does_not_pass_through_a_blocked_cell():
    world = tw.loads(ROOM.format("#", "range").replace(":range 8", ":range 5"))
    world.step(1)
    assert not world.agents["gus"].believes("(at tom p-2-0)")


def test_a_cone_keeps_its_facing_through_a_save(tmp_path):
    world = tw.loads(
        """(world w) (grid 9 1) (predicate coin (place)) (sense eyes :of (coin) :sight 3 :cone 90)
        (kind k :senses (eyes) :actions (go)) (agent ada :kind k :at p-5-0)
        (on-tick 1 (do ada (go p-4-0)))"""
    )
    world.step(3)
    world.save(tmp_path / "w.save")
    again = tw.load(tmp_path / "w.save")
    for each in world, again:
        each.command("(assert (coin p-2-0))")
        each.command("(assert (coin p-6-0))")
        each.step(2)
    assert [again.agents["ada"].believes(f"(coin p-{x}-0)") for x in (2, 6)] == [True, False]
    assert again.digest() == world.digest()


GATE = """(world w) (places home mid) (predicate wall (place)) (predicate gold (place))
(path home mid :if ((not (wall mid))))
(sense eyes :of (wall gold) :range 2) (kind k :senses (eyes)) (agent bo :kind k :at home)"""


def test_what_shuts_a_gate_is_seen_and_nothing_else_beyond_it():
    world = tw.loads(GATE + "(fact (wall mid)) (fact (gold mid))")
    world.step(1)
    assert [world.agents["bo"].believes(f"({p} mid)") for p in ("wall", "gold")] == [True, False]


def test_the_change_that_shuts_a_gate_is_seen_whole():
    world = tw.loads(
        GATE + "(fact (gold mid)) (on-tick 2 (assert (wall mid)) (retract (gold mid)))"
    )
    world.step(2)
    assert [world.agents["bo"].believes(f"({p} mid)") for p in ("wall", "gold")] == [True, False]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(places a) (sense s :of (at) :sight 3)", "sight needs a grid"),
        ("(grid 2 2) (sense s :of (at) :sight 3 :range 1)", "but not both"),
        ("(grid 2 2) (sense s :of (at) :cone 90)", "needs :sight"),
        ("(grid 2 2) (sense s :of (at) :sight 3 :cone 400)", "from 1 to 360"),
    ],
)
def test_a_sense_that_cannot_be_is_refused(text, cause):
    with pytest.raises(tw.BadInput, match=cause):
        tw.loads(f"(world w) {text}")
