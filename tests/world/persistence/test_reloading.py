"""A running world goes on under another model."""

import json

import numpy as np
import pytest

import tickwork as tw
from tickwork.core.errors import Source
from tickwork.world.watching import Watcher

CAMP = """
(param work 4)
(world camp :seed 3 :ticks 40)
(places camp forest) (path camp forest :length 2)
(things log)
(predicate warm (agent))
(stock log :at forest :amount 50)
(sense sight :of (at) :agents true)
(fact (at log forest) :known true)
(action chop (?p - place) :pre ((at self ?p) (at log ?p))
  :does ((take log ?p 1) (put log self 1)) :takes $work)
(action burn () :pre ((at self camp)) :add ((warm self)) :does ((take log self 1)))
(need cold :goal (warm self) :start 0.5 :rises 0.02)
(kind camper :needs (cold) :senses (sight) :actions (go chop burn))
(agent ann :kind camper :at camp)
(agents 2 :kind camper :at camp)
(metric chops (count-acts chop))
"""


def model(*edits, text=CAMP):
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return Source("new.world", text)


def camp(ticks, text=CAMP, **options):
    return tw.loads(text, threads=1, **options).run(ticks)


def stocks(world):
    rows = world.query("(at ?thing ?place ?count)")
    return {(row["?thing"], row["?place"]): row["?count"] for row in rows}


def test_an_unchanged_model_changes_nothing():
    world, twin = camp(9), camp(9)
    assert not world.reload(model()) and not world.reload(model("(things", "; logs\n(things"))
    assert world.digest() == twin.digest()
    assert world.run(20).digest() == twin.run(20).digest()


def test_a_name_that_is_gone_is_refused_with_a_list_and_changes_nothing():
    world = camp(8)
    before = world.digest()
    with pytest.raises(
        tw.BadInput, match=r"(?s)the thing 'log': 4 facts, \d+ beliefs.*drop=\['log'\]"
    ):
        world.reload(model("log", "wood"))
    with pytest.raises(tw.BadInput, match=r"new.world:.*unknown thing 'lgo'"):
        world.reload(model("(stock log", "(stock lgo"))
    assert (world.digest(), world.history.reloads) == (before, [])


def test_a_rename_keeps_what_a_drop_loses():
    renamed, dropped = camp(8), camp(8)
    report = renamed.reload(model("log", "wood"), renames={"log": "wood"})
    assert str(report) == "renamed log to wood"
    assert (stocks(renamed), renamed.agents["ann"].holds) == ({("wood", "forest"): 47}, {"wood": 1})
    report = dropped.reload(model("log", "wood"), drop=["log"])
    assert report.dropped["thing", "log"]["fact"] == 4
    assert (stocks(dropped), dropped.agents["ann"].holds) == ({("wood", "forest"): 50}, {})


def test_two_things_that_become_one_are_counted_together():
    world = camp(8, CAMP + "(things twig) (stock twig :at forest :amount 5)")
    world.reload(model(), renames={"twig": "log"})
    assert stocks(world) == {("log", "forest"): 52}
    assert tw.verify(world.run(3))[0].difference is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"renames": {"logs": "log"}}, "in the save: unknown name 'logs'; did you mean 'log'"),
        ({"renames": {"log": "wod"}}, "in the new model: unknown name 'wod'"),
        ({"drop": ["nothing"]}, "in the save: unknown name 'nothing'"),
        ({"renames": ["log"]}, "renames are a mapping"),
        ({"renames": {"log": "warm"}, "drop": ["log"]}, "both renamed and dropped"),
        ({"wrok": 2}, "unknown parameter 'wrok'"),
    ],
)
def test_options_that_can_apply_to_nothing_are_refused(options, message):
    with pytest.raises(tw.BadInput, match=message):
        camp(2).reload(**options)


def test_only_new_names_start_as_the_file_says():
    world = camp(8)
    new = model(
        *("(things log)", "(things berry log) (places bog) (stock berry :at (camp bog) :amount 2)"),
        *(":amount 50", ":amount 9"),
        *(
            "(agent ann",
            "(agent bo :kind camper :at bog) (kind crow) (agents 3 :kind crow) (agent ann",
        ),
        *("(agents 2", "(agents 20"),
        *(":needs (cold)", ":holds (berry 4 log 7) :needs (cold)"),
    )
    report = world.reload(new)
    assert stocks(world) == {("log", "forest"): 47, ("berry", "camp"): 2, ("berry", "bog"): 2}
    assert [(a.name, a.kind) for a in world.agents] == [
        *[("ann", "camper"), ("#1", "camper"), ("#2", "camper"), ("bo", "camper")],
        *[("#4", "crow"), ("#5", "crow"), ("#6", "crow")],
    ]
    assert world.agents["ann"].holds == {"log": 1, "berry": 4}
    assert world.agents["bo"].holds == {"log": 7, "berry": 4}
    assert world.agents["bo"].needs["cold"]["drive"] == 0.5
    assert report.added["agent"] == ["bo"] and "(agents 20" in report.passed_over[0]


def test_minds_perceive_what_a_patch_brings_and_takes():
    world = camp(4)
    world.reload(
        model(
            "(things log)",
            "(things log berry) (stock berry :at forest)",
            "(agent ann :kind camper :at camp)",
            "",
        ),
        drop=["ann"],
    )
    assert world.agents[1].believes("(at #0 forest)")
    world.step()
    assert world.agents[1].believes("(at berry forest)")
    assert not world.agents[1].believes("(at #0 forest)")


def test_a_sense_that_carries_more_shows_it_without_a_move():
    text = CAMP + "(predicate mossy (place)) (fact (mossy forest))"
    world = camp(4, text)
    world.reload(model(":of (at)", ":of (at mossy)", text=text))
    assert world.run(1).agents["ann"].believes("(mossy forest)")


def test_a_new_need_is_pursued_and_a_new_rate_does_not_move_a_drive():
    world = camp(20)
    drive = world.agents["ann"].needs["cold"]["drive"]
    world.reload(
        model(
            *(
                "(need cold",
                "(predicate fit (agent)) (need vigour :goal (fit self) :start 0.9)"
                " (action jog () :add ((fit self))) (need cold",
            ),
            *(":needs (cold)", ":needs (cold vigour)", "chop burn))", "chop burn jog))"),
            *(":rises 0.02", ":rises 0.001"),
        )
    )
    assert world.agents["ann"].needs["cold"]["drive"] == drive > 0
    assert world.run(4).agents["ann"].facts == ["(warm ann)", "(fit ann)"]


def test_a_plan_is_kept_only_if_its_actions_are_as_they_were():
    kept, dropped = camp(4), camp(4)
    plan = kept.agents["ann"].plan
    kept.reload(model("(action burn", "(action hum ()) (action burn"))
    assert kept.agents["ann"].plan == plan == ["(chop forest)", "(go camp)", "(burn)"]
    assert dropped.reload(work=1).abandoned == {"plan": 3}
    assert (dropped.agents["ann"].plan, dropped.agents["ann"].doing) == ([], None)
    assert dropped.run(7).query("(warm ann)")


def test_an_action_that_a_kind_loses_is_not_taken():
    world = camp(4)
    world.reload(model("go chop burn", "go chop"))
    assert not world.run(20).query("(warm ?who)")


def test_a_named_agent_takes_the_kind_that_the_file_gives_it():
    text = CAMP + "(kind chief :senses (sight)) (rule r (warm ?a) :if ((is ?a chief))) (kind rock)"
    world = camp(4, text)
    world.reload(model("ann :kind camper", "ann :kind chief", text=text))
    ann = world.agents["ann"]
    assert (ann.kind, ann.needs, ann.plan) == ("chief", {}, [])
    assert (ann.believes("(is self chief)"), ann.believes("(is self camper)")) == (True, False)
    with pytest.raises(tw.BadInput, match="1 mind of a rock"):
        world.reload(model("ann :kind camper", "ann :kind rock", text=text))
    world.reload(model("ann :kind camper", "ann :kind rock", text=text), drop=["minds"])
    assert (world.run(3).agents["ann"].beliefs, len(world.agents)) == ({}, 3)


def test_agents_whose_place_is_dropped_are_put_elsewhere():
    world = camp(4)
    with pytest.raises(tw.BadInput, match="the place 'forest': 3 agent's places"):
        world.reload(model("forest", "grove"))
    world.reload(model("forest", "grove"), drop=["forest"])
    assert {agent.place for agent in world.agents} <= {"camp", "grove"}
    assert len(world.run(20).query("(warm ?who)")) == 3


def test_the_seed_and_the_parameters_that_were_set_are_kept():
    world = camp(2, work=7, seed=11)
    world.reload(model(":seed 3", ":seed 4", "(param work 4)", "(param work 5) (param new 1)"))
    assert (world.seed, world.parameters) == (11, {"work": "7", "new": "1"})
    with pytest.raises(tw.BadInput, match="no parameter 'work', which was set to 7"):
        world.reload(model("work", "toil"))
    world.reload(model("work", "toil"), renames={"work": "toil"})
    assert world.parameters == {"toil": "7"}


def test_model_is_a_parameter_like_any_other_except_for_a_save(tmp_path):
    world = tw.loads("(param model 1) (param drop 1) (world w)", model=2, drop=3)
    assert world.parameters == {"model": "2", "drop": "3"}
    world.save(tmp_path / "w.tick")
    assert tw.load(tmp_path / "w.tick", {"model": 5}).parameters == {"model": "5", "drop": "3"}


def test_commands_that_wait_are_renamed_or_refused():
    world = camp(1, CAMP + "(things axe)")
    world.command("(put axe camp 2)")
    with pytest.raises(tw.BadInput, match="a command that waits"):
        world.reload(model())
    world.reload(model(text=CAMP + "(things saw)"), renames={"axe": "saw"})
    assert stocks(world.run(1))["saw", "camp"] == 2


def test_history_works_across_reloads(tmp_path):
    world, digests = camp(0), []
    for tick in range(15):
        if tick in (0, 6):
            world.reload(work=tick + 1)
        if tick == 12:
            world.reload(model("log", "wood"), renames={"log": "wood"})
            world.command("(put wood camp 1)")
        digests.append(world.digest())
        world.step()
    world.save(tmp_path / "camp.tick")
    reopened = tw.load(tmp_path / "camp.tick")
    assert [reopened.fork(tick).digest() for tick in range(0, 15, 3)] == digests[::3]
    assert {trial.difference for trial in tw.verify(world, 7)} == {None}
    assert tw.diff(world, reopened) is None
    assert tw.diff(world, camp(15, work=1)).tick == 6
    assert "log" in str(world.why("ann", "(at log forest)", tick=5))
    assert "wood" in str(world.why("ann", "(at wood forest)", past=True))
    terms = {event["term"] for event in world.replay(1).events}
    assert {"(holds self log)", "(at wood camp)"} <= terms
    world.rewind(11)
    assert (world.digest(), world.parameters) == (digests[11], {"work": "7"})
    assert "log" in world.model.source.text


GARDEN = """
(world garden :seed 2) (grid 6 6) (places shed well) (things weed)
(stock weed :at (share 0.4) :amount (uniform 1 9) :regrows 9 :every 5)
(law mow :if ((at weed ?p)) :every 5 :from 2 :does ((take weed ?p 1)))
(predicate happy (agent))
(need joy :goal (happy self) :rises (uniform 0 0.01))
(action smile () :add ((happy self)))
(kind gnome :needs (joy) :actions (smile) :idle (wander)) (agents 9 :kind gnome :at random)
"""


def drives(world, need):
    return [agent.needs[need]["drive"] for agent in world.agents]


def test_what_was_drawn_once_stays_as_it_was_drawn():
    world, twin = camp(3, GARDEN), camp(10, GARDEN)
    edits = "weed", "herb", "joy", "glee", "(grid 6 6)", "(grid 9 7)", "shed well", "well shed"
    world.reload(model(*edits, text=GARDEN), renames={"weed": "herb", "joy": "glee"})
    world.reload(model(*edits, "(grid 9 7)", "(grid 10 7)", text=GARDEN))
    grown = {place: count for (_, place), count in stocks(world.run(7)).items()}
    old = {p: n for p, n in grown.items() if p[1] != "-" or max(map(int, p.split("-")[1:])) < 6}
    assert old == {place: count for (_, place), count in stocks(twin).items()}
    assert len(grown) - len(old) == round(0.4 * 27) + round(0.4 * 7)
    assert drives(world, "glee") == drives(twin, "joy")


def test_a_fork_with_a_seed_has_the_same_past_and_other_luck():
    world = camp(5, GARDEN)
    first, again, other = (world.fork(seed=seed) for seed in (8, 8, 9))
    assert first.agents.table() == world.agents.table() and first.seed == 8
    for each in world, first, again, other:
        each.run(10)
    assert first.digest() == again.digest()
    assert first.agents.table() != other.agents.table() != world.agents.table()
    assert (drives(first, "joy"), stocks(first)) == (drives(world, "joy"), stocks(world))
    assert first.fork(4).digest() == world.fork(4).digest()
    assert first.fork(9).run(6).digest() == first.digest()


MARKET = """
(world market) (places farm town) (things egg)
(attribute day () :start 1) (attribute coins (agent) :start 5 :max 100)
(attribute rain (place) :real true :start 0.5) (attribute price (place thing) :start 2)
(fact (= (price town egg) 7)) (fact (= (rain town) 1.5))
(kind hen) (agent ada :kind hen :at farm :values (coins 60))
"""


def values(world, *cells):
    return [world.query(f"(= ?v {cell})")[0]["?v"] for cell in cells]


def test_values_are_kept_by_name_and_new_attributes_start():
    world = camp(1, MARKET)
    edits = (
        *("farm town", "moor town farm", "coins", "gold", ":max 100", ":max 50 :real true"),
        *(
            "(gold 60)",
            "(gold 1 age 3)",
            "(things egg)",
            "(things hay egg) (attribute age (agent))",
        ),
        *("town egg) 7", "town egg) 1)) (fact (= (price moor hay) 4", ":start 0.5", ":start 0.25"),
    )
    report = world.reload(model(*edits, text=MARKET), renames={"coins": "gold"})
    assert values(world, "(gold ada)", "(age ada)", "(price town egg)", "(price moor hay)") == [
        50,
        3,
        7,
        4,
    ]
    assert values(world, "(rain town)", "(rain farm)", "(rain moor)", "(day)") == [
        1.5,
        0.5,
        0.25,
        1,
    ]
    assert report.clamped == {"value of 'gold'": 1}


def test_values_are_never_rounded_or_lost_silently():
    world = camp(1, MARKET)
    with pytest.raises(tw.BadInput, match="holds whole numbers"):
        world.reload(model(":real true :start 0.5", "", "1.5", "1", text=MARKET))
    with pytest.raises(tw.BadInput, match="the attribute 'day': 1 value"):
        world.reload(model("day", "week", text=MARKET))


def rod(name, *systems):
    builder = tw.Builder("rod").component(name, np.zeros(3))
    for system in systems:
        builder.system(system)
    return builder


def warm(now):
    for values in now.components.values():
        values += 1


def test_components_are_matched_by_name(tmp_path):
    world = rod("heat", warm).build().run(3)
    with pytest.raises(tw.BadInput, match="the component 'heat': 3 values"):
        world.reload(rod("glow", warm))
    world.reload(rod("glow", warm), renames={"heat": "glow"})
    assert world.run(1).components["glow"].tolist() == [4, 4, 4]
    world.reload(drop=["warm"])
    world.run(2).save(tmp_path / "rod.tick")
    reopened = tw.load(tmp_path / "rod.tick", plugins=[warm])
    assert reopened.components["glow"].tolist() == [4, 4, 4]
    assert reopened.fork(2).components["heat"].tolist() == [2, 2, 2]


def test_a_watcher_reloads_once_for_each_change_and_outlasts_a_mistake(tmp_path):
    path = tmp_path / "camp.world"
    path.write_text(CAMP)
    world, watcher = tw.load(path).run(2), Watcher(path)
    assert watcher.poll(world) is None
    path.write_text(CAMP + "(things")
    with pytest.raises(tw.BadInput, match=r"camp.world"):
        watcher.poll(world)
    assert watcher.poll(world) is None
    path.write_text(CAMP + "(things axe)")
    assert json.loads(json.dumps(watcher.poll(world).data()))["added"] == {"thing": ["axe"]}
    assert watcher.poll(world) is None
