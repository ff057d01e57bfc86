from fractions import Fraction

import pytest

from tickwork.core.errors import Mistake, Source
from tickwork.planning.pddl import solve, solve_files

DOMAIN = """\
(define (domain ferry)
  (:requirements :strips :typing :action-costs)
  (:types car bike - vehicle  bank)
  (:constants east - bank)
  (:predicates (at ?v - vehicle ?b - bank) (ferry ?b - bank))
  (:functions (total-cost) - number (weight ?v - vehicle) - number)
  (:action carry ; one at a time
    :parameters (?v - (either car bike) ?from ?to - bank)
    :precondition (and (at ?v ?from) (ferry ?from))
    :effect (and (at ?v ?to) (ferry ?to) (not (at ?v ?from)) (not (ferry ?from))
                 (increase (total-cost) (weight ?v))))
  (:action return
    :parameters (?to - bank)
    :precondition (and (ferry east) (not (= ?to east)))
    :effect (and (not (ferry east)) (ferry ?to) (increase (total-cost) 0.5))))
"""
PROBLEM = """\
(define (problem two) (:domain ferry)
  (:objects c - car b - bike west - bank)
  (:init (at c west) (at b west) (ferry west) (= (weight c) 7) (= (weight b) 1) (= (total-cost) 0))
  (:goal (and (at c east) (at b east)))
  (:metric minimize (total-cost)))
"""
PRE = "(and (at ?v ?from) (ferry ?from))"


def solved(old="", new=""):
    assert old in DOMAIN + PROBLEM
    texts = DOMAIN.replace(old, new), PROBLEM.replace(old, new)
    return solve(Source("d.pddl", texts[0]), Source("p.pddl", texts[1]))


def test_costs_come_from_functions_and_may_be_fractions():
    assert (solved().cost, solved().plan[1]) == (Fraction(17, 2), "(return west)")


def test_the_cost_starts_from_the_first_total():
    assert solved("(= (total-cost) 0)", "(= (total-cost) 100)").cost == Fraction(217, 2)


def test_without_a_metric_each_action_costs_one():
    assert solved("(:metric minimize (total-cost))", "").cost == 3


def test_an_action_whose_cost_has_no_value_cannot_be_done():
    assert solved("(= (weight c) 7)", "").cost is None


@pytest.mark.parametrize(("near", "far"), [("7", "07"), ("1.1", "1.10"), ("1000", "1e3")])
def test_objects_that_are_named_by_equal_numbers_keep_their_own_names(near, far):
    domain = """(define (domain d) (:predicates (at ?a))
        (:action go :parameters (?a ?b) :precondition (at ?a) :effect (at ?b)))"""
    problem = f"(define (problem p) (:objects {near} {far}) (:init (at {near})) (:goal (at {far})))"
    assert solve(Source("d", domain), Source("p", problem)).plan == (f"(go {near} {far})",)


def test_an_empty_goal_takes_an_empty_plan():
    solution = solved("(and (at c east) (at b east))", "(and)")
    assert (solution.cost, solution.plan) == (0, ())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (PRE, "(and (and) (and (at ?v ?from) (and (ferry ?from) ())))"),
        (PRE, "(and (not (not (at?v?from))) (ferry?from))"),
        ("(ferry ?to) (not", "(and (ferry ?to) (and)) (not"),
        ("(either car bike)", "vehicle"),
        ("car bike - vehicle", "car - object car bike - vehicle vehicle - object"),
        ("?to - bank", "?to -bank"),
        (":strips", ":adl :conditional-effects"),
        ("west - bank", "west east - bank"),
        ("(ferry west)", "(ferry west) (ferry west) (not (ferry east))"),
        ("(define (domain", '(in-package "PDDL") (define (domain'),
    ],
)
def test_other_spellings_give_the_same_plan(old, new):
    assert solved(old, new).plan == solved().plan


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (str.upper, "utf-8"),
        (lambda text: text.replace("\n", "\r\n").replace("  ", "\t"), "utf-8-sig"),
        (lambda text: text.replace("\n", "\r"), "utf-8"),
        (lambda text: f'; by Tomás, "quoted (\n{text}; no line end', "latin-1"),
    ],
)
def test_files_as_people_save_them_give_the_same_plan(change, encoding, tmp_path):
    (tmp_path / "d").write_bytes(change(DOMAIN).encode(encoding))
    (tmp_path / "p").write_bytes(change(PROBLEM).encode(encoding))
    assert solve_files(tmp_path / "d", tmp_path / "p").plan == solved().plan


def test_a_file_in_another_encoding_is_told_so(tmp_path):
    (tmp_path / "d").write_text(DOMAIN, "utf-16")
    with pytest.raises(Mistake, match="save the file as UTF-8"):
        solve_files(tmp_path / "d", tmp_path / "d")


@pytest.mark.parametrize(
    ("old", "new", "feature"),
    [
        (PRE, "(< (weight ?v) 5)", "'<'.*:numeric-fluents"),
        (PRE, "(= (weight ?v) 5)", "'='.*:numeric-fluents"),
        ("(at ?v ?to)", "(assign (weight ?v) 0)", "'assign'.*:numeric-fluents"),
        ("(at ?v ?to)", "(increase (weight ?v) 1)", "'increase'.*:numeric-fluents"),
        ("(total-cost) 0.5", "(total-cost) (* 2 3)", r"'\*'.*:numeric-fluents"),
        ("(:action return", "(:durative-action return", ":durative-actions"),
        ("(:constants", "(:derived (idle) (ferry east)) (:constants", ":derived-predicates"),
        ("vehicle) - number", "vehicle) - bank", ":object-fluents"),
        ("(ferry west)", "(at 10 (ferry west))", ":timed-initial-literals"),
        ("(at b east)", "(preference nice (at b east))", ":preferences"),
        ("(:goal", "(:constraints (always (ferry west))) (:goal", ":constraints"),
        ("minimize", "maximize", "maximize.*metric"),
    ],
)
def test_a_feature_that_is_not_supported_is_refused_by_name(old, new, feature):
    with pytest.raises(Mistake, match=feature) as raised:
        solved(old, new)
    assert "not supported" in raised.value.cause


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "(ferry west)",
            "(fery west)",
            "p.pddl:3:35: unknown predicate 'fery'; did you mean 'ferry'",
        ),
        ("(ferry west)", "(ferry wets)", "unknown object 'wets'; did you mean 'west'"),
        ("(ferry west)", "(ferry)", "'ferry' takes 1 argument"),
        ("(ferry west)", "(ferry west) (not (ferry west))", "also said to be true"),
        ("(at ?v ?to)", "(at ?v ?too)", r"unknown variable '\?too'"),
        ("c - car", "c - cart", "unknown type 'cart'"),
        ("west - bank", "west -", "expected a type"),
        ("?from ?to - bank", "?to ?to - bank", r"a new \?variable"),
        ("(weight c) 7", "(weight c) -7", "a number from 0"),
        ("(weight b) 1", "(weight c) 1", "already has another value"),
        ("(:action return", "(:action carry", "the action 'carry' is declared twice"),
        ("b - bike", "b c - bike", "the object 'c' is declared twice"),
        ("b - bike", "b east - bike", "the object 'east' is declared twice"),
        ("(at ?v ?to)", "(or (at ?v ?to))", "'or' cannot stand here"),
        (PRE, "(when (ferry east) (ferry east))", "'when' cannot stand here"),
        ("(at ?v ?to)", "(when (ferry east) (increase (total-cost) 1))", "costs inside 'when'"),
        ("(:domain ferry)", "(:domain barge)", "for the domain 'barge'"),
        ("(:goal (and (at c east) (at b east)))", "", "exactly one :goal"),
        (":precondition", ":preconditions", "did you mean ':precondition'"),
        ("(domain ferry)", "(problem ferry)", "the domain comes first"),
        ("(total-cost)))\n", "(total-cost))\n", "never closed"),
        (PROBLEM, "; nothing", "the file is empty"),
    ],
)
def test_a_mistake_is_named_where_it_stands(old, new, message):
    with pytest.raises(Mistake, match=message):
        solved(old, new)


def test_losing_any_one_token_gives_an_answer_or_a_mistake():
    refused = 0
    for which, text in enumerate((DOMAIN, PROBLEM)):
        tokens = text.replace("; one at a time", "").replace("(", "( ").replace(")", " )").split()
        for at in range(len(tokens)):
            texts = [DOMAIN, PROBLEM]
            texts[which] = " ".join(tokens[:at] + tokens[at + 1 :])
            try:
                solve(*(Source("file", each) for each in texts))
            except Mistake:
                refused += 1
    assert refused > 200
