"""Minds on a map that is not as they believe."""

import heapq
import random

import pytest

import tickwork as tw

COMMON = """
(things key) (predicate wall (place)) (predicate door (place)) (attribute mud (place))
(predicate bound-for (agent place))
(sense eyes :of (at wall door mud) :sight 3)
(need errand :if ((bound-for self ?p)) :goal (at self ?p))
(action pick-up (?p - place) :pre ((at self ?p) (at key ?p)) :does ((take key ?p) (put key self)))
(action dig (?p - place) :pre ((near self ?p 1) (wall ?p)) :del ((wall ?p)))
"""
TERRAIN = """:blocked (or (wall ?p) (and (door ?p) (not (holds self key))))
:opaque (wall ?p) :length (+ 1 (mud ?p))"""
START = 2
"""The tick on which the first step begins."""
LEGEND = '("#" (wall ?p) "+" (door ?p) "k" (at key ?p) "~" (= (mud ?p) 5))'


def cell_of(rows, mark):
    return next(f"p-{row.index(mark)}-{y}" for y, row in enumerate(rows) if mark in row)


def text_of(rows, known="true", actions="go", senses="eyes", grid="", more=""):
    """Ada starts at `a`, and wants to be at `z`."""
    drawn = " ".join(f'"{row}"' for row in rows)
    return f"""(world w) {COMMON} (grid {len(rows[0])} {len(rows)} {TERRAIN} {grid})
    (tiles :rows ({drawn}) :legend {LEGEND} :known {known})
    (kind walker :needs (errand) :actions ({actions}) :senses ({senses}))
    (agent ada :kind walker :at {cell_of(rows, "a")} :facts ((bound-for self {cell_of(rows, "z")})))
    {more}"""


def journey(rows, ticks=120, **options):
    """The tick on which she arrives, and what happened to her."""
    world, events = tw.loads(text_of(rows, **options)), []
    while world.agents["ada"].place != cell_of(rows, "z") and world.tick < ticks:
        events += world.step(1, events=True)
    arrived = world.agents["ada"].place == cell_of(rows, "z")
    return world.tick if arrived else None, [e for e in events if e.get("agent") == "ada"]


def count(events, kind):
    return sum(event["event"] == kind for event in events)


def quickest(rows, diagonal):
    def length(x, y):
        is_inside = 0 <= x < len(rows[0]) and 0 <= y < len(rows)
        return {"#": 0, "+": 0, "~": 6}.get(rows[y][x], 1) if is_inside else 0

    queue, seen = [(0, *map(int, cell_of(rows, "a").split("-")[1:]))], set()
    while queue:
        ticks, x, y = heapq.heappop(queue)
        if rows[y][x] == "z":
            return ticks
        if (x, y) not in seen:
            seen.add((x, y))
            for dx, dy in ((dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)):
                is_step = (diagonal or not dx * dy) and length(x + dx, y) and length(x, y + dy)
                if is_step and length(x + dx, y + dy):
                    heapq.heappush(queue, (ticks + length(x + dx, y + dy), x + dx, y + dy))
    return None


def random_rows(seed):
    rng = random.Random(seed)
    cells = rng.choices(".#+~", (13, 4, 1, 3), k=14 * 9)
    cells[0], cells[-1 - rng.randrange(30)] = "a", "z"
    return ["".join(cells[at : at + 14]) for at in range(0, len(cells), 14)]


@pytest.mark.parametrize("seed", range(16))
def test_one_who_knows_the_map_takes_a_quickest_route_and_one_who_does_not_gets_there(seed):
    rows, grid = random_rows(seed), f":neighbours {4 + 4 * (seed % 2)}"
    least = quickest(rows, seed % 2)
    arrival, events = journey(rows, grid=grid)
    assert arrival == (least and least + START)
    assert count(events, "failed") == count(events, "surprise") == 0
    for senses in "eyes", "":
        arrival, _ = journey(rows, 500, grid=grid, known="false", senses=senses)
        assert (arrival is None) == (least is None)


YARD = ["a.........z", ".#########.", "..........."]


def test_a_wall_that_goes_up_unseen_is_a_surprise_when_it_is_seen():
    arrival, events = journey(YARD, more="(on-tick 2 (assert (wall p-7-0)))")
    (surprise,) = (event for event in events if event["event"] == "surprise")
    assert (surprise["tick"], surprise["term"]) == (START + 4, "(not (wall p-7-0))")
    assert count(events, "failed") == 0
    assert arrival == START + 4 + 1 + 4 + 14, "she stops for a tick to plan afresh"


def test_one_without_eyes_feels_the_wall_once():
    arrival, events = journey(YARD, senses="", more="(on-tick 2 (assert (wall p-7-0)))")
    assert arrival
    assert count(events, "failed") == 1


def test_two_minds_route_over_their_own_maps():
    others = """(fact (wall p-7-0))
    (agent bo :kind walker :at p-0-0 :facts ((bound-for self p-10-0))) (belief (bo) (wall p-7-0))"""
    world = tw.loads(text_of(YARD, more=others))
    world.step(START + 1)
    assert [agent.place for agent in world.agents] == ["p-1-0", "p-0-1"]


def test_mud_that_comes_into_view_is_avoided():
    rows = ["a.....~~~.z", "..........."]
    assert journey(rows, known="false")[0] == START + 12


def test_a_key_is_fetched_for_a_door_and_not_for_a_wall():
    rows = ["a..#.z", "...+..", "k..#.."]
    assert journey(rows, actions="go pick-up")[0] == START + 2 + 1 + 7
    walled, events = journey([row.replace("+", "#") for row in rows], actions="go pick-up")
    assert (walled, count(events, "act")) == (None, 0)


def test_a_wall_is_dug_through_where_it_is_thinnest():
    arrival, events = journey(["a.###.z", "..###..", "..#...."], actions="go dig")
    assert arrival
    dug = [e["term"] for e in events if e["event"] == "done" and e["term"].startswith("(dig")]
    assert dug == ["(dig p-2-2)"]


def test_a_goal_that_was_shelved_is_taken_up_when_a_wall_is_seen_to_fall():
    assert journey(["a.#.z"], more="(on-tick 9 (retract (wall p-2-0)))")[0] == 10 + 4


def test_a_bridge_is_used_once_it_is_seen():
    rows, bridge = ["a....#.z"], "(on-tick 5 (connect p-{}-0 p-6-0 :length 2))"
    assert journey(rows, more=bridge.format(3))[0] == 6 + 3 + 2 + 1
    assert journey(rows, more=bridge.format(4))[0] is None


@pytest.mark.parametrize("senses", ["eyes", ""])
def test_a_path_that_is_gone_is_gone_round(senses):
    arrival, events = journey(YARD, senses=senses, more="(on-tick 2 (disconnect p-7-0 p-6-0))")
    assert arrival
    assert count(events, "failed") == (0 if senses else 1)


def test_a_wall_that_all_know_is_not_remembered_again():
    rows = ["#" * 60, "a" + "." * 58 + "z"]
    world = tw.loads(text_of(rows))
    world.step(70)
    minds = world.stage.substrates["minds"].state.minds
    assert world.agents["ada"].believes("(wall p-0-0)")
    assert len(minds.beliefs[0]) + len(minds.records[0]) + len(minds.values.own[0]) < 25


def test_a_mind_judges_path_on_the_map_that_it_believes():
    more = """(predicate swept (place)) (on-tick 1 (connect p-1-1 p-3-0))
    (action sweep (?h ?p - place) :pre ((at self ?h) (path ?h ?p)) :add ((swept ?p)))
    (need tidy :if ((at self ?h) (path ?h ?p)) :goal (swept ?p))
    (agent bo :kind walker :at p-1-1 :needs (tidy) :actions (sweep))"""
    world = tw.loads(text_of(["a#.z", "..+.", "...."], more=more))
    world.step(20)
    assert sorted(row["?p"] for row in world.query("(swept ?p)")) == ["p-0-1", "p-1-2", "p-3-0"]


def test_why_names_the_cell_that_will_stop_a_step():
    world = tw.loads(text_of(["a.z"], senses="", more="(fact (wall p-1-0))"))
    world.step(START)
    answer = str(world.why("ada"))
    assert "p-1-0 is blocked: (or (wall p-1-0)" in answer
    assert "there is no way out of p-0-0" in answer


def test_why_says_where_a_mind_believes_that_it_is_walled_off():
    world = tw.loads(text_of(["a.#..", "..#.z", "..#.."]))
    world.step(5)
    assert "as far as p-1-1, and believes that the way on to p-2-1 is" in str(world.why("ada"))
