import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import tickwork as tw
from tickwork.cli import main
from tickwork.experiments import lattice_report
from tickwork.lattice.knobs import KNOBS


def lattice(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main(["lattice", *map(str, arguments)])
    return ended.value.code, *capsys.readouterr()


def read_points(path):
    head, _, data = path.read_bytes().partition(b'<AppendedData encoding="raw">_')
    arrays = {}
    for array in ElementTree.fromstring(head + b"</VTKFile>").iter("DataArray"):
        start = int(array.get("offset")) + 8
        size = int.from_bytes(data[start - 8 : start], "little")
        values = np.frombuffer(data[start : start + size], array.get("type").lower())
        arrays[array.get("Name")] = values.reshape(-1, int(array.get("NumberOfComponents")))
    return arrays


def test_the_report_covers_every_knob_and_is_the_table_in_the_docs(capsys):
    status, out, _ = lattice(capsys, "report", "--markdown")
    assert status == 0
    assert re.findall(r"^\| (\S+)", out, re.MULTILINE)[2:18] == list(KNOBS)
    assert out in (Path(__file__).parents[2] / "docs/lattice-report.md").read_text("utf-8")


def test_a_knob_that_only_stirs_the_noise_fails():
    heat = lattice_report._in_the_gas("heat")
    for value in 0, 256:
        assert lattice_report._lowers("deflect_align", value, "", heat).verdict == "FAILED"


def test_the_report_fails_when_a_figure_does(capsys, monkeypatch):
    broken = lattice_report._recoil("string", 9, lattice_report.EXACT)
    monkeypatch.setattr(lattice_report, "findings", lambda: [broken])
    status, out, _ = lattice(capsys, "report", "--json")
    assert (status, json.loads(out)[0]["verdict"]) == (1, "FAILED")


def test_an_export_holds_each_node_that_has_anything(capsys, tmp_path):
    assert lattice(capsys, "export", "box", tmp_path / "box.vtp", "--ticks=3")[0] == 0
    arrays, box = read_points(tmp_path / "box.vtp"), tw.load("box").run(3).lattice
    cells = tuple(arrays["cell"].astype(int).T)
    assert arrays["energy"].sum() == box.totals()["energy"]
    assert (arrays["packet"] == box.register("packet")[cells]).all()


def test_a_series_lists_its_frames_by_tick(capsys, tmp_path):
    index = tmp_path / "a & b.pvd"
    lattice(capsys, "export", "string", index, "--ticks=5", "--every=2", "--register=mass")
    frames = {f.get("timestep"): f.get("file") for f in ElementTree.parse(index).iter("DataSet")}
    masses = {tick: read_points(tmp_path / name)["mass"].sum() for tick, name in frames.items()}
    assert masses == {"0": 0, "2": 1536, "4": 1536, "5": 1536}


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [("a.vtk", [], "must end in .vtp"), ("a.vtp", ["--register=mas"], "did you mean 'mass'")],
)
def test_a_bad_export_is_refused_before_it_runs(capsys, tmp_path, name, options, message):
    status, _, error = lattice(capsys, "export", "box", tmp_path / name, *options)
    assert (status, message in error, list(tmp_path.iterdir())) == (2, True, [])
