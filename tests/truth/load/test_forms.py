import numpy as np
import pytest

import tickwork as tw
from tickwork.core.errors import Mistakes

TOWN = "(world w) (places home pond) (things fish) (kind cat) (predicate fed (agent))\n"


@pytest.mark.parametrize(
    ("forms", "culprit", "cause"),
    [
        ("(law l :does ((assert (fed ?a))))", "(fed ?a)", "?a is unbound"),
        ("(law l :if ((not (fed ?a))) :does ((remove ?a)))", "?a)))", "?a is unbound"),
        ("(law l :if ((fed ?a)) :does ((put fish ?a ?n)))", "?n", "?n is unbound"),
        ("(law l :if ((< ?n 3)) :does ())", "(< ?n", "?n is unbound"),
        ("(law l :if ((or (fed ?a) (fed ?b))) :does ((remove ?b)))", "?b)))", "?b is unbound"),
        ("(law l :if ((> (count ?a (fed ?a)) 1)) :does ((remove ?a)))", "?a)))", "?a is unbound"),
        ("(law l :if ((fed ?a)) :once ?b :does ())", "?b", "?b is unbound"),
        ("(law l :if ((fed self)) :does ())", "self", "nobody"),
        ("(law l :if ((fde ?a)) :does ())", "fde", "did you mean 'fed'"),
        ("(law l :if ((fed ?a)) :does ((move ?a pnod)))", "pnod", "did you mean 'pond'"),
        ("(law l :if ((fed ?a)) :does ((mvoe ?a pond)))", "mvoe", "did you mean 'move'"),
        ("(law l :if ((fed ?a) (at fish ?a)) :does ())", "?a)) :does", "a place is needed"),
        ("(law l :if ((believes ?a (fed self))) :does ())", "(believes", "only for metrics"),
        ("(law l :if ((fed ?a)) :does ((assert (is ?a cat))))", "(is", "keeps its kind"),
        ("(law l :if ((fed ?a)) :does ((retract (at ?a home))))", "(at", "always somewhere"),
        ("(law l :does ((spawn cat home :as ?k) (remove ?k)))", "?k)))", "being born"),
        ("(law l :chance 1.5 :does ())", "1.5", "from 0 to 1"),
        ("(law l :does ()) (law l :does ( ))", "l :does ( )", "twice"),
        (f"(metric m (share {'(not ' * 30}(fed self){')' * 30}))", "(not " * 11 + "(fed", "nest"),
        ("(metric m (count ?a (fed ?b)))", "?a", "nothing of which"),
        ("(grid 3 3 :neighbours 6)", "6", "4 or 8"),
        ("(grid 100000 100000)", "(grid", "at most"),
        ("(grid 2 2 :capacity 1) (agents 2 :kind cat :at p-0-0)", "(agents", "no room"),
        ("(path home home)", "home)", "another place"),
        ("(path home pond :if ((< ?n 1)))", "(< ?n", "?n is unbound"),
        ("(stock fish :at pond :regrows 1)", "1", "needs :amount"),
        ("(stock fish :at (pond pond))", "(pond pond)", "only once"),
        ("(agent ada :at home)", "(agent", "needs :kind"),
        ("(agent ada :kind cat :carries 1 :holds (fish 2))", "(fish 2)", ":carries"),
        ("(agents 30000000 :kind cat)", "30000000", "20,000,000"),
        ("(fact (fed #3))", "(fed #3)", "beyond"),
        ("(predicate at (thing))", "at (", "built in"),
        ("(predicate wet (palce))", "palce", "did you mean 'place'"),
    ],
)
def test_a_mistake_is_reported_where_it_stands(forms, culprit, cause):
    with pytest.raises(Mistakes) as raised:
        tw.loads(TOWN + forms)
    (mistake,) = raised.value.found
    assert cause in mistake.cause
    assert mistake.line == 2 and forms[mistake.column - 1 :].startswith(culprit)


def test_making_a_stock_known_does_not_change_its_amount():
    world = tw.loads(TOWN + "(stock fish :at pond :amount 9) (fact (at fish pond) :known true)")
    assert world.query("(at fish pond ?n)") == [{"?n": 9}]
    (known,) = world.stage.substrates["truth"].known
    assert world.stage.vocabulary.show(int(known)) == "(at fish pond)"


def test_a_share_of_the_places_is_exact_and_differs_by_seed_and_by_thing():
    forms = (
        "(world w) (grid 10 10) (things a b) (stock a :at (share 0.3)) (stock b :at (share 0.3))"
    )
    worlds = [tw.loads(forms, seed=seed) for seed in (1, 2)]
    chosen = [world.query(f"(at {thing} ?p)") for world in worlds for thing in "ab"]
    assert [len(places) for places in chosen] == [30] * 4
    assert len(set(map(str, chosen))) == 4


def built(forms, **columns):
    builder = tw.Builder("w")
    names = {name: builder.data(np.array(values)) for name, values in columns.items()}
    return builder.add(forms.format(**names)).build()


def test_places_paths_stocks_agents_and_facts_can_come_as_columns():
    world = built(
        """(places 3) (things fish) (kind cat) (predicate likes (agent agent))
        (paths {a} {b} :length {n}) (stock fish :at {b} :amount {n})
        (agents 2 :kind cat :at {names} :holds (fish {n})) (fact (likes {a} {c}))""",
        a=[0, 1],
        b=[1, 2],
        c=[1, 0],
        n=[5.0, 7.0],
        names=["Place-2", "place-0"],
    )
    found = world.query("((likes ?a ?b) (at ?a ?p) (holds ?b fish ?n) (near ?a place-1 1))")
    assert [tuple(map(each.get, ("?a", "?p", "?n"))) for each in found] == [
        ("#0", "place-2", 7),
        ("#1", "place-0", 5),
    ]
    assert world.query("(at fish place-2 ?n)") == [{"?n": 7}]
    assert world.stage.substrates["truth"].state.places.lengths.tolist() == [5, 5, 7, 7]


@pytest.mark.parametrize("column", [[0, 3], [-1, 0], [0.5, 1], [np.nan, 1], [0], ["x", "y"]])
def test_a_column_that_does_not_fit_is_refused(column):
    with pytest.raises(Mistakes, match=r"\(data "):
        built("(places 3) (kind cat) (agents 2 :kind cat :at {at})", at=column)


def test_a_stock_keeps_off_the_places_that_it_excepts():
    text = """(world w) (predicate wall (place)) (predicate bed (place)) (things moss) (grid 4 1)
    (tiles :rows (".#..") :legend ("#" (wall ?p))) (fact (bed p-3-0))
    (stock moss :at everywhere :except ({}) :amount 2)"""
    grown = tw.loads(text.format("wall bed")).query("(at moss ?p)")
    assert [row["?p"] for row in grown] == ["p-0-0", "p-2-0"]
    with pytest.raises(tw.BadInput, match="facts of one place"):
        tw.loads(text.format("holds"))
