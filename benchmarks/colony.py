"""The built-in `outpost`: whether its colonists get on with life, and what a large one costs."""

import time
from collections import Counter
from collections.abc import Iterator

import numpy as np

import tickwork as tw
from benchmarks.table import Figure, Options, Row

STARVING = 1000
"""Ticks of hunger, which is four times as long as a meal lasts."""


def audit(seed: int, ticks: int) -> Counter[str]:
    """Count, over one run, each thing that a player would take for a fault."""
    world, found = tw.load("outpost", seed=seed, history_bytes=0), Counter[str]()
    minds = world.stage.substrates["minds"].state.minds
    hungry_since: dict[str, int] = {}
    for events in world.ticks(ticks, events=True):
        for event in events:
            kind, term, who = event["event"], event["term"] or "", event["agent"]
            if kind == "percept" and term == "(not (fed self))":
                hungry_since.setdefault(who, event["tick"])
            elif kind == "remove" or (kind == "percept" and term == "(fed self)"):
                found["starved"] += event["tick"] - hungry_since.pop(who, event["tick"]) > STARVING
            elif term.startswith(("(fell ", "(build ")):
                found["jobs"] += kind == "done"
                found["in vain"] += kind == "failed" or event.get("cause") == "futile"
        rows = np.asarray(minds.rows)
        found["mind-ticks"] += np.count_nonzero(rows["id"] >= 0)
        found["waiting"] += np.count_nonzero(rows["waiting"])
    found["starved"] += sum(world.tick - since > STARVING for since in hungry_since.values())
    for row in world.query("(reserved ?p ?who)"):
        holder = world.agents[row["?who"]]
        steps = [*holder.plan, (holder.doing or {}).get("step", "")]
        found["left reserved"] += not any(step.endswith(f" {row['?p']})") for step in steps)
    return found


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
    faults = found["starved"] + found["in vain"] + found["left reserved"]
    work = "Outpost: starvings, jobs begun in vain, and reservations left"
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
