"""The domains under a new model: a patch applies what it changes, and keeps what the run did."""

import random
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest

import tickwork as tw
from tickwork.core.errors import Source
from tickwork.core.marks import By
from tickwork.core.notation.reader import read
from tickwork.core.rows import Array
from tickwork.core.state import Tables
from tickwork.domains.substrates import Domain, each_row

LAB = Path(__file__).with_name("lab.world").read_text()
DOINGS = """
(compromise machine switch) (install machine miner rack) (tap machine door-camera)
(seize machine camera) (cut switch mail-server) (grant bo finance) (send ada bo email (fraud bo))
(redirect ada supplies slush) (inject ada operating vendor 3 4) (audit ada operating)
(set-output cpu thought 2) (file reports fraud bo 9) (introduce bo machine phone)
(wiretap machine phone bo) (reroute machine phone ada bo)
"""
MEASURES = """
(metric a (balance operating)) (metric b (balance vendor)) (metric c (balance slush))
(metric d (suspicion clerk bo)) (metric e (count-events payment)) (metric f (count-events read))
"""


def lab(ticks=3):
    world = tw.loads(LAB + MEASURES, threads=1)
    for command in read(Source("doings", DOINGS)):
        world.command(str(command))
    assert not [event for event in world.step(ticks, events=True) if event["event"] == "refused"]
    return world


def patch(world, *edits, **options):
    text = LAB + MEASURES
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return world.reload(Source("new", text), **options)


def published(world):
    vocabulary, found = world.stage.vocabulary, set()
    for name, sorts in map(vocabulary.predicates.__getitem__, world.stage.governed):
        rows = world.query(f"({name} {' '.join(f'?v{at}' for at in range(len(sorts)))})")
        found |= {(name, *(row[key] for key in sorted(row))) for row in rows}
    return found


@pytest.mark.parametrize("seed", range(4))
def test_forms_in_another_order_and_new_names_leave_the_run_as_it_would_have_been(seed, tmp_path):
    world, twin = lab(), lab()
    forms = [str(form) for form in read(Source("lab", LAB + MEASURES))]
    forms += [
        "(device spare)",
        "(gates new)",
        "(channel post)",
        "(account fund)",
        "(machine idle :exposed-at 999)",
    ]
    forms += ["(desk tray)", "(observer new :reads tray :weighs (theft 1))", "(automation nop)"]
    random.Random(seed).shuffle(forms)
    world.reload(Source("new", "\n".join(forms)))
    for _ in range(30):
        assert (published(world), world.metrics()) == (published(twin), twin.metrics())
        world.step(), twin.step()
    world.save(tmp_path / "lab.tick")
    assert tw.load(tmp_path / "lab.tick").fork(20).run(13).digest() == world.digest()


def test_cables_that_the_file_adds_and_removes_do_not_undo_those_that_the_run_cut():
    world = lab()
    patch(world, "(cable switch camera)", "(device new) (cable rack new)")
    reached = {fact[2] for fact in published(world) if fact[:2] == ("reaches", "machine")}
    assert reached == {"rack", "switch", "door-camera", "ledger-server", "new"}


def test_a_flow_takes_its_new_amount_and_stays_redirected():
    world = lab()
    patch(world, ":amount 100 :every 10", ":amount 7 :every 10", ":balance 1000", ":balance 5")
    assert world.run(7).metrics()["c"] == 7
    patch(world, ":amount 100 :every 10", ":amount 7 :every 4")
    assert [world.run(1).metrics()["c"] for _ in range(6)] == [7, 14, 14, 14, 14, 21]


def test_money_is_not_lost_with_its_account_unless_that_is_dropped():
    world = lab()
    with pytest.raises(tw.BadInput, match="the account 'vendor': 1 balance"):
        patch(world, "vendor", "seller")
    patch(twin := world.fork(), "vendor", "seller", renames={"vendor": "seller"})
    assert twin.run(4).metrics()["b"] == 6
    patch(world, "vendor", "seller", drop=["vendor"])
    assert world.run(4).metrics()["b"] == 0


def test_a_domain_that_is_new_starts_from_the_present_tick(tmp_path):
    world = tw.loads("(world shop)").run(25)
    money = """(world shop) (account till) (flow rent outside till :amount 1 :every 10)
    (metric t (balance till))"""
    world.reload(Source("new", money))
    world.save(tmp_path / "shop.tick")
    assert tw.load(tmp_path / "shop.tick").run(15).metrics()["t"] == 2
    with pytest.raises(tw.BadInput, match="the substrate 'economy'"):
        world.reload(Source("new", "(world shop)"))


def test_a_lattice_keeps_its_contents_and_the_knobs_that_the_file_leaves_alone():
    text = "(world box) (lattice 16) (gas :from (0 0 0) :to (3 3 3)) (knobs :chain_share 5)"
    world = tw.loads(text, threads=1)
    world.command("(knobs :vol_share 9)")
    ledger = world.run(2).lattice.ledger()
    world.reload(Source("new", text.replace("share 5", "share 6")), dd_shift=3)
    knobs = [world.lattice.knobs[name] for name in ("chain_share", "vol_share", "dd_shift")]
    assert (knobs, world.lattice.ledger()) == ([6, 9, 3], ledger)
    with pytest.raises(tw.BadInput, match="cannot change its size"):
        world.reload(Source("new", text.replace("16", "24")))
    world.reload(Source("new", text.replace("16", "24")), drop=["lattice"])
    assert world.run(1).lattice.torus.x == 24


class Unmarked(Tables):
    stored: Array[np.int64]


class Marked(Tables):
    stored: Annotated[Array[np.int64], By("depot")]


def depots(tables):
    class Depots(Domain):
        heads = ("depot",)

        def declare(self):
            self.state = tables()
            self.names.declare("depot", "depot")
            self.verb(
                "ship", "depot rate", each_row(lambda to, n: np.add.at(self.state.stored, to, n))
            )
            self.measure("parcels", "depot", lambda depot: int(self.state.stored[depot]), least=1)

        def build(self):
            self.state.stored = np.zeros(self.names.count("depot"), np.int64)

    return Depots


@pytest.mark.parametrize("tables", [Marked, Unmarked])
def test_a_domain_of_ones_own_follows_its_marks_or_refuses(tables):
    rest = "(world w) (on-tick 1 (ship mill 5)) (metric mill (parcels mill))"
    world = tw.loads(f"(depot port) (depot mill) {rest}", plugins=[depots(tables)]).run(2)
    world.reload(Source("new", f"(depot port) (depot mill) (depot farm) {rest}"))
    assert world.metrics() == {"mill": 5}
    reordered = Source("new", f"(depot mill) (depot farm) (depot port) {rest}")
    if tables is Unmarked:
        with pytest.raises(tw.BadInput, match="'depots' does not say how 'stored' would follow"):
            world.reload(reordered)
    else:
        world.reload(reordered)
    assert world.metrics() == {"mill": 5}
