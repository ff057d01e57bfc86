"""A world of classes is a world like any other."""

import enum
import os
import subprocess
import sys

import pytest

import tickwork as tw

MODELS = ["Heath", "Shoal", "Electorate"]


def test_the_digests_are_the_same_with_the_jit_off(zoo):
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    command = [sys.executable, zoo.__file__]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == zoo.digests()


@pytest.mark.parametrize("name", MODELS)
def test_a_run_is_the_same_however_it_is_driven(zoo, name, tmp_path):
    model = getattr(zoo, name)
    whole, world = tw.load(model, seed=9), tw.load(model, seed=9)
    whole.step(20)
    world.step(4, events=True)
    world.step(2, events=3)
    measured = world.metrics()
    world.save(tmp_path / "run.tick")
    for other in tw.load(tmp_path / "run.tick", model=model), world.fork(), whole.fork(6):
        assert other.metrics() == measured
        for _ in range(14):
            other.step()
            other.metrics()
        assert other.digest() == whole.digest()
    whole.rewind(6)
    assert whole.digest() == world.digest() != tw.load(model, seed=10).run(6).digest()
    assert [trial for trial in tw.verify(world) if trial.difference] == []


def test_a_save_needs_its_class(zoo, tmp_path):
    tw.load(zoo.Heath).run(2).save(tmp_path / "run.tick")
    with pytest.raises(tw.BadInput, match="the model 'Heath'"):
        tw.load(tmp_path / "run.tick")
    assert tw.load(tmp_path / "run.tick", plugins=[zoo.Heath]).tick == 2


def counter(rate, with_age=False):
    class Clock(tw.Agent):
        hours: int = 0

        def step(self):
            self.hours += rate * self.model.speed

    if with_age:
        Clock.__annotations__["age"], Clock.age = int, 7

    class Tower(tw.Model):
        speed: int = 1
        kinds = (Clock,)

        def setup(self):
            self.create(Clock)

        @tw.metric
        def hours(self):
            return self.agents()[0].hours

    return Tower


def test_a_reload_keeps_the_state_and_a_rewind_uses_the_old_code():
    world = tw.load(counter(1)).run(3)
    world.reload(speed=2)
    assert world.run(2).metrics() == {"hours": 7}
    world.reload(counter(100, with_age=True))
    assert world.run(1).metrics() == {"hours": 207}
    assert world.agents.table()["age"].to_pylist() == [7]
    assert world.fork(4).metrics() == {"hours": 5}


def test_a_save_goes_on_under_new_code_but_never_shows_another_past(tmp_path):
    from tickwork.classes.program import KNOWN

    known = dict(KNOWN)
    tw.load(counter(3)).run(3).save(tmp_path / "run.tick")
    for identity in KNOWN.keys() - known.keys():
        del KNOWN[identity]
    with pytest.raises(tw.BadInput, match="other code"):
        tw.load(tmp_path / "run.tick", plugins=[counter(1)])
    world = tw.load(tmp_path / "run.tick", model=counter(1))
    assert world.run(1).metrics() == {"hours": 10}
    with pytest.raises(tw.BadInput, match="other code"):
        world.fork(2)


def test_stop_ends_a_run_but_not_a_count_of_steps(zoo):
    world = tw.load(zoo.Electorate, voters=8, seed=2).run(10_000)
    last = world.tick
    assert last < 10_000 and world.finished and world.metrics()["ayes"] in (0, 8)
    assert world.fork(last - 1).finished is False
    world.step(5)
    assert world.tick == last + 5


def test_commands_land_on_their_tick_in_a_run_of_many():
    world = tw.load(counter(1)).run(3)
    world.command("(remove #0)")
    world.command("(spawn clock here)")
    world.step(5)
    assert world.metrics() == {"hours": 5}
    assert world.fork(7).metrics() == {"hours": 4}


def test_why_names_the_line_and_whose_turn_it_was(zoo):
    world = tw.load(zoo.Heath, seed=4)
    events = world.step(6, events=True)
    kill = next(
        e
        for e in events
        if e["event"] == "code" and e["actor"] != e["agent"] and "remove" in e["does"][0]
    )
    (cause,) = world.why(kill["agent"]).find("code")
    assert cause["actor"] == kill["actor"] and cause.text.endswith("prey.remove()")
    hare = next(each for each in world.agents if each.kind == "hare" and each.values["age"] > 0)
    assert "self.age += 1" in hare.why("(age self)")
    assert "young = self.spawn()" in world.why(max(each.id for each in world.agents))
    assert "the model's own code: place.grass = " in world.why(term=f"(grass {hare.place})")


def test_the_table_shows_enums_flags_and_references(zoo):
    table = tw.load(zoo.Heath, seed=4).run(6).agents.table().to_pydict()
    assert set(table["mood"]) == {"calm", "wary", "angry"}
    assert {None} < set(table["mother"]) <= {None, *table["id"]}
    assert set(tw.load(zoo.Electorate).agents.table()["vote"].to_pylist()) == {False, True}


class Beast(tw.Agent):
    hunger: float = 0.0

    def step(self):
        self.hunger += len(self.neighbours(0))
        if self.model.tick == 2:
            self.spawn()


class Park(tw.Model):
    feed: float = 0.25
    kinds = (Beast,)
    world = """
    (attribute fleas (agent) :start 3)
    (kind keeper :idle (wander))
    (agent ada :kind keeper)
    (law feeding :if ((is ?b beast) (> (hunger ?b) 0)) :does ((add (hunger ?b) (- 0 (feed)))))
    """

    def setup(self):
        self.create(Beast)

    def step(self):
        self.activate(Beast)


def test_laws_and_minds_share_the_world_and_see_the_fields():
    world = tw.load(Park, feed=0.5).run(3)
    table = world.agents.table().to_pydict()
    assert table["kind"] == ["keeper", "beast", "beast"]
    assert table["hunger"][1:] == [3.0, 3.0] and table["fleas"] == [3, 3, 3]
    assert [trial for trial in tw.verify(world) if trial.difference] == []


def test_a_sweep_takes_a_class_that_no_worker_could_import():
    results = tw.sweep(counter(1), {"speed": [2, 5]}, ticks=3, workers=2)
    assert results["hours"].to_pylist() == [6, 15]


def homing(*moods):
    mood = enum.Enum("Mood", moods)

    class Pigeon(tw.Agent):
        loft: tw.Place | None = None
        temper: mood

    class Sky(tw.Model):
        side: int = 3
        kinds = (Pigeon,)

        def space(self):
            return tw.Grid(self.side, self.side)

        def setup(self):
            self.create(Pigeon).loft = self.place_at(1, 2)

        def step(self):
            for pigeon in self.agents():
                pigeon.move_to(pigeon.loft)

    return Sky


def test_a_reload_keeps_what_a_place_and_an_enum_mean():
    world = tw.load(homing("calm", "wary"))
    world.reload(side=5)
    assert world.run(1).agents[0].place == "p-1-2"
    with pytest.raises(tw.BadInput, match="holds calm as 1, but the new code has it as 2"):
        world.reload(homing("tame", "calm", "wary"))


def test_code_compiled_as_one_module_runs_as_another_which_cannot_import_it(tmp_path):
    file = tmp_path / "counting.py"
    file.write_text(
        "import tickwork as tw\n"
        "class Counter(tw.Agent):\n"
        "    count: int = 0\n"
        "    def step(self):\n"
        "        self.count += 1\n"
        f"        print(self.count, {str(tmp_path)!r})\n"
        "class Counting(tw.Model):\n"
        "    kinds = (Counter,)\n"
        "    def setup(self):\n"
        "        self.create(Counter)\n"
        "    def step(self):\n"
        "        self.activate(Counter)\n"
    )
    for way in (
        f"sys.path.append({str(tmp_path)!r}); from counting import Counting",
        f"Counting = runpy.run_path({str(file)!r})['Counting']",
    ):
        script = f"import runpy, sys, tickwork; {way}; tickwork.load(Counting).run(2)"
        run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
        assert run.stdout == f"1 {tmp_path}\n2 {tmp_path}\n", run.stderr


def test_nobody_is_created_in_a_blocked_cell_or_moves_into_one():
    class Walker(tw.Agent):
        def step(self):
            self.move_by(1, 0)

    class Jumper(tw.Agent):
        def step(self):
            self.move_to_empty()

    class Lane(tw.Model):
        kinds = (Walker, Jumper)
        world = """(predicate wall (place)) (grid 4 1 :blocked (wall ?p)) (fact (wall p-2-0))
        (on-tick 6 (retract (wall p-2-0)))"""

        def setup(self):
            for _ in range(20):
                self.create(Walker)
            self.create(Jumper)

        def step(self):
            self.activate(Walker)
            self.activate(Jumper)

    world = tw.load(Lane)
    for _ in range(6):
        assert "p-2-0" not in {agent.place for agent in world.agents}
        world.step()
    world.step(3)
    assert {agent.place for agent in world.agents if agent.kind == "walker"} == {"p-3-0"}
