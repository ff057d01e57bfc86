"""The prover against bottom-up evaluation, and on programs that would not end without tables."""

import itertools
import random

import pytest

from tickwork.core import limits
from tickwork.core.errors import Mistake
from tickwork.core.kernel import COMPILED
from tickwork.logic.prover import Proof
from tickwork.logic.reasoner import Reasoner

CONSTANTS, VARIABLES = "abc", ["?x", "?y", "?z"]
ARITIES = {"p0": 2, "p1": 1, "p2": 2, "p3": 1, "p4": 2, "p5": 0}
LISTS = """
(rule empty (append nil ?l ?l))
(rule longer (append (cons ?h ?t) ?l (cons ?h ?r)) :if ((append ?t ?l ?r)))
"""


def stratum(predicate):
    return int(predicate[1]) // 2


def written(atom, negated=False):
    return f"(not {written(atom)})" if negated else f"({' '.join(atom)})"


def random_program(chance):
    def atom(predicates, arguments):
        predicate = chance.choice(predicates)
        return predicate, *chance.choices(arguments, k=ARITIES[predicate])

    said = {atom(list(ARITIES)[:4], CONSTANTS): chance.random() < 0.85 for _ in range(10)}
    rules = []
    for predicate in chance.choices(list(ARITIES), k=9):
        level = [each for each in ARITIES if stratum(each) <= stratum(predicate)]
        lower = [each for each in level if stratum(each) < stratum(predicate)]
        body = [(atom(level, [*VARIABLES * 3, "a"]), False) for _ in range(chance.randint(1, 3))]
        bound = [argument for literal, _ in body for argument in literal[1:]] + ["b"]
        if lower and chance.random() < 0.6:
            body.append((atom(lower, bound), True))
        if chance.random() < 0.3:
            body.append((("=", chance.choice(VARIABLES), "?w"), False))
        if chance.random() < 0.2:
            body.append((("=", *chance.choices(bound, k=2)), True))
        rules.append((atom([predicate], bound), chance.sample(body, len(body))))
    return said, rules


def text_of(said, rules):
    text = [f"(fact {written(atom, not is_true)})" for atom, is_true in said.items()]
    for index, (head, body) in enumerate(rules):
        text.append(f"(rule {index} {written(head)} :if ({' '.join(written(*e) for e in body)}))")
    return "\n".join(text)


def bottom_up(said, rules):
    model = {atom for atom, is_true in said.items() if is_true} | {("=", c, c) for c in CONSTANTS}
    for level in range(3):
        size = None
        while size != len(model):
            size = len(model)
            for values in itertools.product(CONSTANTS, repeat=4):
                names = dict(zip([*VARIABLES, "?w"], values, strict=True))
                for head, body in (rule for rule in rules if stratum(rule[0][0]) == level):
                    if all((tuple(map(names.get, e, e)) in model) != deny for e, deny in body):
                        model |= {tuple(map(names.get, head, head))} - set(said)
    return model


@pytest.mark.parametrize("seed", range(120 if COMPILED else 8))
def test_answers_are_those_of_bottom_up_evaluation(seed):
    said, rules = random_program(random.Random(seed))
    reasoner, model = Reasoner(text_of(said, rules)), bottom_up(said, rules)
    for predicate in ARITIES.keys() & reasoner.vocabulary.predicate_ids.keys():
        reply = reasoner.ask(written((predicate, *VARIABLES[: ARITIES[predicate]])))
        found = sorted((predicate, *answer.values()) for answer in reply.answers)
        assert found == sorted(atom for atom in model if atom[0] == predicate)
        for arguments in itertools.product(CONSTANTS, repeat=ARITIES[predicate]):
            atom = predicate, *arguments
            assert bool(reasoner.ask(written(atom))) == (atom in model)
            assert bool(reasoner.ask(written(atom, True))) != (atom in model)


@pytest.mark.parametrize("seed", range(40 if COMPILED else 4))
def test_boxing_every_argument_changes_no_answer(seed):
    def boxed(atom):
        return atom[0], *(f"(box (lid {argument}) a)" for argument in atom[1:])

    said, rules = random_program(random.Random(seed))
    rules += [(atom, []) for atom in said]
    nested = [(boxed(head), [(boxed(atom), deny) for atom, deny in body]) for head, body in rules]
    reasoner, model = Reasoner(text_of({}, nested)), bottom_up({}, rules)
    for predicate in ARITIES.keys() & reasoner.vocabulary.predicate_ids.keys():
        reply = reasoner.ask(written(boxed((predicate, *VARIABLES[: ARITIES[predicate]]))))
        found = sorted((predicate, *answer.values()) for answer in reply.answers)
        assert found == sorted(atom for atom in model if atom[0] == predicate)


@pytest.mark.parametrize("seed", range(40 if COMPILED else 4))
def test_a_lineage_alone_proves_its_conclusion(seed):
    said, rules = random_program(random.Random(seed))
    rules = [(head, [each for each in body if not each[1]]) for head, body in rules]
    reasoner = Reasoner(text_of(said, rules))
    for atom in sorted(each for each in bottom_up(said, rules) if each[0] != "="):
        support = reasoner.ask(written(atom)).support
        facts = {tuple(link.text[1:-1].split()): True for link in support if not link.is_rule}
        cited = [rules[int(link.text)] for link in support if link.is_rule]
        assert facts.items() <= said.items()
        assert atom in bottom_up(facts, cited)
        assert [link.depth for link in support] == sorted(link.depth for link in support)


@pytest.mark.parametrize(
    "body", ["(path ?x ?y) (edge ?y ?z)", "(edge ?x ?y) (path ?y ?z)", "(path ?x ?y) (path ?y ?z)"]
)
def test_recursion_over_a_clique_fails_in_polynomial_fuel(body):
    edges = " ".join(f"(edge {a} {b})" for a in range(12) for b in range(12))
    rules = f"(rule far (path ?x ?z) :if ({body})) (rule hop (path ?x ?y) :if ((edge ?x ?y)))"
    reply = Reasoner(f"(fact {edges}) {rules}").ask("(path 0 nowhere)")
    assert reply.proof == Proof.FAILED
    assert reply.fuel_used < 3 * 12**3


def test_rules_take_terms_apart_and_put_them_together():
    reply = Reasoner(LISTS).ask("(append ?a ?b (cons 1 nil)) (= ?c (both ?b ?a))")
    assert [answer["?c"] for answer in reply.answers] == [
        "(both (cons 1 nil) nil)",
        "(both nil (cons 1 nil))",
    ]


def test_a_not_may_hold_variables_of_its_own():
    reasoner = Reasoner("(rule one (has (box cat) cat)) (rule two (has dog bone))")
    assert not reasoner.ask("(not (has (box ?x) ?x))")
    assert reasoner.ask("(not (has (bag ?x) ?y)) (not (has ?z ?z))").answers == [{}]


def test_a_paradox_ends():
    text = "(rule a (p) :if ((not (q)))) (rule b (q) :if ((p))) (rule c (q) :if ((not (p))))"
    assert Reasoner(text).ask("(p)").fuel_used < 100


def test_negation_may_recurse_down_a_game():
    moves = " ".join(f"(move {n} {m})" for n in range(30) for m in (n - 1, n - 2) if m >= 0)
    reasoner = Reasoner(f"(fact {moves}) (rule w (wins ?n) :if ((move ?n ?m) (not (wins ?m))))")
    winners = sorted(int(answer["?n"]) for answer in reasoner.ask("(wins ?n)").answers)
    assert winners == [n for n in range(30) if n % 3]


@pytest.mark.parametrize(
    "rule", ["(big ?x) :if ((big (two ?x ?x)))", "(big (s ?x)) :if ((big ?x))"]
)
def test_ever_larger_terms_end_by_fuel_in_bounded_memory(rule):
    reasoner = Reasoner(f"(fact (big 0) (small 1)) (rule grow {rule})")
    question = "(big ?x) (small ?x)" if "(s " in rule else "(big 1)"
    reply = reasoner.ask(question, fuel=2**60 if COMPILED else 500)
    assert reply.proof == Proof.OUT_OF_FUEL
    assert reasoner.prover.attempts.count < 2 * limits.PROOF_FUEL


def test_a_question_costs_the_same_whatever_came_before():
    reasoner, question = Reasoner(LISTS), "(append ?a ?b (cons 1 (cons 2 nil)))"
    first = reasoner.ask(question)
    reasoner.ask("(append (cons 1 nil) nil ?c)", fuel=2)
    reasoner.prover.terms.origin = 2**30 - 20
    for _ in range(4):
        assert reasoner.ask(question) == first
    assert reasoner.prover.terms.origin < 100
    assert reasoner.ask(question, most=1).answers == first.answers[:1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(fakt (p a))", "did you mean 'fact'"),
        ("(fact (p a) (p a b))", "takes 1 argument"),
        ("(fact (p ?x))", r"nothing gives \?x a value"),
        ("(fact (p (f a)))", "expected a name"),
        ('(fact (p "a"))', "expected a name"),
        ("(rule r (p a) :when ())", "unknown option"),
    ],
)
def test_bad_text_is_a_mistake(text, cause):
    with pytest.raises(Mistake, match=cause):
        Reasoner(text)


@pytest.mark.parametrize("name", ["self", "#7"])
def test_a_name_that_means_an_agent_in_a_world_is_a_plain_name(name):
    reasoner = Reasoner(f"(fact (likes {name})) (rule r (loves ?x) :if ((= ?x {name}) (likes ?x)))")
    assert reasoner.ask("(loves ?x)").answers == [{"?x": name}]
