import heapq
import random

import numpy as np
import pytest

from tickwork.core.containers import hashmap, ragged
from tickwork.core.containers.heap import Heap, heap_pop, heap_push
from tickwork.core.containers.vector import Vector, push
from tickwork.core.kernel import kernel, prepare
from tickwork.core.rows import I2, I8, Array, Row
from tickwork.core.state import Derived, Tables, digest
from tickwork.core.threads import Threads


class Ripple(Row):
    at: I8
    size: I2


class Pond(Tables):
    fish: Array[np.int32]
    caught: int
    ripples: Vector[Ripple]
    nets: ragged.Ragged[np.int32]
    depth: Derived[Array[np.int16]]


@kernel
def splash(pond: Pond, times: int) -> int:
    for index in range(times):
        ripple = push(pond.ripples)
        ripple.at, ripple.size = index, index * 1000
        pond.caught += pond.fish[0] * pond.fish[0]
    return pond.ripples.count


@kernel
def cast(pond: Pond, start: int, stop: int) -> None:
    for turn in range(50):
        for row in range(start, stop):
            ragged.insert(pond.nets, row, 0)[0] = row * turn


@kernel
def edit(lists: ragged.Ragged[np.int32], row: int, index: int, value: int) -> None:
    if index < 0:
        ragged.shorten(lists, row, ~index)
    elif value < 0:
        ragged.delete(lists, row, index)
    else:
        ragged.insert(lists, row, index)[index] = value


def test_a_kernel_widens_on_load_truncates_on_store_and_grows_its_storage():
    prepare(splash)
    pond = Pond(fish=[2**20])
    assert splash(pond, 100) == 100
    assert pond.caught == 100 * 2**40
    assert pond.ripples.values["size"].tolist() == (np.arange(100) * 1000).astype("i2").tolist()


def test_a_failure_to_grow_ends_the_kernel_with_that_error():
    def refuse(*_):
        raise MemoryError

    pond = Pond(fish=[1])
    pond.ripples.grow = refuse
    with pytest.raises(MemoryError):
        splash(pond, 1)


def test_the_digest_covers_live_state_and_nothing_else():
    pond, copy = Pond(fish=[3], depth=[1, 2]), Pond()
    splash(pond, 5)
    copy.restore(pond.snapshot())
    assert digest(copy.snapshot()) == digest(pond.snapshot())
    copy.ripples.cells["size"][4] += 1
    assert digest(copy.snapshot()) != digest(pond.snapshot())


def test_threads_fill_pooled_lists_alike():
    digests = set()
    for count in (1, 2, 3):
        pond, threads = Pond(nets=ragged.Ragged[np.int32](101, grain=4)), Threads(count, grain=4)
        threads.run(cast, [(pond, *part) for part in threads.split(101)])
        assert pond.nets[100].tolist() == [100 * turn for turn in reversed(range(50))]
        digests.add(digest(pond.snapshot()))
    assert len(digests) == 1


def test_pooled_lists_behave_like_lists():
    rng, lists, plain = random.Random(1), ragged.Ragged[np.int32](9, 4), [[] for _ in range(9)]
    for turn in range(2000):
        row = rng.randrange(9)
        if rng.random() < 0.1:
            del plain[row][rng.choice([0, 0, 2]) :]
            edit(lists, row, ~len(plain[row]), 0)
        elif plain[row] and rng.random() < 0.3:
            index = rng.randrange(len(plain[row]))
            del plain[row][index]
            edit(lists, row, index, -1)
        else:
            index = rng.randint(0, len(plain[row]))
            plain[row].insert(index, turn)
            edit(lists, row, index, turn)
        if turn % 300 == 0:
            lists.restore(lists.snapshot())
        assert [lists[row].tolist() for row in range(9)] == plain


def test_lists_that_come_and_go_take_the_room_of_the_most_at_once():
    lists = ragged.Ragged[np.int32](100)
    for row in range(100):
        for index in range(5):
            edit(lists, row, index, row)
        edit(lists, row, ~0, 0)
    assert lists.shards["used"].sum() < 20


def test_the_hash_map_behaves_like_a_dict():
    rng, table, plain = random.Random(2), hashmap.HashMap(), {}
    for turn in range(4000):
        key = rng.randrange(-150, 150) << 40
        if turn == 2000:
            hashmap.clear(table)
            plain.clear()
        elif rng.random() < 0.4:
            hashmap.discard(table, key)
            plain.pop(key, None)
        else:
            hashmap.store(table, key, turn)
            plain[key] = turn
        probe = rng.randrange(-150, 150) << 40
        assert hashmap.lookup(table, probe) == plain.get(probe, hashmap.MISSING)
    assert table.snapshot()["keys"].tolist() == sorted(plain)


def test_the_heap_agrees_with_heapq():
    rng, heap, plain = random.Random(3), Heap(), []
    for _ in range(2000):
        if plain and rng.random() < 0.45:
            assert heap_pop(heap) == heapq.heappop(plain)
        else:
            entry = rng.randrange(20), rng.randrange(20)
            heap_push(heap, *entry)
            heapq.heappush(plain, entry)
