import json
import random
import threading

import pytest

import tickwork as tw
from tests.viewer.conftest import PATIENCE, hooked
from tickwork.viewer import chronicle, director
from tickwork.viewer.dossier import dossier
from tickwork.viewer.facts import words_of
from tickwork.viewer.timeline import MOST_SAMPLES


def test_any_mix_of_scrubbing_and_commands_gives_the_run_of_the_commands_that_stand(view, pond):
    client, dice = view(pond.fork()), random.Random(4)
    tick, horizon, standing = 0, 0, []
    for _ in range(30):
        if dice.random() < 0.35:
            command = f"(put fish shore {dice.randint(1, 99)})"
            client.ask("command", text=command)
            standing = [(at, text) for at, text in standing if at <= tick]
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


def told(client):
    scene = client.scene()
    return scene["story"], scene["curves"]


def test_a_command_that_waits_in_the_past_is_saved_and_is_kept_beside_another(view, pond, tmp_path):
    client = view(pond)
    client.seek(30)
    client.ask("command", text="(put fish shore 7)")
    client.seek(50)
    client.seek(30)
    (tmp_path / "at-30.tick").write_bytes(client.send("save").body)
    assert tw.load(tmp_path / "at-30.tick").run(1).metrics() == {"fish": 3 + 31 + 7}
    assert client.seek(30)["horizon"] == 50
    client.ask("command", text="(put fish shore 100)")
    client.seek(31)
    assert client.ask("metrics") == {"fish": 3 + 31 + 107}


@pytest.mark.parametrize("way", ["after another future", "from a save", "by the api", "scrolled"])
def test_the_story_and_the_charts_are_the_same_however_a_tick_is_reached(
    view, way, tmp_path, monkeypatch
):
    command = "(put coin yard 7)"
    fresh = view("colony")
    fresh.ask("command", text=command)
    fresh.seek(52)
    expected = told(fresh)
    if way == "scrolled":
        monkeypatch.setattr(chronicle, "STORY_LINES", 100)
    if way == "from a save":
        (tmp_path / "at-52.tick").write_bytes(fresh.send("save").body)
        client = view(tw.load(tmp_path / "at-52.tick"))
        client.seek(10)
    else:
        client = view("colony")
        client.seek(120 * (way == "after another future"))
        client.seek(0)
        client.ask("command", text=command)
        client.ask("step", ticks=52) if way == "by the api" else client.seek(
            600 if way == "scrolled" else 0
        )
    client.seek(52)
    story, curves = told(client)
    assert story == expected[0] and len(story) == chronicle.SHOWN_LINES
    assert way == "scrolled" or curves == expected[1]


def test_a_chart_breaks_where_no_tick_was_seen(view):
    client = view("sir", people=200)
    client.seek(3)
    client.ask("step", ticks=5)
    curves = client.scene()["curves"]
    assert (curves["ticks"], curves["series"][0]["values"][4]) == ([0, 1, 2, 3, 4, 8], None)


def test_play_during_a_rewind_goes_on_from_where_that_arrives(view):
    may_go_on, seen = threading.Event(), []
    client = view(
        hooked(lambda tick: (seen.append(tick), len(seen) != 93 or may_go_on.wait(PATIENCE)))
    )
    client.seek(90)
    client.post("wish", seek=80)
    client.until(lambda _: len(seen) == 93)
    client.post("wish", playing=True, speed=0.1)
    may_go_on.set()
    frame = client.until(lambda frame: frame["target"] is None)
    assert frame["playing"] and frame["tick"] in (80, 81)


def test_a_metric_that_overflows_is_named_with_its_tick_and_the_run_stays_usable(view):
    client = view(
        tw.loads("""(world w) (places a) (things coin) (law mint :does ((put coin a 1)))
        (metric coins (total coin)) (metric huge (* (total coin) 1400000000000000000))""")
    )
    client.post("wish", playing=True, speed=1e6)
    frame = client.until(lambda frame: not frame["playing"])
    assert frame["tick"] == 7 and frame["notice"].startswith("At tick 7, the metric 'huge'")
    assert client.send("save").status == 200
    client.seek(9)
    assert [each["now"] for each in client.scene()["curves"]["series"]] == [9, None]


def test_an_edit_reloads_in_place_and_a_mistake_changes_nothing(view, tmp_path):
    file = tmp_path / "mint.world"
    text = """(world mint) (places a) (things coin)
        (law l :does ((put coin a 1))) (metric c (total coin))"""
    file.write_text(text)
    client = view(tw.load(file), str(file))
    client.seek(10)
    file.write_text(text.replace("put coin", "put con"))
    assert "mint.world:2:" in client.until(lambda frame: frame["mistake"])["mistake"]
    file.write_text(text.replace("a 1", "a 100"))
    assert "Reloaded at tick 10" in client.until(lambda frame: not frame["mistake"])["notice"]
    for tick, coins in (12, 210), (5, 5), (12, 210), (5, 5):
        client.seek(tick)
        assert client.ask("metrics") == {"c": coins}
    client.ask("command", text="(put coin a 1000)")
    client.seek(6)
    assert client.ask("metrics") == {"c": 1105}


def test_a_gate_that_is_wrongly_believed_open_says_so(view):
    world = tw.loads("""(world w) (places yard hall) (predicate open ())
        (path yard hall :if ((open)))
        (kind k :idle (wander)) (agent ada :kind k :at yard) (belief (ada) (open))""")
    gates = view(world).scene(agent=0, believed=True)["picture"]["gates"]
    assert [(gate["open"], gate["really"]) for gate in gates.values()] == [(True, False)]


def test_kinds_beyond_the_layers_are_drawn_together(view):
    kinds = "".join(f"(kind k{n}) (agents 500 :kind k{n})" for n in range(15))
    crowds = view(tw.loads(f"(world w) (grid 9 9) {kinds}")).scene()["picture"]["agent_map"]
    assert (crowds["names"][-1], crowds["totals"][-1], sum(crowds["totals"])) == (
        "4 others",
        2000,
        7500,
    )


def test_the_flows_show_forgeries_payments_suspects_and_every_kind(view):
    client, seen = view("basement"), {}
    for tick in range(1, 47):
        client.seek(tick)
        for pane in "messages", "economy", "detection":
            seen.setdefault(pane, []).append(client.scene(pane=pane)["picture"])

    def ends(picture, row):
        return tuple(picture["nodes"][row[end]]["name"] for end in ("source", "target"))

    forged = {
        (*ends(p, m), m["forged"]) for p in seen["messages"] for m in p["transit"] if "forged" in m
    }
    assert forged == {("machine", "bo", "ada")}
    assert ("slush", "outside") in {ends(p, each) for p in seen["economy"] for each in p["arrived"]}
    last = seen["economy"][-1]
    assert {ends(last, e) for e in last["edges"] if not e.get("unused")} == {("operating", "slush")}
    observer = seen["detection"][-1]["nodes"][-1]
    assert observer["alarm"] == "inquiry" and "suspects machine" in observer["notes"][0]

    rumour = tw.load("rumour")
    kinds = {agent.id: agent.kind for agent in rumour.agents}
    nodes = view(rumour).scene(pane="messages", agent=299)["picture"]["nodes"]
    assert {kinds[node["agent"]] for node in nodes} == set(kinds.values())
    assert 299 in {node["agent"] for node in nodes}


def test_the_inspector_judges_believed_values_and_large_counts():
    world = tw.loads("""(world shop) (places here there) (things coin)
    (attribute price (place)) (on-tick 1 (set (price here) 3) (set (price there) 3))
    (attribute skill (agent) :real true :start 0.25)
    (sense eyes :of (price) :range 0) (action pay (?p - place)
      :pre ((at self ?p) (> (amount coin self) (* (price ?p) (skill self)))))
    (kind k :senses (eyes) :actions (pay) :holds (coin 100000)) (agent ada :kind k :at here)
    (on-tick 3 (move ada there)) (on-tick 5 (set (price here) 9))""").run(7)
    beliefs = dossier(world.agents["ada"], None, at_leisure=False)["beliefs"]
    really = {belief["term"]: belief["really"] for belief in beliefs}
    assert really["(= (price here) 3)"] is False
    assert really["(= (price there) 3)"] is True
    assert really["(= (skill self) 0.25)"] is True
    assert really["(holds self coin 100000)"] is True


@pytest.mark.parametrize("name", ["outpost", "whodunit", "market"])
def test_the_inspector_opens_for_the_people_of_the_larger_worlds(name):
    world = tw.load(name).run(80)
    for agent in list(world.agents)[:6]:
        assert dossier(agent, None, at_leisure=False)["why"]["text"]


def test_a_minds_map_and_beliefs_have_nothing_that_the_worlds_author_did_not_write(view):
    client = view("outpost")
    client.ask("command", text="(assert (planned p-15-12))")
    client.seek(30)
    scene = client.scene(agent=3, believed=True)
    terms = [each["term"] for each in (*scene["picture"]["believed"], *scene["agent"]["beliefs"])]
    written = set(words_of(tw.load("outpost").model.source.text)) | {"reserved", "distressed"}
    assert "(planned p-15-12)" in terms
    assert {words_of(term)[0] for term in terms} <= written


def test_a_tools_work_shows_before_the_next_tick_and_takes_one_line_of_the_story(view):
    client = view(
        tw.loads("""(world w) (grid 3 3) (kind k) (agent ada :kind k) (predicate marked (place))
        (tool mark :does ((assert (marked ?p))))""")
    )
    client.ask("tool", name="mark", targets=["p-0-0", "p-1-0", "p-2-0", "p-1-1"])
    assert client.scene()["picture"]["awaiting"] == [0, 1, 2, 4]
    client.seek(1)
    scene = client.scene()
    assert scene["picture"]["awaiting"] == []
    assert scene["story"] == [[1, "🌍", "Now (assert (marked p-0-0)) and 3 more take effect."]]


def test_the_story_of_a_crowd_tells_deeds_and_not_every_glance(view):
    client = view("outpost")
    client.seek(100)
    story = " ".join(sentence for _, _, sentence in client.scene()["story"])
    assert "fells" in story and "and so is fed" in story
    assert not any(word in story for word in ("notices", "arrives", "plans to"))


def test_a_colour_keeps_its_meaning_as_values_draw_together(view):
    client = view(
        tw.loads("""(world w) (places a) (kind k) (agents 50 :kind k)
        (attribute opinion (agent) :real true :start (uniform -1 1))
        (law agree :if ((is ?a k)) :does ((set (opinion ?a) (/ (opinion ?a) 2))))""")
    )
    first = client.scene()["picture"]["colour"]
    client.seek(20)
    last = client.scene()["picture"]["colour"]
    assert (last["low"], last["high"]) == (first["low"], first["high"])
    assert max(last["counts"]) == 50


def test_what_is_too_much_to_draw_is_named(view):
    client = view(
        tw.loads("""(world w) (grid 50 50) (symbols oak) (predicate grows (place symbol))
        (law sow :if ((is ?p place)) :does ((assert (grows ?p oak))))""")
    )
    client.seek(1)
    assert client.scene()["picture"]["left_out"] == ["grows"]
    near = client.scene(window=[0, 0, 5, 5])["picture"]
    assert (near["left_out"], len(near["facts"])) == ([], 25)
