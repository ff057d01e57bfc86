import json
import random
import threading

import pytest

import tickwork as tw
from tests.viewer.conftest import PATIENCE, hooked
from tickwork.viewer import director
from tickwork.viewer.timeline import MOST_SAMPLES


def test_any_mix_of_scrubbing_and_commands_gives_the_run_of_the_commands_that_stand(view, pond):
    client, dice = view(pond.fork()), random.Random(4)
    tick, horizon, standing = 0, 0, []
    for _ in range(30):
        if dice.random() < 0.35:
            command = f"(put fish shore {dice.randint(1, 99)})"
            client.ask("command", text=command)
            standing = [(at, text) for at, text in standing if at < tick + (tick == horizon)]
            standing, horizon = [*standing, (tick, command)], tick
        else:
            tick = dice.choice([horizon, dice.randrange(300)])
            horizon = max(horizon, tick)
            assert client.seek(tick)["horizon"] == horizon
        plain = pond.fork()
        for at, command in (each for each in standing if each[0] < tick):
            plain.step(at - plain.tick)
            plain.command(command)
        plain.step(tick - plain.tick)
        assert client.ask("digest") == plain.digest()


def test_a_bad_command_in_the_past_keeps_the_future(view, pond):
    client = view(pond)
    client.seek(20)
    client.seek(5)
    assert (
        "did you mean 'fish'" in client.post("api", op="command", text="(put fsh deep 1)")["error"]
    )
    assert client.seek(5)["horizon"] == 20


def test_a_command_in_the_past_cuts_the_chart_and_the_story(view, pond):
    client = view(pond)
    client.seek(20)
    client.seek(5)
    client.ask("command", text="(put fish deep 100)")
    client.seek(7)
    scene = client.scene()
    assert scene["curves"]["series"][0]["values"] == [3, 4, 5, 6, 7, 8, 109, 110]
    ticks = [line[0] for line in scene["story"]]
    assert ticks == sorted(ticks)
    assert ticks[-1] <= 7


def test_a_chart_of_a_long_run_stays_small_and_right(view, pond):
    client = view(pond)
    client.seek(5 * MOST_SAMPLES)
    curves = client.scene()["curves"]
    assert MOST_SAMPLES / 2 <= len(curves["ticks"]) <= MOST_SAMPLES
    assert curves["series"][0]["values"] == [3 + tick for tick in curves["ticks"]]


def test_play_stops_when_the_worlds_ticks_are_over(view, pond):
    client = view(pond)
    client.post("wish", playing=True, speed=1e6)
    frame = client.until(lambda frame: not frame["playing"])
    assert (frame["tick"], ":ticks" in frame["notice"]) == (50, True)


def test_play_stops_when_every_tab_has_closed(view, pond, monkeypatch):
    monkeypatch.setattr(director, "ABANDONED_SECONDS", -1)
    client = view(pond)
    client.post("wish", playing=True)
    assert "no tab" in client.until(lambda frame: not frame["playing"])["notice"]


def test_a_bad_parameter_leaves_the_run_as_it_was(view, pond):
    client = view(pond)
    client.seek(9)
    assert client.post("restart", values={"start": "many"})["error"]
    assert client.ask("metrics") == {"fish": 12}
    client.post("restart", values={"start": "40"})
    assert client.ask("metrics") == {"fish": 40}


def test_the_page_is_answered_in_the_middle_of_a_tick(view):
    began, may_end = threading.Event(), threading.Event()
    client = view(hooked(lambda _: (began.set(), may_end.wait(PATIENCE))))
    client.post("wish", playing=True)
    assert began.wait(PATIENCE)
    client.post("wish", playing=False)
    frame = client.post("frame", tab="a")
    may_end.set()
    assert (frame["tick"], frame["playing"]) == (0, False)


def test_a_click_does_not_wait_for_the_ticks_to_have_their_share(view, pond, monkeypatch):
    monkeypatch.setattr(director, "FRAME_SECONDS", 10 * PATIENCE)
    client = view(pond)
    client.seek(50)
    client.post("wish", playing=True)
    assert client.until(lambda frame: frame["scene"], agent=0)["scene"]["agent"]["name"] == "hob"


@pytest.mark.parametrize(
    "route, body", [("wish", {"seek": 9}), ("api", {"op": "step", "ticks": 9})]
)
def test_a_tick_that_fails_leaves_the_last_whole_one(view, route, body):
    client = view(hooked(lambda tick: 1 / (tick - 4)))
    client.post(route, **body)
    frame = client.until(lambda frame: frame["settled"])
    assert (frame["tick"], frame["notice"][:13]) == (3, "Tick 4 failed")
    assert client.ask("digest")


@pytest.mark.parametrize("name, values", [("village", {"people": 60}), ("basement", {})])
def test_watching_changes_no_digest(view, name, values):
    client, unwatched = view(name, **values), tw.load(name, values)
    for tick in (3, 12, 7, 30):
        client.seek(tick)
        for pane, _ in client.scene()["about"]["panes"]:
            assert "error" not in client.scene(pane=pane, agent=1, believed=True)
    client.post("wish", playing=True, speed=1e6)
    client.until(lambda frame: frame["tick"] > 35, agent=1, believed=True)
    client.post("wish", playing=False)
    unwatched.step(client.scene()["tick"])
    assert client.ask("digest") == unwatched.digest()


def test_a_frame_does_not_grow_with_the_population(view):
    small, large = (view("sir", people=people, side=200).scene() for people in (6000, 200_000))
    assert large["alive"] == 200_010
    assert len(json.dumps(large)) < len(json.dumps(small)) + 50


def test_a_window_shows_each_agent_of_a_crowd(view):
    world = tw.load("sir", people=20_000, side=100)
    x, y, ids = (world.agents.table()[name].to_numpy() for name in ("x", "y", "id"))
    client = view(world)
    assert client.scene()["picture"]["agents"] is None
    shown = client.scene(window=[10, 20, 15, 30])["picture"]["agents"]["ids"]
    assert shown == ids[(x >= 10) & (x < 15) & (y >= 20) & (y < 30)].tolist()


def test_a_minds_map_marks_where_it_differs_from_the_truth(view):
    client = view("empty-cave")
    client.seek(1)
    marks = client.scene(agent=0, believed=True)["picture"]["believed"]
    verdicts = {mark["term"]: mark["verdict"] for mark in marks}
    assert verdicts["(at fish cave)"] == "wrong"
    assert verdicts["(at fish river)"] == "missed"
    assert verdicts["(reeks cave fish)"] == verdicts["(at ada home)"] == "right"


def test_ctrl_c_as_a_result_is_handed_over_stays_a_ctrl_c():
    def interrupt(_):
        raise KeyboardInterrupt

    running = director.Director(tw.loads("(world void)"))
    answer = running.perform(lambda world: world.tick)
    answer.add_done_callback(interrupt)
    with pytest.raises(KeyboardInterrupt):
        running.run()
    assert answer.result() == 0
