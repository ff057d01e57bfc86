import numpy as np
import pytest

from tickwork.core.errors import Mistake, Source
from tickwork.core.notation import terms
from tickwork.core.notation.reader import read, read_one, read_source
from tickwork.core.notation.symbols import Vocabulary, patterns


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


@pytest.mark.parametrize("end", ["\r", "\x85", "\u2028"])
def test_a_comment_ends_with_its_line_and_hides_no_form(end):
    assert list(map(str, read(Source("a", f"(a) ; note{end}(b)")))) == ["(a)", "(b)"]


def test_wide_brackets_a_typeset_minus_and_unseen_marks_read_as_they_look():
    text = "（地方　：ａｔ \u200f שלום\u200e vil\xadlage −1）；注"
    assert str(read_one(text)) == "(地方 :at שלום village -1)"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(a (b)", "never closed"),
        ("a)", "closes nothing"),
        ('"a', "text"),
        ("(" * 999, "nest"),
        ("\x1b[32m(a)", r"character '\\x1b'"),
        ("(a \ud800)", r"character '\\ud800'"),
    ],
)
def test_broken_brackets_and_quotes_are_named(text, cause):
    with pytest.raises(Mistake, match=cause):
        read(Source("a", text))
