"""Worlds that would quietly do something else than was meant, and errors that name the cause."""

import warnings

import pytest

import tickwork as tw
from tickwork.core.errors import WorldWarning

START = "(world w) (things coin ore) (predicate rich (agent)) (kind k)"
RULE = "(rule r (rich ?a) :if ((holds ?a coin 2)))"


@pytest.mark.parametrize(
    ("forms", "cause"),
    [
        ("(grid 5 5) (stock coin :at (share 0.01) :amount 5)", "rounds to none"),
        (
            "(stock ore :at here) (law l :if ((at ore ?p ?n)) :does ((put coin ?p (/ ?n 10))))",
            "has no :amount",
        ),
        (f"{RULE} (law tax :if ((rich ?a)) :does ((take coin ?a)))", "only a rule concludes"),
        (f"{RULE} (metric poor (share (not (rich self))))", "only a rule concludes"),
    ],
)
def test_a_likely_mistake_gets_a_warning(forms, cause):
    with pytest.warns(WorldWarning, match=cause):
        tw.loads(f"{START} {forms}")


@pytest.mark.parametrize(
    "forms",
    [
        "(grid 5 5) (stock coin :at (share 0) :amount 5)",
        "(stock ore :at here) (law l :if ((at ore ?p ?n) (> ?n 3)) :does ((put coin ?p)))",
        f"{RULE} (metric smug (share (believes self (rich self))))",
    ],
)
def test_what_is_sound_gets_none(forms):
    with warnings.catch_warnings(action="error", category=WorldWarning):
        assert not tw.loads(f"{START} {forms}").stage.mistakes.warnings


@pytest.mark.parametrize(
    ("forms", "cause"),
    [
        ("(places 1,000)", "write 1000"),
        ("(places 1_000)", "write 1000"),
        ("(kind j :actions (go) :deliberate '((go here)))", "cannot be quoted"),
        ("(grid 5 5) (agents 2 :kind k :at everywhere)", "only a stock can be everywhere"),
        ("(grid 5 5) (agents 2 :kind k :at p-5-0)", "the cells are p-0-0 to p-4-4"),
        ("(law l :if ((rich ?a)) :does ((move ?a ?a)))", r"\?a is an agent, but a place"),
    ],
)
def test_an_error_names_its_cause(forms, cause):
    with pytest.raises(tw.BadInput, match=cause):
        tw.loads(f"{START} {forms}")
