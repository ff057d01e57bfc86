import errno
import io
import os

import numpy as np
import pytest
import xxhash
from hypothesis import given
from hypothesis import strategies as st

import tickwork as tw
from tests.world.pond import Pond, pond
from tickwork.core.errors import DamagedSave
from tickwork.core.threads import Threads
from tickwork.world.persistence.history import History
from tickwork.world.persistence.save import Save, read_save, write_save


def saved(world):
    world.save(file := io.BytesIO())
    return file.getvalue()


def reopened(folder, content):
    (path := folder / "world.tick").unlink(missing_ok=True)
    path.write_bytes(content)
    return tw.load(path, plugins=[Pond])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("saves")


@pytest.mark.parametrize("tick", [0, 3, 4, 9])
def test_a_reopened_world_goes_on_and_goes_back_as_the_unbroken_one(tick, folder):
    world = pond(fish=20, seed=3)
    for _ in range(tick):
        world.command("(net 1)")
        world.step()
    world.command("(net 2)")
    again = reopened(folder, saved(world))
    assert saved(again) == saved(world)
    assert again.run(10).digest() == world.run(10).digest()
    again.rewind(2)
    assert again.digest() == world.fork(2).digest()


def test_a_save_holds_the_snapshot_although_it_packs_its_lists_as_it_goes(folder):
    world = tw.load("village", people=300, threads=Threads(1, grain=64)).run(40)
    world.save(folder / "village.tick")
    state, expected = read_save(folder / "village.tick").state, world.snapshot()
    assert list(state) == list(expected)
    for name, values in expected.items():
        np.testing.assert_array_equal(state[name], values, strict=True)


def test_arrays_of_any_plain_shape_and_type_come_back(folder):
    row = np.dtype([("a", "<i4", (2,)), ("b", "?")])
    state = {"rows": np.ones(3, row), "none": np.zeros((0, 4)), "one": np.array(7, np.int8)}
    state["strided"] = np.arange(12).reshape(3, 4).T
    with (folder / "plain.tick").open("wb") as file:
        write_save(file, Save(pond().model, History({}), state, None))
    for name, values in read_save(folder / "plain.tick").state.items():
        np.testing.assert_array_equal(values, state.pop(name), strict=True)
    assert not state


WHOLE = saved(pond().run(5))


@given(st.integers(0, len(WHOLE) - 1), st.integers(1, 255))
def test_a_save_that_was_changed_or_cut_anywhere_is_refused(folder, at, flip):
    changed = WHOLE[:at] + bytes([WHOLE[at] ^ flip]) + WHOLE[at + 1 :]
    for content in (changed, WHOLE[:at]):
        with pytest.raises(tw.BadInput, match=r"damaged|not a Tickwork save|has format"):
            reopened(folder, content)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"'<i8'", b"'|O' "),
        (b"'<i8'", b"'<f8'"),
        (b"'<i8'", b"f(1) "),
        (b"pond.fish", b"pond.fizz"),
        (b'"values":{}', b'"values":[]'),
        (b",[2]]", b",[9]]"),
        ((5).to_bytes(8, "little"), (-5).to_bytes(8, "little", signed=True)),
    ],
)
def test_nonsense_under_a_good_checksum_is_refused(folder, old, new):
    assert old in WHOLE
    body = WHOLE[:-16].replace(old, new)
    if new == b",[9]]":
        body = body[:-100]
    with pytest.raises(DamagedSave, match=r"world\.tick is damaged"):
        reopened(folder, body + xxhash.xxh3_128_digest(body))


def test_a_substrate_validates_a_save_before_it_is_restored(folder, monkeypatch):
    world = pond()
    world.stage.substrates["pond"].state.fish[0] = -1
    monkeypatch.setattr(Pond, "restore", lambda *_: pytest.fail("restored"))
    with pytest.raises(DamagedSave, match="its fish are out of range"):
        reopened(folder, saved(world))


def test_a_save_opens_only_with_the_python_that_it_names(tmp_path):
    pond().save(path := tmp_path / "no-suffix")
    with pytest.raises(tw.BadInput, match="the substrate 'Pond'"):
        tw.load(path)
    with pytest.raises(tw.BadInput, match="made without 'print'"):
        tw.load(path, plugins=[Pond, print])


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch, fault):
    def fail(_):
        raise fault

    (path := tmp_path / "a.tick").write_bytes(WHOLE)
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(fault)):
        pond().save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == WHOLE


def test_saving_over_a_file_keeps_its_permissions_and_any_link_to_it(tmp_path):
    (target := tmp_path / "a.tick").touch(0o600)
    (link := tmp_path / "latest.tick").symlink_to(target)
    pond().run(5).save(link)
    assert link.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (WHOLE, 0o600)
