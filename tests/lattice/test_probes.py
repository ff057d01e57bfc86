import pytest

import tickwork as tw

SLUG = """
(world slug) (lattice 16) (places lab)
(knobs :rail_gate 1)
(rail (0 0 0) :along (6 6 6 6 6 6 6 6 6 6 6 6 6 6 6 6) :winding 1)
(beam (0 0 0) :along 6 :count 3 :nu 10)
"""


def ticks_that_hold(world, query, ticks=10):
    return [world.tick for _ in world.ticks(ticks) if world.query(query)]


def test_a_probe_is_a_fact_exactly_while_its_total_is_within_bounds():
    world = tw.loads(SLUG + "(probe lit :of packets :from (2 2 0) :to (4 4 0) :at-least 3 :at lab)")
    assert ticks_that_hold(world, "(lit lab)") == [2, 3, 4]
    world = tw.loads(SLUG + "(probe dark :of radiation :to (7 7 7) :at-most 29)")
    assert ticks_that_hold(world, "(dark)") == [8, 9, 10]


def test_probes_that_share_a_fact_make_it_true_while_any_holds():
    probes = (
        f"(probe lit :of packets :from ({n} {n} 0) :to ({n} {n} 0) :at-least 1)" for n in (2, 5)
    )
    assert ticks_that_hold(tw.loads(SLUG + "".join(probes)), "(lit)") == [2, 5]


def test_a_law_can_answer_a_probe_with_a_beam():
    world = tw.loads(
        SLUG
        + """
        (probe lit :of packets :from (2 2 0) :to (2 2 0) :at-least 1)
        (law echo :if ((lit)) :does ((beam (8 8 8) :along 7 :count 2 :nu 50)))
    """
    )
    assert world.run(10).metrics()["injected"] == 100


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ("(probe lit)", "needs :at-least or :at-most"),
        ("(probe lit :at-least 1 :at lap)", "did you mean 'lab'"),
        ("(probe holds :at-least 1)", "already a predicate"),
        ("(probe lit :of hate :at-least 1)", "unknown quantity"),
    ],
)
def test_a_mistaken_probe_is_reported(form, message):
    with pytest.raises(tw.BadInput, match=message):
        tw.loads(SLUG + form)
