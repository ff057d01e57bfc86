"""The prover as kernels use it: over layered beliefs, counts, trust and rule strengths."""

import numpy as np
import pytest

from tickwork.core.containers.vector import Vector
from tickwork.core.errors import Mistake, Source
from tickwork.core.notation.reader import read, read_one
from tickwork.core.notation.symbols import Vocabulary, patterns
from tickwork.core.notation.terms import SELF, UNBOUND
from tickwork.logic.clauses import read_rule
from tickwork.logic.knowledge import HALF, ONE, OUT_OF_VIEW, Assertion, Knowledge, Note, note_key
from tickwork.logic.prover import ALL, Proof, Prover, instances, prove, solve, weakest
from tickwork.logic.rules import Rules

FISHY = "(at fish ?p) (reeks ?p fish) (wet ?p)"


def nodes(text):
    return read(Source("<test>", text))


class Mind:
    def __init__(self, *rules, own="", common=""):
        self.vocabulary = vocabulary = Vocabulary()
        for sort, names in {"place": "home cave river", "thing": "fish wood"}.items():
            for node in nodes(names):
                vocabulary.declare(node, sort)
        vocabulary.add_word("more")
        vocabulary.add_predicate("reeks", ["place", "thing"])
        vocabulary.add_predicate("wet", ["place"])
        vocabulary.add_predicate("near", ["place", "place"])
        vocabulary.add_predicate("fed", ["agent"])
        vocabulary.seal()
        self.knowledge = Knowledge(layouts=vocabulary.layouts)
        self.knowledge.own, self.knowledge.common = self.layer(own), self.layer(common)
        self.prover = Prover(knowledge=self.knowledge, rules=Rules(kinds=2), fuel=10**6)
        for head, *body in map(nodes, rules):
            self.prover.rules.add(read_rule(head, body, vocabulary), kinds=[0])

    def literal(self, node):
        return self.vocabulary.literal(node, {"self": "agent"})

    def layer(self, text):
        rows = [(self.literal(node), 5, SELF, ONE, ONE) for node in nodes(text)]
        return np.array([(*row, OUT_OF_VIEW) for row in sorted(rows)], Assertion)

    def note(self, rule, confidence, source=SELF):
        row = np.array(
            [(note_key(Note.RULE, rule), 3, source, confidence, ONE, OUT_OF_VIEW)], Assertion
        )
        self.knowledge.own = np.concatenate([row, self.knowledge.own])

    def prove(self, text):
        return prove(self.prover, self.literal(read_one(text)))

    def believes(self, text):
        return self.prove(text) == Proof.PROVED

    def support(self):
        links = self.prover.support.values.tolist()
        return [(self.vocabulary.show(link[0]), link[1], link[4]) for link in links]

    def pose(self, text):
        scope = {}
        terms = [self.vocabulary.term(node, scope) for node in nodes(text)]
        return patterns(terms, list(scope)), np.full(len(scope), UNBOUND, np.int32)

    def instances(self, text):
        (pattern,), bindings = self.pose(text)
        out = Vector[np.int64]()
        instances(self.prover, pattern, bindings, out)
        return " ".join(map(self.vocabulary.show, out.values.tolist()))

    def solve(self, text, most=ALL):
        (conjunction, bindings), out = self.pose(text), Vector[np.int32]()
        solve(self.prover, conjunction, bindings, out, most)
        rows = out.values.reshape(-1, len(bindings)).tolist()
        return [" ".join(map(self.vocabulary.name, row)) for row in rows]


def test_a_derivation_is_a_belief_and_its_lineage_is_nearest_first():
    wet = "(wet ?p) (near ?p river)"
    mind = Mind(FISHY, wet, own="(reeks cave fish)", common="(near cave river)")
    assert mind.believes("(at fish cave)")
    assert mind.support() == [
        ("(at fish cave)", 0, 0),
        ("(reeks cave fish)", -1, 1),
        ("(wet cave)", 1, 1),
        ("(near cave river)", -1, 2),
    ]
    assert not mind.believes("(at fish home)")
    assert mind.support() == []


def test_a_denial_beats_a_derivation_at_every_level():
    rules = FISHY, "(wet ?p) (reeks ?p fish)"
    assert Mind(*rules, own="(reeks cave fish)").believes("(at fish cave)")
    for denial in "(not (at fish cave))", "(not (wet cave))":
        mind = Mind(*rules, own=f"(reeks cave fish) {denial}")
        assert not mind.believes("(at fish cave)")
        assert mind.believes("(not (at fish cave))")
        assert mind.instances("(at fish ?p)") == ""


def test_an_assertion_beats_a_derivation_in_the_lineage():
    mind = Mind(FISHY, own="(reeks cave fish) (wet cave) (at fish cave 4)")
    assert mind.believes("(at fish cave)")
    assert mind.support() == [("(at fish cave 4)", -1, 0)]
    assert mind.instances("(at fish ?p ?n)") == "(at fish cave 4)"


def test_a_not_rests_on_a_denial_if_there_is_one():
    rule = "(fed self) (not (wet cave)) (not (wet home))"
    mind = Mind(rule, own="(not (wet cave))")
    assert mind.believes("(fed self)")
    assert mind.support() == [("(fed self)", 0, 0), ("(not (wet cave))", -1, 1)]


def test_own_beliefs_hide_common_knowledge_only_while_they_are_held():
    mind = Mind(own="(not (wet cave)) (wet river)", common="(wet home) (wet cave)")
    assert mind.instances("(wet ?p)") == "(wet home) (wet river)"
    mind.knowledge.horizon = 6
    assert mind.instances("(wet ?p)") == "(wet home) (wet cave)"


def test_a_lineage_is_as_strong_as_its_weakest_link():
    mind = Mind(FISHY, own="(reeks cave fish) (wet cave)")
    mind.knowledge.own["trust"][0] = 80
    mind.note(0, 90, source=SELF + 3)
    assert mind.believes("(at fish cave)")
    assert weakest(mind.prover) == 80
    assert mind.prover.support.values[["source", "strength"]].tolist()[0] == (SELF + 3, 90)
    mind.knowledge.own["trust"][1] = HALF
    assert not mind.believes("(at fish cave)")


def test_a_rule_is_used_only_by_those_who_hold_it():
    mind = Mind(FISHY, own="(reeks cave fish) (wet cave)")
    mind.knowledge.kind = 1
    assert not mind.believes("(at fish cave)")
    mind.note(0, ONE)
    assert mind.believes("(at fish cave)")
    mind.knowledge.kind, mind.knowledge.own["confidence"][0] = 0, HALF
    assert not mind.believes("(at fish cave)")


def test_counts_mean_at_least():
    rules = "(at wood ?p 3) (wet ?p)", "(holds self wood ?n) (at wood home ?n)"
    mind = Mind(*rules, own="(wet cave) (at wood home 2) (wet river) (not (at wood river 3))")
    for fact, most in ("at wood cave", 3), ("holds self wood", 2), ("at wood river", 2):
        assert [n for n in range(1, 6) if mind.believes(f"({fact} {n})")] == [*range(1, most + 1)]
    assert mind.solve("(at wood ?p 2)") == ["home", "cave", "river"]
    assert mind.solve("(at wood ?p 3)") == ["cave"]
    assert mind.solve("(at wood ?p ?n)") == ["home 2", "cave 3"]


def test_solve_joins_patterns_and_tries_negations_last():
    mind = Mind(common="(near home cave) (near home river) (near cave cave) (wet cave)")
    assert mind.solve("(not (wet ?q)) (near ?p ?q)") == ["river home"]
    assert mind.solve("(near ?p ?q)", most=2) == ["home cave", "home river"]
    assert mind.instances("(near ?p ?p)") == "(near cave cave)"
    assert mind.instances("(near ?p cave)") == "(near home cave) (near cave cave)"


def test_nested_terms_never_leave_the_prover():
    mind = Mind("(wet (more ?p)) (near ?p ?q)", own="(near home cave) (wet river)")
    assert mind.solve("(wet ?p)") == ["river"]
    assert mind.instances("(wet ?p)") == "(wet river)"


def test_a_mind_can_fail_to_reach_what_it_knows_and_no_fuel_satisfies_no_not():
    mind = Mind(FISHY, own="(reeks cave fish) (wet cave)")
    for question, verdict in ("(at fish cave)", Proof.PROVED), ("(not (at fish cave))", 1):
        mind.prover.fuel = 100
        assert mind.prove(question) == verdict
        cost = 100 - mind.prover.fuel
        for fuel in range(cost + 1):
            mind.prover.fuel = fuel
            assert mind.prove(question) == (verdict if fuel == cost else Proof.OUT_OF_FUEL)
            assert mind.prover.fuel == 0


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("(not (wet ?p)) (wet ?p)", "a rule concludes a fact"),
        ("(wett ?p)", "did you mean 'wet'"),
        ("(wet (more fsh))", "did you mean 'fish'"),
        ("(wet ?p) (= ?p (more ?p))", "can never hold"),
        ("(wet ?p) (= home cave)", "can never hold"),
        ("(at fish cave (more 1))", "expected a count"),
        ("(wet ?p) (= ?p)", "takes 2 argument"),
        ("(wet ?0)" + "".join(f"(= ?{i} (more ?{i + 1} ?{i + 1}))" for i in range(60)), "limit"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_rule_is_a_mistake(rule, cause):
    with pytest.raises(Mistake, match=cause):
        Mind(rule)
