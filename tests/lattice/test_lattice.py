import signal

import numpy as np
import pytest

import tickwork as tw
from tests.lattice.chaos import chaos
from tickwork.core.errors import DamagedSave, LimitExceeded
from tickwork.lattice import part
from tickwork.lattice.storage import chunks, memory
from tickwork.lattice.storage.catalogue import REGISTERS


@pytest.mark.parametrize("name", REGISTERS)
def test_a_register_reads_back_what_was_written(name):
    lattice, register = tw.Lattice(16), REGISTERS[name]
    whole = {n: 1 for n, other in REGISTERS.items() if other.field == register.field}
    values = [register.high, register.low or 1]
    lattice.write([(9, 3, 14), (7, 8, 15)], 17, **whole | {name: values})
    box = lattice.register(name, (7, 3, 14), (9, 8, 15))
    column = 5 if name == "bond_dist" else 17
    found = box[..., column] if register.rows else box
    assert (found.shape, found[2, 0, 0], found[0, 5, 1]) == ((3, 6, 2), *values)
    assert np.count_nonzero(box) == 2


def test_the_totals_of_a_box_are_the_sums_of_its_registers():
    lattice, low, high = chaos(3, (24, 16, 16), 0.3), (3, 0, 7), (17, 15, 15)
    for _ in range(3):
        lattice.step()
        totals = lattice.totals(low, high)

        def of(name):
            return lattice.register(name, low, high).astype(np.int64)

        assert totals["energy"] == of("energy").sum()
        assert totals["radiation"] == (of("packet") * of("packet_nu")).sum()
        assert totals["charge"] == of("charge").sum() + of("charge_flight").sum()
        assert totals["dd"] == abs(of("dd")[..., 3:9]).sum()
    assert lattice.ledger()["energy"] == lattice.injected


def test_chunks_are_freed_behind_a_slug_and_used_again():
    lattice = tw.Lattice(1024)
    lattice.write((0, 0, 0), 12, mass_flight=7)
    lattice.step(1100)
    assert lattice.nonzero("mass_flight")[0].tolist() == [[76, 0, 948]]
    assert lattice.storage()["bytes"] < 6 * chunks.CHUNK_BYTES


def test_a_pool_that_grows_in_mid_tick_gives_the_same_result(monkeypatch):
    roomy = tw.load("front", side=128).run()
    monkeypatch.setattr(chunks, "FIRST_ROOM", 1)
    assert tw.load("front", side=128).run().digest() == roomy.digest()


def test_ctrl_c_in_mid_tick_leaves_a_whole_tick(monkeypatch):
    stopped, unbroken, advance = chaos(1), chaos(1), part.advance
    unbroken.step()

    def interrupted(*arguments):
        advance(*arguments)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(part, "advance", interrupted)
    with pytest.raises(KeyboardInterrupt):
        stopped.step(5)
    assert stopped.digest() == unbroken.digest()


def test_a_gas_takes_under_200_bytes_a_site():
    assert tw.load("gas", side=48).run(2).lattice.storage()["bytes"] < 200 * 48**3


def test_a_scene_that_outgrows_memory_stops_with_its_last_tick_whole(monkeypatch):
    for module in memory, chunks:
        monkeypatch.setattr(module, "memory", lambda: 20 * chunks.CHUNK_BYTES)
    lattice = tw.Lattice(256)
    for channel in range(6, 18):
        lattice.add_packets((4, 4, 4), channel, 255, 16)
    with pytest.raises(LimitExceeded, match="GB of memory"):
        lattice.step(100)
    assert lattice.ledger()["energy"] == 12 * 255 * 16


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: tw.Lattice(12), "multiple of 8"),
        (lambda _: tw.Lattice((8, 8)), "one side or three"),
        (lambda _: tw.Lattice(8, dir_bais=0), "did you mean 'dir_bias'"),
        (lambda _: tw.Lattice(2**16).add_gas(), "GB of memory"),
        (lambda _: tw.Lattice(2**16).register("mass"), "GB of memory"),
        (lambda it: it.set_knobs(catch_gate=0), "catch_gate must be a whole number from 1 to 255"),
        (lambda it: it.set_knobs(catch_gate=1.5), "whole number"),
        (lambda it: it.write((1, 0, 0), mass=1), r"\(1 0 0\) is odd"),
        (lambda it: it.write((8, 0, 0), mass=1), "outside the 8×8×8 lattice"),
        (lambda it: it.write((0.5, 0, 0), mass=1), "three whole numbers"),
        (lambda it: it.write((0, 0, 0), mass=65536), "from 0 to 65,535"),
        (lambda it: it.write((0, 0, 0), mass=[1, 2]), "do not fit"),
        (lambda it: it.write((0, 0, 0), winding=1), "needs a channel from 0 to 25"),
        (lambda it: it.write((0, 0, 0), 6, packet=1), "packet_nu above 0"),
        (lambda it: it.add_packets((0, 0, 0), 5, 1, 1), "needs a channel from 6 to 17"),
        (lambda it: it.register("windings"), "did you mean 'winding'"),
        (lambda it: it.totals((4, 4, 4), (3, 7, 7)), "lies beyond"),
    ],
)
def test_bad_arguments_are_refused_and_change_nothing(call, message):
    lattice = tw.Lattice(8)
    with pytest.raises(tw.BadInput, match=message):
        call(lattice)
    assert lattice.digest() == tw.Lattice(8).digest()


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("keys", 8),
        ("keys", 1),
        ("knobs", 999),
        ("tick", -1),
        ("packets", 1),
        ("packets", 1 << 24 | 257),
        ("offers", 1 << 24 | 261),
        ("acks", 1),
        ("charge", -128),
    ],
)
def test_a_damaged_snapshot_is_refused(field, value):
    lattice = tw.load("gas", side=16).lattice
    snapshot = lattice.snapshot()
    lattice.validate(snapshot)
    snapshot[field].flat[0] = value
    with pytest.raises(DamagedSave):
        lattice.validate(snapshot)
