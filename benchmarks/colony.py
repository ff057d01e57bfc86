"""The built-in `outpost`: whether its colonists get on with life, and what a large one costs."""

import time
from collections import Counter
from collections.abc import Iterator

import numpy as np

import tickwork as tw
from benchmarks.table import Figure, Options, Row
from tickwork.embodiment.substrate import MindsSubstrate
from tickwork.minds.context import EventKind

STARVING = 900
"""Ticks of hunger. With the wait for an inspection, it is four times as long as a meal lasts."""
INSPECTION = 100
JOBS = {"fell": "marked", "build": "planned"}
"""By action, the fact that calls for it."""


def audit(seed: int, ticks: int, source: str = "outpost") -> Counter[str]:
    """Count, over one run, each thing that a player would take for a fault.

    It reads the minds' tables, since putting every percept into words would cost more than the run.
    """
    world, found = tw.load(source, seed=seed, history_bytes=0), Counter[str]()
    substrate = world.stage.get(MindsSubstrate)
    minds, starving = substrate.state.minds, set[tuple[int, int]]()
    names = [schema.name for schema in substrate.assembly.library.schemas]
    jobs = {names.index(action): sign for action, sign in JOBS.items()}
    in_hand: dict[int, tuple[str, int]] = {}
    for _ in world.ticks(ticks):
        rows, intents = np.asarray(minds.rows), np.asarray(minds.intents)
        found["mind-ticks"] += np.count_nonzero(rows["id"] >= 0)
        found["waiting"] += np.count_nonzero(rows["waiting"])
        columns = intents["action"], intents["arguments"][:, 0], minds.ends, rows["id"]
        actions, places, ends, ids = (column.tolist() for column in columns)
        before, in_hand = in_hand, {}
        for slot, action in enumerate(actions):
            if action in jobs and ends[slot] and ids[slot] >= 0:
                in_hand[slot] = (
                    f"({jobs[action]} {world.stage.vocabulary.name(places[slot])})",
                    ends[slot],
                )
        found["in vain"] += len(in_hand) - len({sign for sign, _ in in_hand.values()})
        for slot, (sign, end) in before.items() - in_hand.items():
            is_done = minds.worked[slot] == world.tick
            found["jobs"] += is_done
            # A job that is broken off while it is still wanted can be taken up again.
            found["in vain"] += not is_done and (end == world.tick or not world.query(sign))
        if world.tick % INSPECTION == 0:
            starving |= _starving(world)
            found["left reserved"] += _left_reserved(world)
    found["starved"], found["gave up"] = len(starving), minds.tallies[EventKind.GAVE_UP]
    return found


def _starving(world: tw.World) -> set[tuple[int, int]]:
    """Who has been hungry for too long, and since when."""
    substrate = world.stage.get(MindsSubstrate)
    minds, needs = substrate.state.minds, substrate.assembly.needs
    return {
        (int(row["id"]), since)
        for row, states in zip(np.asarray(minds.rows), np.asarray(minds.need_states), strict=True)
        if row["id"] >= 0 and "hunger" in (own := list(needs[row["temperament"]]))
        if 0 < (since := int(states[own.index("hunger")]["woke"])) < world.tick - STARVING
    }


def _left_reserved(world: tw.World) -> int:
    left = 0
    for row in world.query("(reserved ?p ?who)"):
        holder = world.agents[row["?who"]]
        steps = [*holder.plan, (holder.doing or {}).get("step", "")]
        left += not any(step.endswith(f" {row['?p']})") for step in steps)
    return left


def slow_tick(world: tw.World, warm_up: int, ticks: int) -> Figure:
    """At the 99th percentile."""
    world.step(warm_up)
    times = []
    for _ in range(ticks):
        start = time.process_time()
        world.step()
        times.append(time.process_time() - start)
    return Figure((float(np.percentile(times, 99)),))


def rows(options: Options) -> Iterator[Row]:
    seeds, ticks = (1, 500) if options.quick else (20, 20_000)
    found = sum((audit(seed, ticks) for seed in range(1, seeds + 1)), Counter[str]())
    run = f"{seeds} runs of {ticks:,} ticks, {found['jobs']:,} jobs"
    faults = sum(found[each] for each in ("starved", "in vain", "left reserved", "gave up"))
    work = "Outpost: starvings, jobs in vain, reservations left, and thoughts given up"
    yield Row(work, Figure((faults,), "faults"), limit=0, note=run)
    share = 100 * found["waiting"] / found["mind-ticks"]
    yield Row("Outpost: time spent waiting to think", Figure((share,), "%"), limit=2, note=run)

    side, colonists, ticks = (80, 100, 50) if options.quick else (250, 1000, 500)
    settings = {"threads": 1, "history_bytes": 0}
    outpost = tw.load("outpost", width=side, height=side, colonists=colonists, **settings)
    village = tw.load("village", side=round(side * 0.448), people=100 * colonists, **settings)
    ours, theirs = (slow_tick(world, 300, ticks) for world in (outpost, village))
    peer = f"{100 * colonists:,} villagers"
    yield Row(f"A slow tick of {colonists:,} colonists", ours, peer, theirs, target=1)
