import subprocess
import sys

import pytest

import tickwork as tw
from tests.world.pond import MODEL, POND, Pond, pond


def test_every_mistake_is_reported_at_once_with_its_place():
    text = """(world a :seed x)
(pnod 3)
(pond $fihs) (param fish 3)
(on-tick 0 (net 1))
(metric m (count-evnts net))
stray"""
    with pytest.raises(tw.BadInput) as raised:
        tw.loads(text, plugins=[Pond])
    assert [line for line in str(raised.value).splitlines() if line.startswith("<text>")] == [
        "<text>:1:16: expected a number, not x",
        "<text>:2:2: unknown form 'pnod'; did you mean 'pond'?",
        "<text>:3:7: unknown parameter '$fihs'; did you mean '$fish'?",
        "<text>:4:10: the first tick is 1; for the start, write (fact …), (stock …) or (agent …)",
        "<text>:5:12: unknown measure 'count-evnts'; did you mean 'count-events'?",
        "<text>:6:1: expected a list in brackets, not stray",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs a .world name. form"),
        ("(world a) (world b)", "this is a second"),
        ("(world a :budget lots)", "unknown budget"),
        ("(world a :tick 3)", "did you mean ':ticks'"),
        ("(world a) (param p 1) (param p 2)", "declared twice"),
        ("(world a) (param p ($q $q)) (param q 1)", "cannot use another parameter"),
        ("(world a) ()", "starts with a name"),
    ],
)
def test_the_worlds_own_forms_are_checked(text, cause):
    with pytest.raises(tw.BadInput, match=cause):
        tw.loads(text)


def test_parameters_take_python_values_under_any_spelling():
    text = "(world a) (param long-name 1) (param Seed 2) (param flag false) (param list ())"
    world = tw.loads(text, {"SEED": 1e-5}, long_name=7, flag=True, list=["a", 2], seed=9)
    assert world.parameters == {
        "long-name": "7",
        "seed": "0.00001",
        "flag": "true",
        "list": "(a 2)",
    }
    assert world.seed == 9
    with pytest.raises(tw.BadInput, match="did you mean 'fish'"):
        pond(fsh=1)
    with pytest.raises(tw.BadInput, match="exactly one expression"):
        pond(fish="1 2")


def test_a_file_gives_one_result_however_it_was_saved(tmp_path):
    saved = "\ufeff" + POND.upper().replace(" ", "\t").replace("\n", "\r\n")
    (tmp_path / "My Pond.world").write_bytes(saved.encode())
    assert (
        tw.load(tmp_path / "My Pond.world", plugins=[Pond]).run().digest() == pond().run().digest()
    )


def test_a_python_function_gets_the_values_it_names_and_the_file_gets_the_rest():
    def build(nets=0, seed=None):
        world = pond(fish=9)
        world.command(f"(net {nets + seed})")
        return world.run(1)

    world = tw.load(build, nets=2, fish=30, seed=4)
    assert (world.tick, world.seed, world.metrics()["fish"]) == (1, 4, 24)
    assert tw.load(MODEL, fish=7).digest() == pond(fish=7).digest()


def test_a_world_imports_only_the_substrates_that_it_uses():
    code = """import sys, tickwork as tw
assert "numba" not in sys.modules and "numpy" not in sys.modules
import tickwork.cli
assert "numpy" not in sys.modules
tw.loads("(world a)").step()
print(*sys.modules)"""
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = ["pyarrow", "matplotlib", *(f"tickwork.{p}" for p in ("truth", "minds", "lattice"))]
    assert "tickwork.world.tick" in modules
    assert not set(heavy) & set(modules)
