"""Truth as the minds use it: walks and attempts in, changes out."""

from typing import Any

import numpy as np
import pytest

import tickwork as tw
from tickwork.core.containers.vector import Vector
from tickwork.core.notation.reader import read_one
from tickwork.core.notation.terms import FIRST_AGENT, PLACE, SELF, UNBOUND
from tickwork.core.substrate import ONCE, Effect
from tickwork.truth.query.row_eval import satisfies
from tickwork.truth.rules.actions import Attempt, FiringResult, Walk
from tickwork.truth.storage.facts import facts_about, facts_at, facts_nowhere

TOWN = """(world w) (places home pond shed) (path home pond) (path home shed :if ((holds self key)))
    (things fish key) (kind cat) (stock fish :at pond :amount 1)
    (predicate fed (agent)) (predicate night ()) (predicate owns (agent place))
    (agent ada :kind cat :at home :holds (key 1)) (agent bo :kind cat :at home)
    (agent cy :kind cat :at pond) (agent dee :kind cat :at pond)"""
ADA, BO, CY, DEE = range(4)
HOME, POND, SHED = range(3)


class Driver:
    def __init__(self, forms=TOWN, seed=0):
        self.world = tw.loads(forms, seed=seed)
        self.stage, self.truth = self.world.stage, self.world.stage.substrates["truth"]
        self.truth.watch(range(len(self.stage.vocabulary.predicates)))

    def production(self, really="", delete="", add="", does="", **parameters):
        scope = {"self": "agent"} | {f"?{name}": sort for name, sort in parameters.items()}
        return self.truth.production(
            scope, *(read_one(f"({x})") for x in (really, delete, add, does))
        )

    def attempt(self, *tries, walks=()):
        steps, attempts = Vector[Walk](), Vector[Attempt]()
        steps.extend(np.array([(*walk, 0) for walk in walks], Walk))
        rows = [
            ([*atoms, *[0] * (6 - len(atoms))], row, production, 0)
            for row, production, *atoms in tries
        ]
        attempts.extend(np.array(rows, Attempt))
        self.truth.attempt(steps, attempts)
        return [*steps.values["outcome"].tolist(), *attempts.values["outcome"].tolist()]

    def do(self, *effects):
        for effect in effects:
            self.stage.effect(read_one(effect), {}).apply(ONCE)

    def show(self, literals):
        return [self.stage.vocabulary.show(literal) for literal in literals.tolist()]


def test_a_walk_needs_an_open_path():
    town = Driver()
    outcomes = town.attempt(walks=[(ADA, SHED), (BO, SHED), (CY, SHED), (DEE, HOME)])
    assert outcomes == [FiringResult.DONE, FiringResult.SHUT, FiringResult.SHUT, FiringResult.DONE]
    assert town.truth.collect_changes().moves.values.tolist() == [(ADA, HOME), (DEE, POND)]


@pytest.mark.parametrize("grid", ["5 4", "5 4 :neighbours 8", "3 3 :neighbours 8 :wrap true"])
def test_on_a_grid_a_walk_succeeds_exactly_when_it_ends_near_its_start(grid):
    town = Driver(f"(world w) (grid {grid}) (kind cat) (agents 300 :kind cat)")
    name, places = town.stage.vocabulary.name, town.truth.state.places.count
    near = {tuple(found.values()) for found in town.world.query("((is ?p place) (near ?a ?p 1))")}
    walks = [(row, row % places) for row in range(300)]
    expected = [(name(PLACE + place), f"#{row}") in near for row, place in walks]
    assert [outcome == FiringResult.DONE for outcome in town.attempt(walks=walks)] == expected


def test_of_two_walks_into_the_last_room_one_finds_it_full():
    forms = """(world w) (grid 3 1 :capacity 1) (kind k)
        (agent a :kind k :at p-0-0) (agent b :kind k :at p-2-0)"""
    results = {tuple(Driver(forms, seed).attempt(walks=[(0, 1), (1, 1)])) for seed in range(12)}
    assert results == {
        (FiringResult.DONE, FiringResult.FULL),
        (FiringResult.FULL, FiringResult.DONE),
    }


def test_an_attempt_is_unmet_loses_its_claim_or_is_done():
    winners = set()
    for seed in range(12):
        town = Driver(seed=seed)
        catch = town.production(
            "(at self ?p) (at fish ?p)", "", "(fed self)", "(take fish ?p)", p="place"
        )
        ada, *rivals = town.attempt(*[(row, catch, PLACE + POND) for row in (ADA, CY, DEE)])
        assert (ada, sorted(rivals)) == (
            FiringResult.UNMET,
            [FiringResult.DONE, FiringResult.LOST_CLAIM],
        )
        (fed,) = town.world.query("(fed ?a)")
        assert fed["?a"] == ("cy", "dee")[rivals.index(FiringResult.DONE)]
        winners.add(fed["?a"])
    assert winners == {"cy", "dee"}


def test_giving_to_oneself_or_to_the_dead_makes_and_loses_nothing():
    town = Driver()
    give = town.production(does="(take key self) (put key ?to)", to="agent")
    town.do("(remove bo)")
    assert town.attempt((ADA, give, SELF)) == [FiringResult.DONE]
    assert town.attempt((ADA, give, FIRST_AGENT + BO), (BO, give, SELF)) == [FiringResult.UNMET] * 2
    assert town.world.query("(holds ?a key ?n)") == [{"?a": "ada", "?n": 1}]


def test_an_attempt_with_several_solutions_takes_effect_once_on_one_that_is_free():
    town = Driver(TOWN + "(kind mouse) (agents 2 :kind mouse :at pond)")
    hunt = town.production("(near self ?m 0) (is ?m mouse)", add="(fed self)", does="(remove ?m)")
    assert town.attempt((CY, hunt), (DEE, hunt)) == [FiringResult.DONE] * 2
    assert len(town.world.agents) == 4


class Toll(Effect):
    """Another substrate's effect, which refuses cy."""

    def __init__(self):
        self.paid: list[Any] = []

    def refusals(self, batch):
        payers = (batch.column(SELF) - FIRST_AGENT).tolist()
        return {at: "no money" for at, payer in enumerate(payers) if payer == CY}

    def apply(self, batch):
        self.paid += (batch.column(SELF) - FIRST_AGENT).tolist()


@pytest.mark.parametrize("seed", range(6))
def test_whoever_another_substrate_refuses_takes_nothing_and_blocks_nobody(seed):
    town, toll = Driver(seed=seed), Toll()
    town.stage.events = []
    town.stage.verbs["toll"] = lambda form, scope: toll
    buy = town.production(does="(take fish pond) (toll) (put fish self)")
    cy, dee = town.attempt((CY, buy), (DEE, buy))
    assert dee == FiringResult.DONE and cy in (FiringResult.REFUSED, FiringResult.LOST_CLAIM)
    assert town.truth.resolver.reasons == ({0: "no money"} if cy == FiringResult.REFUSED else {})
    assert toll.paid == [DEE] and town.world.query("(holds ?a fish)") == [{"?a": "dee"}]


def test_changes_are_net_and_survive_a_save_before_they_are_collected():
    town = Driver()
    town.do("(assert (night))", "(put fish pond 2)", "(retract (night))", "(assert (owns bo shed))")
    town.do("(move ada pond)", "(move ada home)", "(move cy home)", "(remove cy)")
    town.do("(spawn cat shed)", "(spawn cat shed)", "(remove #5)", "(move #4 home)")
    saved, town = town.truth.snapshot(), Driver()
    town.truth.validate(saved)
    town.truth.restore(saved)
    town.do("(put fish pond 1)")
    changes = town.truth.collect_changes()
    assert town.show(changes.facts.values["literal"]) == ["(at fish pond 4)", "(owns bo shed)"]
    assert changes.facts.values[["before", "place", "row"]].tolist() == [
        (1, POND, -1),
        (0, SHED, BO),
    ]
    assert (changes.moves.count, changes.born.values.tolist()) == (0, [4])
    assert changes.died.values.tolist() == [(CY, CY, POND)]
    assert town.truth.collect_changes().facts.count == 0


def test_a_homes_facts_are_listed_in_ascending_order_however_they_are_stored():
    facts = "(owns ada pond) (fed ada) (distressed ada key) (night)"
    town = Driver(TOWN + "".join(f"(fact {fact})" for fact in read_one(f"({facts})")))
    out, truth = Vector[np.int64](), town.truth.state
    facts_about(truth, ADA, out)
    facts_at(truth, POND, out)
    facts_nowhere(truth, out)
    assert " ".join(town.show(out.values)) == (
        "(holds ada key) (distressed ada key) (fed ada) (owns ada pond) "
        "(at fish pond) (owns ada pond) (night)"
    )


@pytest.mark.parametrize(
    ("conditions", "who"),
    [
        ("", [ADA, BO, CY, DEE]),
        ("(at self home) (not (holds self key))", [BO]),
        ("(or (holds self key) (and (at self pond) (not (night))))", [ADA, CY, DEE]),
        ("(not (or (night) (at self home)))", [CY, DEE]),
        ("(at self ?p) (at fish ?p)", [CY, DEE]),
        ("(> (count ?b (near self ?b 0) (holds ?b key)) 0)", [BO]),
    ],
)
def test_a_kernel_can_test_any_condition(conditions, who):
    truth = Driver().truth
    condition = truth.condition(read_one(f"({conditions})").items, {"self": "agent"})
    found = {}
    for agent in range(4):
        bindings = np.array([FIRST_AGENT + agent, UNBOUND], np.int32)
        if satisfies(truth.scratch(), condition.index, bindings):
            found[agent] = bindings[1]
    assert found == dict.fromkeys(who, PLACE + POND if "?p" in conditions else UNBOUND)
