import numpy as np
import pytest

from tickwork.core import terms
from tickwork.core.errors import Mistake, Source
from tickwork.core.reader import read, read_one, read_source
from tickwork.core.vocabulary import Vocabulary, patterns


@pytest.fixture
def vocabulary():
    vocabulary = Vocabulary()
    vocabulary.grid = (3, 2)
    for name, sort in [("cave", "place"), ("fish", "thing"), ("ada", "agent")]:
        vocabulary.declare(read_one(name), sort)
    vocabulary.add_predicate("owes", ["agent", "agent", "thing", "place"])
    vocabulary.seal()
    return vocabulary


@pytest.mark.parametrize(
    "text",
    ["(at fish cave)", "(not (at self p-2-1))", "(holds #9 fish 3)", "(owes ada self fish cave)"],
)
def test_a_packed_term_prints_as_it_was_written(vocabulary, text):
    assert vocabulary.show(vocabulary.literal(read_one(text), {"self": "agent"})) == text


def test_matching_and_grounding_are_inverses(vocabulary):
    literal = vocabulary.literal(read_one("(owes ada #4 fish p-1-1)"))
    term = vocabulary.term(read_one("(owes ada ?b fish ?p)"), {})
    pattern, bindings = patterns([term], ["?b", "?p"])[0], np.full(2, terms.UNBOUND, np.int32)
    assert terms.ground(vocabulary.layouts, pattern, bindings) == terms.NO_FACT
    assert terms.match(vocabulary.layouts, pattern, literal, bindings)
    assert [vocabulary.name(atom) for atom in bindings.tolist()] == ["#4", "p-1-1"]
    assert terms.ground(vocabulary.layouts, pattern, bindings) == literal


def test_a_misspelt_name_is_placed_and_the_nearest_offered(vocabulary):
    with pytest.raises(Mistake, match=r":2:3: unknown place 'cove'; did you mean 'cave'"):
        vocabulary.literal(read_one("(at fish\n  cove)"))


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, newline):
    path = tmp_path / "a.world"
    path.write_bytes(f'\ufeff; note{newline}(Places\tCAFE\u0301\u00a0Дом 0.10 "A")'.encode())
    assert [str(node) for node in read(read_source(path))] == ['(places café дом 0.1 "A")']


@pytest.mark.parametrize(
    ("text", "cause"),
    [("(a (b)", "never closed"), ("a)", "closes nothing"), ('"a', "text"), ("(" * 999, "nest")],
)
def test_broken_brackets_and_quotes_are_named(text, cause):
    with pytest.raises(Mistake, match=cause):
        read(Source("a", text))
