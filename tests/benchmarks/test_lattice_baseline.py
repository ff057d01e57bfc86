import contextlib
import shutil

import pytest

import tickwork as tw
from benchmarks.peers.lattice_c import Baseline

BUSY = {"vol_share": 96, "chain_share": 48, "res_emit": 1, "par_flip": 16, "rail_gate": 170}


@pytest.mark.skipif(not shutil.which("gcc"), reason="the C baseline needs gcc")
@pytest.mark.parametrize(
    ("scene", "side", "knobs"), [("gas", 16, {}), ("gas", 16, BUSY), ("knot", 48, {})]
)
def test_the_c_baseline_reaches_the_same_totals(scene, side, knobs, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with contextlib.closing(Baseline(side, seed=7, **knobs)) as baseline:
        baseline.start(scene)
        baseline.step(30)
        ours = tw.load(scene, knobs, side=side, seed=7).run(30).metrics()
        assert baseline.metrics().items() <= ours.items()
