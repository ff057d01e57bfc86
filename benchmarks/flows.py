"""Gated reach beside SciPy and rustworkx, the schedule beside SimPy, and domains at scale."""

import gc
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import rustworkx
import scipy.sparse
import simpy

from benchmarks.table import Figure, Options, Row, measure, side_by_side
from tickwork.domains import Channel, Detection, Economy, Messages, Token, WorkGrid
from tickwork.flow import UNGATED, FlowGraph, Schedule

KEYS = 16
Work = Callable[[], object]


def rows(options: Options) -> Iterator[Row]:
    scale = 100 if options.quick else 1
    edges, pending = 1_000_000 // scale, 100_000 // scale
    yield from reachability("random, degree 5", _random(edges, 5), options, rustworkx_too=True)
    yield from reachability("random, degree 20", _random(edges, 20), options)
    yield from reachability("grid", _grid(edges), options)
    yield from reachability("random, degree 5", _random(10 * edges, 5), options)
    for horizon in 1000, 1_000_000:
        yield events(pending, horizon, options)
    yield payments(pending, options)
    for things, make in (
        ("payments", _economy),
        ("messages", _messages),
        ("machines", _machines),
        ("filings", _filings),
    ):
        for count in pending, 10 * pending:
            figure = measure(make(count), options.repeats).rate(count, things)
            yield Row(f"One tick of {count:,} {things}", figure)


def _random(edges: int, degree: int) -> Any:
    return np.random.default_rng(1).integers(edges // degree, size=(2, edges))


def _grid(edges: int) -> Any:
    side = int((edges / 4) ** 0.5)
    cells = np.arange(side * side).reshape(side, side)
    a = np.concatenate([cells[:, :-1], cells[:-1]], axis=None)
    b = np.concatenate([cells[:, 1:], cells[1:]], axis=None)
    return np.array([np.concatenate([a, b]), np.concatenate([b, a])])


def reachability(
    shape: str, ends: Any, options: Options, rustworkx_too: bool = False
) -> Iterator[Row]:
    """A third of the edges are gated, and half of the keys are held. The peers know no gates."""
    random, (sources, targets), nodes = np.random.default_rng(2), ends, int(ends.max()) + 1
    gated = random.random(len(sources)) < 1 / 3
    gates = np.where(gated, random.integers(KEYS, size=len(sources)), UNGATED)
    held, root = set(range(0, KEYS, 2)), int(sources[len(sources) // 3])
    graph = FlowGraph()
    graph.connect_all(sources, targets, gate=gates)

    # SciPy gets its best case: the edges already in row order, so that a rebuild needs no sort.
    order = np.argsort(sources, kind="stable")
    columns, keys = targets[order].astype(np.int32), gates[order]
    starts = np.searchsorted(sources[order], np.arange(nodes + 1))

    def is_open() -> Any:
        return np.array([key in held for key in range(KEYS)] + [True])

    def with_scipy() -> Any:
        weights = is_open().astype(float)[keys]
        parts = weights, columns.copy(), starts.astype(np.int32)
        matrix = scipy.sparse.csr_array(parts, shape=(nodes, nodes))
        matrix.eliminate_zeros()
        return scipy.sparse.csgraph.breadth_first_order(matrix, root, return_predecessors=False)

    def with_rustworkx() -> Any:
        kept, peer = is_open()[gates], rustworkx.PyDiGraph()
        peer.add_nodes_from(range(nodes))
        pairs = zip(sources[kept].tolist(), targets[kept].tolist(), strict=True)
        peer.add_edges_from_no_data(list(pairs))
        return [root, *rustworkx.descendants(peer, root)]

    def with_tickwork() -> Any:
        return graph.reachable_from([root], held.__contains__)

    peers = {"SciPy": with_scipy} | ({"rustworkx": with_rustworkx} if rustworkx_too else {})
    for name, peer in peers.items():
        reached = with_tickwork()
        assert np.array_equal(reached, np.sort(peer()))
        ours, theirs = side_by_side(with_tickwork, peer, repeats=options.repeats)
        work = f"Gated reach, {len(sources):,} edges, {shape}"
        yield Row(work, ours, name, theirs, target=2, note=f"{len(reached):,} nodes reached")


def events(pending: int, horizon: int, options: Options) -> Row:
    """The hold model: each event that fires schedules another, so the same number always wait."""
    delays = np.random.default_rng(3).integers(horizon // 10, horizon, size=pending).tolist()
    until = horizon // 2
    count = pending + sum(until // delay for delay in delays)

    def with_tickwork() -> None:
        schedule = Schedule[tuple[str, int]]()
        for index, delay in enumerate(delays):
            schedule.at(delay, ("job", index))
        while (now := schedule.next_tick()) is not None and now <= until:
            for event in schedule.due(now):
                schedule.after(now, delays[event[1]], event)
        assert schedule.seq == count

    def with_simpy() -> None:
        world = simpy.Environment()

        def fire(fired: Any) -> None:
            world.timeout(delays[fired.value[1]], fired.value).callbacks.append(fire)

        for index, delay in enumerate(delays):
            world.timeout(delay, ("job", index)).callbacks.append(fire)
        world.run(until + 0.5)

    ours, theirs = _without_leftovers(with_tickwork, with_simpy, repeats=options.repeats)
    work = f"Schedule, {pending:,} pending over {horizon:,} ticks"
    return Row(work, ours.rate(count, "events"), "SimPy", theirs.rate(count, "events"), target=2)


def _without_leftovers(*works: Work, repeats: int) -> tuple[Figure, ...]:
    """Side by side, but so that neither pays for collecting the other's garbage."""
    cleaned = [each for work in works for each in (gc.collect, work)]
    return side_by_side(*cleaned, repeats=repeats, warm=False)[1::2]


def payments(count: int, options: Options) -> Row:
    """Random pairs of accounts, with periods of 7, 14 or 28 ticks. Setting up is not timed."""
    random, span = np.random.default_rng(4), 28
    sources, targets = 1 + random.integers(count, size=(2, count))
    amounts, periods = random.integers(1, 100, size=count), random.choice([7, 14, 28], size=count)
    firsts = 1 + random.integers(periods)
    economy, world, balances = Economy(), simpy.Environment(), [0] + [10**6] * count
    economy.open_accounts(count, balance=10**6)
    economy.add_flows(sources, targets, amounts, periods, firsts)

    def standing_order(source: int, target: int, amount: int, every: int, first: int) -> Any:
        yield world.timeout(first)
        while True:
            if balances[source] >= amount:
                balances[source] -= amount
                balances[target] += amount
            yield world.timeout(every)

    for order in np.array([sources, targets, amounts, periods, firsts]).T.tolist():
        world.process(standing_order(*order))
    world.run(0.5)
    ours, theirs = side_by_side(
        lambda: economy.advance(economy.now + span),
        lambda: world.run(world.now + span),
        repeats=options.repeats,
    )
    assert economy.balances[1:].tolist() == balances[1:]
    rates = [each.rate((span // periods).sum(), "payments") for each in (ours, theirs)]
    return Row(f"{count:,} recurring payments", rates[0], "SimPy", rates[1], target=50)


def _economy(count: int) -> Work:
    economy = Economy()
    accounts = economy.open_accounts(count, balance=1000)
    economy.add_flows(accounts, np.random.default_rng(5).permutation(accounts), 3, every=1)
    return lambda: economy.advance(economy.now + 1)


def _messages(count: int) -> Work:
    """Everyone writes to one of about six contacts, who reads once in eight ticks."""
    office, people = Messages(count), np.arange(count)
    office.link(np.tile(people, 3), _random(3 * count, 3)[0], Channel.EMAIL)
    office.set_blocks(people, Channel.EMAIL, every=8, start=people % 8)

    def tick() -> None:
        office.send(people, office.pick_contacts(people, Channel.EMAIL, office.now), Channel.EMAIL)
        office.advance(office.now + 1)

    return tick


def _machines(count: int) -> Work:
    side = int(count**0.5) + 1
    grid, cells = WorkGrid(side, side, fade=1), np.arange(count)
    grid.add_machines(count, cells % side, cells // side, heat=1)
    grid.wire(*_random(2 * count, 2))
    grid.set_output(cells, Token.DEMAND, 1)
    grid.set_service(cells[::100], Token.DEMAND, 100)
    return grid.step


def _filings(count: int) -> Work:
    office, subjects = Detection(), np.random.default_rng(6).permutation(count)
    desks, (observer,) = office.add_desks(10), office.add_observers(1, [3], decay=1)
    office.add_threshold(observer, 8)
    for desk in desks:
        office.subscribe(observer, desk)

    def tick() -> None:
        office.file(subjects % len(desks), 0, subjects)
        office.advance(office.now + 1)

    return tick
