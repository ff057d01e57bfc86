# ruff: noqa: E501
import pytest

from tickwork.core.reader import read_one
from tickwork.core.vocabulary import Vocabulary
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
        ("percept", "(reeks cave fish)", {"source": "smell"}, "👃 Ada notices that cave reeks fish (smell)."),
        ("percept", "(not (at fish cave))", {"source": "bo"}, "🐟 Ada notices that there is no fish at cave (Bo)."),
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
