# ruff: noqa: E501
import pytest

from tickwork.core.reader import read_one
from tickwork.core.vocabulary import Vocabulary
from tickwork.world.narrator import Narrator
from tickwork.world.story import tell


@pytest.fixture(scope="module")
def vocabulary():
    words = Vocabulary()
    for name, sort in [("cave", "place"), ("fish", "thing"), ("ada", "agent"), ("bo", "agent")]:
        words.declare(read_one(name), sort)
    words.emoji |= {"reeks": "👃", "fish": "🐟"}
    return words


@pytest.mark.parametrize(
    ("event", "term", "more", "told"),
    [
        ("percept", "(reeks cave fish)", {"source": "smell"}, "👃 Ada notices, by smell, that cave reeks fish."),
        ("percept", "(not (at fish cave))", {"source": "bo"}, "🐟 Ada hears from Bo that there is no fish at cave."),
        ("percept", "(not (fed self))", {"source": "body"}, "👀 Ada is not fed."),
        ("failed", "(go cave)", {"why": "shut"}, "❌ Ada tries to go to cave, but the way is shut."),
        ("goal", "(fed self)", {}, "🎯 Ada wants to be fed."),
        ("goal", "(holds self fish 3)", {}, "🐟 Ada wants to see that Ada holds 3 fish."),
        ("plan", "(fed self)", {"steps": ["(go cave)", "(catch cave)", "(eat)"]}, "💡 Ada plans to go to cave, catch at cave, then eat."),
        ("surprise", "(has self fish)", {}, "😲 Ada is surprised, having expected that Ada has fish."),
        ("blame", "(at fish cave)", {"verdict": "informant", "culprit": "bo"}, "👉 Ada blames Bo for the belief that there is fish at cave."),
        ("say", "(not (has bo fish))", {"to": "bo"}, "🐟 Ada tells Bo that Bo does not have fish."),
        ("blame", "(wet cave)", {"verdict": "new"}, "👉 Ada: blame (wet cave) (verdict new)."),
        ("pay", "rent {0} (", {"amount": 5}, "🔹 Ada: pay rent {0} ( (amount 5)."),
        ("leak", "\x1b[2j", {}, "💢 Ada lets slip a \ufffd[2j."),
    ],
)  # fmt: skip
def test_an_event_is_told_as_a_sentence(vocabulary, event, term, more, told):
    line = tell({"tick": 1, "agent": "ada", "event": event, "term": term, **more}, vocabulary)
    assert f"{line.picture} {line.sentence}" == told


def test_the_narrator_passes_over_idle_steps_and_old_news_but_not_a_change(vocabulary):
    def wander(to, *percepts):
        seen = [{"event": "percept", "term": term, "source": "sight"} for term in percepts]
        here = {"event": "percept", "term": f"(at self {to})", "source": "body"}
        return [
            {"event": "done", "term": "(wander)", "to": to},
            here,
            *seen,
            {"event": "act", "term": "(wander)"},
        ]

    fish, none = "(at fish cave)", "(not (at fish cave))"
    ticks = [
        wander("cave", fish),
        wander("home"),
        wander("cave", fish),
        wander("cave", none),
        wander("cave", fish),
    ]
    narrator = Narrator(vocabulary)
    told = [
        [
            line.sentence
            for line in narrator.lines([{"tick": 1, "agent": "ada"} | e for e in events])
        ]
        for events in ticks
    ]
    assert told[0] == [
        "Ada wanders to cave.",
        "Ada notices, by sight, that there is fish at cave.",
        "Ada wanders about.",
    ]
    assert list(map(len, told)) == [3, 0, 0, 2, 2]
