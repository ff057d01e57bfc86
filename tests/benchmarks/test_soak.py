from benchmarks.soak import soak


def test_a_long_run_keeps_its_invariants_and_grows_only_by_its_births():
    readings = soak(2100)
    early, late = readings[2], readings[-1]
    assert late.born - early.born > 40
    assert late.state - early.state < 8000 + 250 * (late.born - early.born)
