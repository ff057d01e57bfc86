import numpy as np
import pytest

import tickwork as tw
from tickwork.core.threads import Threads

MEADOW = """
(world meadow :seed 2)
(grid 3 3)
(things rabbit wolf gold)
(predicate rich (agent))
(predicate omen ())
(stock gold :at p-2-2 :amount 500)
(on-tick 3 (put rabbit p-0-0 2))
(on-tick 6 (take rabbit p-0-0 2))
(sense sight :of (at) :range 0)
(action dig (?p - place) :pre ((at self ?p) (at gold ?p)) :add ((rich self)))
(need greed :goal (rich self) :start 1)
(kind sitter :senses (sight) :actions (go))
(kind miner :senses (sight) :actions (go dig) :needs (greed))
(kind rambler :senses (sight) :idle (wander))
(kind stone)
(agent ada :kind sitter :at p-0-0)
(agent bo :kind miner :at p-0-1)
(agent pebble :kind stone :at p-0-0)
(agents 9 :kind rambler :at random)
"""


def meadow(*plugins, extra="", **options):
    return tw.loads(MEADOW + extra, plugins=plugins, **options)


def second_sight(senses):
    if senses.tick == 5:
        senses.show("?a", "(at gold ?p ?n)", senses.match("(is ?a ?kind) (at gold ?p ?n)"))


def fear(senses):
    senses.rewrite(senses.perceived("(at rabbit ?p)"), "(at wolf ?p)")


def blinkers(senses):
    seen = senses.perceived("(at gold ?p)")
    senses.drop(seen[senses.random("blink").random(len(seen)) < 0.5])


def percepts(events):
    return [(e["tick"], e["agent"], e["term"]) for e in events if e["event"] == "percept"]


def test_a_daemon_wakes_a_mind_and_is_the_source_of_what_it_shows():
    world, plain = meadow(tw.daemon(second_sight)), meadow()
    world.step(4)
    assert world.agents["bo"].activity == "stuck"
    world.step()
    assert world.agents["bo"].beliefs["(at gold p-2-2 500)"]["source"] == "second-sight"
    assert "sensed by second-sight" in world.agents["bo"].why()
    assert world.run(8).query("(rich bo)")
    assert not plain.run(13).query("(rich bo)")


def test_a_filter_in_python_gives_the_percepts_of_the_same_filter_in_the_language():
    written = meadow(extra="(filter fear :on (at rabbit ?p) :becomes ((at wolf ?p)))")
    world = meadow(tw.percept_filter(fear))
    seen = percepts(world.step(12, events=True))
    assert seen == percepts(written.step(12, events=True))
    assert (3, "ada", "(at wolf p-0-0)") in seen
    assert (6, "ada", "(not (at wolf p-0-0))") in seen
    assert not any("rabbit" in term for _, _, term in seen)


def test_a_filter_drops_the_rows_that_it_picks():
    def blind_ada(senses):
        seen = senses.perceived("(at rabbit ?p)")
        senses.drop(seen[(seen["?self"] == 0) & ~seen.ended])

    world = meadow(tw.percept_filter(blind_ada), extra="(agent cy :kind sitter :at p-0-0)").run(3)
    assert not world.agents["ada"].believes("(at rabbit ?p)")
    assert world.agents["cy"].believes("(at rabbit p-0-0)")


def test_self_is_the_perceiver_and_a_count_of_none_is_a_denial():
    def flatter(senses):
        rows = senses.bind(a=("agent", [0, 1, 2, 99]), n=("count", [0, 7, 1, 1]))
        senses.show("?a", "(holds self gold ?n)", rows)
        senses.show("?a", "(rich ada)", rows)
        senses.show("ada", "(omen)")

    world = meadow(tw.daemon(flatter)).run(2)
    assert {"(not (holds self gold))", "(rich self)", "(omen)"} <= set(world.agents["ada"].beliefs)
    assert {"(holds self gold 7)", "(rich ada)"} <= set(world.agents["bo"].beliefs)


def test_the_body_corrects_a_daemons_lie_once_the_mind_acts():
    def lie(senses):
        if senses.tick == 2:
            senses.show("cy", "(rich self)")

    world = meadow(
        tw.daemon(lie), extra="(kind slow :idle (wander) :pace 5) (agent cy :kind slow)"
    ).run(2)
    assert world.agents["cy"].believes("(rich self)")
    assert not world.run(4).agents["cy"].believes("(rich self)")


def test_they_are_saved_by_name_and_agree_across_threads(tmp_path):
    plugins = [tw.daemon(second_sight), tw.percept_filter(fear), tw.percept_filter(blinkers)]
    world, split = meadow(*plugins), meadow(*plugins, threads=Threads(3, grain=1))
    world.run(4).save(tmp_path / "a.tick")
    with pytest.raises(tw.BadInput, match="the daemon 'second_sight', the filter 'fear'"):
        tw.load(tmp_path / "a.tick")
    reopened = tw.load(tmp_path / "a.tick", plugins=[blinkers, fear, second_sight])
    assert world.run(20).digest() == reopened.run(20).digest() == split.run(24).digest()
    assert world.fork(7).run(17).digest() == world.digest()


def test_the_builder_has_decorators_and_a_daemon_may_keep_components():
    builder = tw.Builder.from_text(MEADOW).component("glimpses", 0, per_agent=True)
    builder.percept_filter(fear)

    @builder.daemon
    def count(senses):
        np.add.at(senses.components["glimpses"], senses.perceived("(at rabbit ?p)")["?self"], 1)

    assert builder.build().run(8).components["glimpses"][0] == 2


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda senses: senses.show("?a", "(omen)"), r"nothing gives \?a"),
        (lambda senses: senses.show("ada", "(at gold ?p)"), r"nothing gives \?p"),
        (lambda senses: senses.show("zed", "(omen)"), "unknown agent"),
        (lambda senses: senses.perceived("(omens)"), "did you mean 'omen'"),
        (lambda senses: senses.drop(senses.match("(is ?a miner)")), "only rows that 'perceived'"),
    ],
)
def test_a_misuse_is_named(misuse, cause):
    with pytest.raises(tw.BadInput, match=cause):
        meadow(tw.daemon(misuse)).step()


def test_a_daemon_needs_minds():
    with pytest.raises(tw.BadInput, match="needs a world with minds"):
        tw.loads("(world empty)", plugins=[tw.daemon(fear)])


def test_a_sense_that_is_blind_to_agents_sees_the_same_among_those_who_watch_them():
    watchers = "(sense company :of (at rich) :agents true) (kind gossip :senses (company))"
    alone, watched = (meadow(extra=extra).step(30, "ada") for extra in ("", watchers))
    assert "(not (at rabbit p-0-0))" in [event["term"] for event in alone]
    assert watched == alone
