import collections

import pytest

import tickwork as tw

WALKERS = """
(predicate bound-for (agent place))
(need errand :if ((bound-for self ?p)) :goal (at self ?p))
(sense eyes :of (at) :range 2 :agents true)
(kind walker :needs (errand) :actions (go)) (kind statue)
(metric arrived (count ?a (bound-for ?a ?p) (at ?a ?p)))
"""


def walker(name, start, end, options=""):
    return f"(agent {name} :kind walker :at {start} :facts ((bound-for self {end})) {options})"


def field(grid, *forms):
    return tw.loads(f"(world field) (grid {grid}) {WALKERS} {' '.join(forms)}")


def run(world, ticks, capacity=1):
    """Nobody jumps, and no cell is ever too full."""
    for _ in range(ticks):
        before = [agent.place for agent in world.agents]
        world.step(1)
        after = [agent.place for agent in world.agents]
        assert max(collections.Counter(after).values()) <= capacity
        for old, new in zip(before, after, strict=True):
            (x, y), (to_x, to_y) = (map(int, place.split("-")[1:]) for place in (old, new))
            assert max(abs(x - to_x), abs(y - to_y)) <= 1
    return world.metrics()["arrived"]


@pytest.mark.parametrize("senses", ["", ":senses (eyes)"])
def test_a_walker_goes_round_a_line_of_people_whether_or_not_it_sees_them(senses):
    line = [f"(agent s{y} :kind statue :at p-3-{y})" for y in range(6)]
    world = field("7 7 :capacity 1", walker("ada", "p-0-1", "p-6-1", senses), *line)
    assert run(world, 40) == 1


@pytest.mark.parametrize("paces", [(1, 1), (3, 3), (2, 5)])
@pytest.mark.parametrize("length", [6, 7])
def test_two_who_meet_in_a_corridor_pass(paces, length):
    end = f"p-{length - 1}-0"
    one = walker("ada", "p-0-0", end, f":pace {paces[0]}")
    other = walker("bo", end, "p-0-0", f":pace {paces[1]}")
    assert run(field(f"{length} 1 :capacity 1", one, other), (length + 2) * max(paces)) == 2


def test_a_ring_of_walkers_turns():
    cells = ["p-0-0", "p-1-0", "p-1-1", "p-0-1"]
    ring = [walker(f"a{at}", cells[at - 1], cells[at]) for at in range(4)]
    assert run(field("2 2 :capacity 1", *ring), 3) == 4


def test_one_who_stands_in_a_corridor_is_not_pushed_aside():
    guard = "(agent guard :kind statue :at p-2-0)"
    world = field("5 1 :capacity 1", walker("ada", "p-0-0", "p-4-0"), guard)
    assert run(world, 30) == 0
    assert [agent.place for agent in world.agents] == ["p-1-0", "p-2-0"]


@pytest.mark.parametrize(("neighbours", "capacity"), [(4, 1), (8, 1), (4, 2)])
def test_two_crowds_get_through_one_gap_from_both_sides(neighbours, capacity):
    fence = [
        f"(agent s{y}-{n} :kind statue :at p-7-{y})" for y in range(9) for n in range(capacity)
    ]
    del fence[4 * capacity : 5 * capacity]
    ends = [(f"p-{x}-{y}", f"p-{14 - x}-{8 - y}") for x in (0, 2, 4) for y in (0, 2, 4, 6, 8)]
    crowd = [walker(f"a{at}", *pair) for at, pair in enumerate(ends + [e[::-1] for e in ends])]
    world = field(f"15 9 :capacity {capacity} :neighbours {neighbours}", *crowd, *fence)
    assert run(world, 150, capacity) == 30


def test_those_who_find_one_seat_taken_go_to_another():
    seats = " ".join(f"(fact (seat p-{x}-0) :known true)" for x in (6, 7, 8, 9))
    world = field(
        "10 3 :capacity 1",
        f"""(predicate seat (place)) (predicate rested (agent)) {seats}
        (action sit (?p - place) :pre ((at self ?p) (seat ?p)) :add ((rested self)))
        (need rest :goal (rested self) :start 1)""",
        *(
            f"(agent a{x} :kind walker :at p-{x}-1 :needs (rest) :actions (go sit))"
            for x in range(4)
        ),
    )
    run(world, 50)
    assert len(world.query("(rested ?a)")) == 4


@pytest.mark.parametrize("start", ["p-0-1", "p-1-1"])
def test_a_walker_goes_round_one_whom_it_sees_standing_without_bumping_into_them(start):
    ward = tw.loads(f"""(world w) (grid 5 3 :capacity 1) (sense eyes :of (at) :sight 8 :agents true)
        (need post :if () :goal (at self p-4-1)) (kind patient) (agent pia :kind patient :at p-2-1)
        (kind nurse :needs (post) :senses (eyes) :actions (go))
        (agent nell :kind nurse :at {start})""")
    kinds = {event["event"] for event in ward.step(8, events=True)}
    assert ward.agents["nell"].place == "p-4-1" and not kinds & {"failed", "surprise"}
