# ruff: noqa: E501
import pytest

import tickwork as tw
from tickwork.core.notation.reader import read_one
from tickwork.core.notation.symbols import Vocabulary
from tickwork.explain.story.narrator import Narrator
from tickwork.explain.story.sentences import tell


@pytest.fixture(scope="module")
def vocabulary():
    words = Vocabulary()
    for sort, names in {"place": "cave home p7", "thing": "fish", "agent": "ada bo"}.items():
        for number, name in enumerate(names.split()):
            words.declare(read_one(name), sort, number)
    words.emoji |= {"reeks": "👃", "fish": "🐟"}
    return words


@pytest.mark.parametrize(
    ("event", "term", "more", "told"),
    [
        ("percept", "(reeks cave fish)", {"source": "smell"}, "👃 Ada notices, by smell, that the cave reeks fish."),
        ("percept", "(not (at fish cave))", {"source": "bo"}, "🐟 Ada hears from Bo that there is no fish at the cave."),
        ("explore", "(at bo ?place)", {"to": "cave"}, "🔦 Ada goes to look for Bo."),
        ("percept", "(not (fed self))", {"source": "body"}, "👀 Ada is no longer fed."),
        ("percept", "(not (watches self bo))", {"source": "body"}, "👀 Ada no longer watches Bo."),
        ("percept", "(can-send self bo email)", {"source": "body"}, "👀 Ada is able to send Bo (email)."),
        ("failed", "(go cave)", {"why": "shut"}, "❌ Ada tries to go to the cave, but no open path leads straight there."),
        ("failed", "(pay bo)", {"why": "refused", "reason": "it is broke"}, "❌ Ada tries to pay Bo, but it is broke."),
        ("goal", "(fed self)", {}, "🎯 Ada wants to be fed."),
        ("goal", "(holds self fish 3)", {}, "🐟 Ada wants to hold 3 fish."),
        ("goal", "(and (lit cave) (lit p7))", {}, "🎯 Ada wants the cave and p7 to be lit."),
        ("no-plan", "(not (lit cave))", {}, "🤷 Ada knows no way for the cave not to be lit."),
        ("plan", "(fed self)", {"steps": ["(go p7)", "(go cave)", "(catch cave)", "(catch cave)", "(go home)", "(eat)"]}, "💡 Ada plans to go to the cave, catch there twice, go home, then eat."),
        ("done", "(carry-water-to cave)", {}, "✅ Ada carries water to the cave."),
        ("surprise", "(has self fish)", {}, "😲 Ada is surprised, having expected to have fish."),
        ("blame", "(at fish cave)", {"verdict": "informant", "culprit": "bo"}, "👉 Ada blames Bo for the false belief that there is fish at the cave."),
        ("say", "(not (has bo fish))", {"to": "bo", "act": "tell"}, "🐟 Ada tells Bo that Bo does not have fish."),
        ("say", "(ask cave)", {"to": "bo", "act": "tell"}, "💬 Ada tells Bo that the cave is ask."),
        ("learn", "complain", {"symbol": "ache", "brings": "(fed self)", "source": "bo"}, "📘 Ada learns from Bo that an ache is a way to be fed."),
        ("learn", "mask", {"symbol": "growl"}, "📘 Ada learns to hide a growl."),
        ("forget", "(macro (dig ?a) (dig ?a) (sell-to ?b))", {}, "🍂 Ada loses a habit: dig twice, then sell."),
        ("law", "high-tide", {"does": ["(retract (lit cave))", "(put fish cave 2)"]}, "📜 High tide: the cave is no longer lit and the cave gains 2 fish."),
        ("law", "roam", {"does": ["(wander self)"]}, "📜 Roam: Ada moves at random."),
        ("law", "nest", {"does": ["(spawn rat cave)", "(remove bo)", "(move self cave)"]}, "📜 Nest: a rat is born at the cave, Bo is removed and Ada moves to the cave."),
        ("effect", "(do bo (go cave) (catch cave))", {}, "🌍 Now Bo is told to go to the cave, then catch there."),
        ("law", "spy", {"does": ["(tap self camera)"]}, "📜 Spy: (tap Ada camera) takes effect."),
        ("blame", "(wet cave)", {"verdict": "new"}, "🔹 Ada: blame (wet cave) (verdict new)."),
        ("pay", "rent {0} (", {"amount": 5}, "🔹 Ada: pay rent {0} ( (amount 5)."),
        ("leak", "\x1b[2j<be>", {}, "💢 Ada lets slip a \ufffd[2j<be>."),
    ],
)  # fmt: skip
def test_an_event_is_told_as_a_sentence(vocabulary, event, term, more, told):
    line = tell({"tick": 1, "agent": "ada", "event": event, "term": term, **more}, vocabulary)
    assert f"{line.picture} {line.sentence}" == told


def happens(event, term, **more):
    return {"tick": 1, "agent": "ada", "event": event, "term": term, **more}


def sees(term):
    return happens("percept", term, source="sight")


def feels(term):
    return happens("percept", term, source="body")


def narrate(vocabulary, *ticks):
    narrator = Narrator(vocabulary)
    return [[line.sentence for line in narrator.lines(events)] for events in ticks]


def test_idle_steps_and_old_news_are_passed_over_but_not_a_change(vocabulary):
    def wander(to, *percepts):
        arrival = happens("done", "(wander)", to=to), feels(f"(at self {to})")
        return [*arrival, *map(sees, percepts), happens("act", "(wander)")]

    fish, none = "(at fish cave)", "(not (at fish cave))"
    ticks = [wander("cave", fish), wander("home"), wander("cave", fish), wander("home"), wander("cave", none)]  # fmt: skip
    assert narrate(vocabulary, *ticks) == [
        ["Ada wanders to the cave.", "Ada notices, by sight, that there is fish at the cave.", "Ada wanders about."],
        [], [], [],
        ["Ada wanders to the cave.", "Ada notices, by sight, that there is no fish at the cave."],
    ]  # fmt: skip


def test_someone_who_is_seen_to_move_is_told_of_once_but_a_stock_twice(vocabulary):
    moves = ["(not (at bo cave))", "(at bo home)", "(not (at fish cave))", "(at fish home)"]
    assert narrate(vocabulary, list(map(sees, moves))) == [
        ["Ada notices, by sight, that Bo is at home, there is no fish at the cave and there is fish at home."]
    ]  # fmt: skip


def test_a_deed_is_told_with_what_the_body_gained(vocabulary):
    tick = [happens("done", "(eat)"), feels("(not (has self fish))"), feels("(fed self)")]
    assert narrate(vocabulary, tick) == [["Ada eats, and so is fed."]]


def test_a_dead_end_is_told_again_only_after_a_plan(vocabulary):
    wish = [happens("goal", "(fed self)"), happens("stall", "(fed self)")]
    stuck = [*wish, happens("no-plan", "(fed self)"), happens("leak", "growl")]
    inspired = [*wish, happens("plan", "(fed self)", steps=["(eat)"])]
    told = ["Ada wants to be fed, but knows no way.", "Ada lets slip a growl."]
    assert narrate(vocabulary, stuck, stuck, inspired, inspired, stuck) == [
        told,
        [],
        ["Ada wants to be fed, and plans to eat."],
        ["Ada wants to be fed, and plans to do as before."],
        told,
    ]


def test_agents_share_a_sentence_and_each_keeps_its_own_order(vocabulary):
    shock = [sees("(not (at fish cave))"), happens("surprise", "(at fish cave)")]
    bo = [event | {"agent": "bo"} for event in [happens("done", "(go cave)"), *shock]]
    assert narrate(vocabulary, [*shock, *bo]) == [
        [
            "Bo arrives at the cave.",
            "Ada and Bo are surprised to find that there is no fish at the cave.",
        ]
    ]


def test_a_number_that_keeps_changing_in_view_is_told_at_first_and_after_a_pause(vocabulary):
    narrator, told = Narrator(vocabulary), []
    for tick in (1, 2, 3, 4, 5, 30):
        seen = {"event": "percept", "term": f"(= (depth cave) {tick})", "source": "smell"}
        told += [tick for _ in narrator.lines([seen | {"tick": tick, "agent": "ada"}])]
    assert told == [1, 2, 30]


def test_what_is_left_after_spending_is_not_told_as_a_gain(vocabulary):
    narrator, told = Narrator(vocabulary), []
    for tick, (deed, held) in enumerate([("(catch)", "fish 2"), ("(eat)", "fish")]):
        felt = {"event": "percept", "term": f"(holds self {held})", "source": "body"}
        events = [
            e | {"tick": tick, "agent": "ada"} for e in ({"event": "done", "term": deed}, felt)
        ]
        told += [line.sentence for line in narrator.lines(events)]
    assert told == ["Ada catches, and so holds 2 fish.", "Ada eats."]


def test_on_a_large_map_scenery_and_repeats_are_left_out_but_not_what_is_acted_on():
    world = tw.loads("""(world w) (grid 30 5) (things fern plum) (stock fern :at everywhere)
        (stock plum :at p-9-0 :amount 3) (sense eyes :of (at) :range 9)
        (action pick (?p - place) :pre ((at self ?p) (at plum ?p)) :does ((put plum self 1)))
        (need greed :if () :goal (holds self plum 3))
        (kind k :needs (greed) :senses (eyes) :actions (go pick)) (agent ada :kind k :at p-0-0)""")
    narrator = Narrator(world.stage.vocabulary)
    told = [line.sentence for tick in world.ticks(16, events=True) for line in narrator.lines(tick)]
    assert "plum at p-9-0" in told[1] and not [line for line in told if "p-5-" in line]
    assert [line for line in told if "picks" in line] == [
        "Ada picks at p-9-0, and so holds 3 plum."
    ]
