import numpy as np
import pytest

import tickwork as tw

WALLS = "(world w) (things key) (predicate wall (place)) (attribute mud (place)) (kind k)\n"
WALLED = "(grid 1 1 :blocked (wall ?p)) (fact (wall p-0-0))"


def cells(world, condition):
    return sorted(row["?p"] for row in world.query(condition))


def test_tiles_give_facts_counts_and_values():
    world = tw.loads(
        WALLS
        + """(grid 3 2) (tiles :rows ("#.é" "~ #")
        :legend ("#" (wall ?p) "é" ((at key ?p 3) (wall ?p)) "~" (= (mud ?p) 2) "x" (wall ?p)))
        (tiles :rows ("~") :legend ("~" (= (mud ?p) 2)) :at p-1-1)"""
    )
    assert cells(world, "(wall ?p)") == ["p-0-0", "p-2-0", "p-2-1"]
    assert cells(world, "(at key ?p 3)") == ["p-2-0"]
    assert cells(world, "(= (mud ?p) 2)") == ["p-0-1", "p-1-1"]


@pytest.mark.parametrize(
    ("rows", "mark"),
    [(["#.", ".#"], "#"), (np.eye(2, dtype=bool), True), (7 * np.eye(2, dtype=int), 7)],
)
def test_the_builder_takes_text_or_an_array(rows, mark, tmp_path):
    world = tw.Builder.from_text(WALLS).grid(2, 2).tiles(rows, {mark: "(wall ?p)"}).build()
    world.save(tmp_path / "w.save")
    assert cells(tw.load(tmp_path / "w.save"), "(wall ?p)") == ["p-0-0", "p-1-1"]


@pytest.mark.parametrize(
    ("text", "at", "cause"),
    [
        ('(grid 2 2) (tiles :rows (".." "...") :legend ("#" (wall ?p)))', '"..."', "3 characters"),
        ('(grid 2 2) (tiles :rows ("..") :legend ("#" (wall ?p)))', '("..")', "2 by 1"),
        ('(grid 1 1) (tiles :rows ("#") :legend ("#" (wal ?p)))', "wal", "unknown predicate"),
        ('(grid 1 1) (tiles :rows (".") :legend ("#" (wal ?p)))', "wal", "unknown predicate"),
        ('(grid 1 1) (tiles :rows (".") :legend ("#"))', '"#"', "stands for nothing"),
        ('(grid 1 1) (tiles :rows (".") :legend ("#" ()))', '"#"', "stands for nothing"),
        ('(grid 1 1) (tiles :rows (".") :legend ("##" (wall ?p)))', '"##"', "one character"),
        ('(grid 1 1) (tiles :rows (".") :legend ("#" (wall p-0-0)))', "(wall p", "of the cell"),
        ('(places a) (tiles :rows (".") :legend ("#" (wall ?p)))', "(tiles", "has none"),
        (f"{WALLED} (agent a :kind k :at p-0-0)", "p-0-0)", "which is blocked"),
        (f"{WALLED} (agents 2 :kind k)", "(agents", "no open cell"),
        ("(grid 1 1 :opaque (holds self key))", "(holds", "opaque to all or none"),
        ("(grid 2 1 :opaque (visible ?p p-0-0 2))", "(visible", "cannot depend"),
        ("(grid 2 1 :blocked (> (uniform 0 1) 0))", "(uniform", "cannot depend"),
    ],
)
def test_a_mistake_in_a_map_has_its_line_and_column(text, at, cause):
    with pytest.raises(tw.BadInput, match=cause) as caught:
        tw.loads(WALLS + text)
    assert f":2:{text.rindex(at) + 1}" in str(caught.value)


@pytest.mark.parametrize("capacity", ["", ":capacity 2"])
def test_nobody_enters_a_blocked_cell_by_any_means(capacity):
    walls = np.random.default_rng(2).random((12, 12)) < 0.85
    builder = tw.Builder.from_text(
        WALLS
        + f"""(grid 12 12 :neighbours 8 :blocked (wall ?p) {capacity})
        (kind walker :idle (wander)) (agents 5 :kind walker) (agents 5 :kind k)
        (law drift :if ((is ?a k)) :does ((wander ?a)))
        (law jump :every 3 :if ((is ?a k)) :does ((move ?a random)))
        (law push :every 2 :if ((is ?a k) (pick ?p (is ?p place))) :does ((move ?a ?p)))
        (law birth :every 5 :does ((spawn k random)))"""
    )
    world, visited = builder.tiles(walls, {True: "(wall ?p)"}).build(), set()
    for _ in range(40):
        assert not world.query("((at ?a ?p) (wall ?p))")
        visited |= {agent.place for agent in world.agents}
        world.step(1)
    assert len(visited) == (~walls).sum()


def walker(grid, orders, more=""):
    world = tw.loads(
        WALLS
        + f"""(grid {grid}) (kind walker :actions (go) :pace 2) {more}
        (agent bo :kind walker :at p-0-0) (on-tick 1 (do bo {orders}))"""
    )
    return [(e["tick"], e["event"]) for e in world.step(20, events=True) if e["event"] in ENDS]


ENDS = "done", "failed"


def test_a_diagonal_step_does_not_cut_a_corner():
    grid, round_it = "2 2 :neighbours 8 :blocked (wall ?p)", [(5, "done"), (7, "done")]
    assert walker(grid, "(go p-1-1)") == [(3, "done")]
    assert walker(grid, "(go p-1-1)", "(fact (wall p-1-0))") == [(3, "failed"), *round_it]


def test_a_step_takes_the_length_of_the_cell_that_it_enters():
    grid, mud = "3 1 :length (+ 1 (/ (mud ?p) 2))", "(fact (= (mud p-1-0) 3))"
    assert walker(grid, "(go p-1-0) (go p-2-0)", mud) == [(7, "done"), (9, "done")]


def test_a_gate_between_neighbours_shuts_the_step():
    gate = "(path p-0-0 p-1-0 :if ((not (wall p-1-0))))"
    assert walker("3 3", "(go p-1-0)", gate) == [(3, "done")]
    assert walker("3 3", "(go p-1-0)", gate + "(fact (wall p-1-0))") == [(3, "failed")]


def test_what_is_visible_follows_walls_within_a_tick():
    world = tw.loads(
        WALLS
        + """(grid 5 1 :opaque (or (wall ?p) (= (x ?p) (- (tick) 1))))
        (predicate seen (place)) (law look :if ((visible p-4-0 ?p 3)) :does ((assert (seen ?p))))"""
    )
    world.command("(assert (wall p-2-0))")
    world.step(1)
    assert cells(world, "(seen ?p)") == ["p-2-0", "p-3-0", "p-4-0"]
    world.step(3)
    assert cells(world, "((is ?p place) (visible p-4-0 ?p 3))") == ["p-3-0", "p-4-0"]


def test_paths_come_and_go_and_are_rewound():
    world = tw.loads(WALLS + "(grid 3 3) (places cave) (changing-paths)")
    built = cells(world, "(path p-1-1 ?p)")
    world.command("(connect p-1-1 cave :length 4)")
    world.command("(disconnect p-1-0 p-1-1)")
    world.step(1)
    assert cells(world, "(path p-1-1 ?p)") == ["cave", "p-0-1", "p-1-2", "p-2-1"]
    assert cells(world, "((is ?p place) (near cave ?p 1))") == ["cave", "p-1-1"]
    assert world.stage.substrates["truth"].view()["edges"].tolist() == [[4, 9, -1], [9, 4, -1]]
    world.rewind(0)
    assert cells(world, "(path p-1-1 ?p)") == built


def test_a_command_to_connect_says_what_the_world_needs():
    with pytest.raises(tw.BadInput, match=r"\(changing-paths\)"):
        tw.loads(WALLS + "(grid 3 1)").command("(connect p-0-0 p-2-0)")


def test_a_patch_keeps_the_walls_and_paths_that_play_has_made(tmp_path):
    text = WALLS + "(grid 4 2 :blocked (wall ?p)) (changing-paths)"
    world = tw.loads(text)
    world.command("(assert (wall p-1-1))")
    world.command("(connect p-0-1 p-3-0)")
    world.step(1)
    patched = tmp_path / "patched.world"
    patched.write_text(
        text.replace("(things", "(predicate new (place)) (things").replace("4 2", "5 2")
    )
    world.reload(patched)
    assert cells(world, "(path p-0-1 ?p)") == ["p-0-0", "p-3-0"]
