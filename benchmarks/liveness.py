"""Whether every need gets met, on random worlds in which there is time to spare for all."""

import random
from collections.abc import Iterator

import tickwork as tw
from benchmarks.table import Figure, Options, Row

TICKS = 6000
"""A need that stays open for half of this counts as open for ever."""


def roomy_world(seed: int) -> str:
    """A mind whose drives take at most three quarters of its time, even by the longest walks.

    Whatever is left may go on standing jobs, which never end and may outweigh every drive.
    """
    rng = random.Random(seed)
    width, height, pace = rng.randint(2, 20), rng.randint(1, 4), rng.randint(1, 2)
    across, drives, jobs = pace * (width + height), rng.randint(2, 5), rng.randint(0, 2)

    def somewhere() -> str:
        return f"p-{rng.randrange(width)}-{rng.randrange(height)}"

    forms, needs, actions = [], [], ["go"]
    shares = [rng.uniform(1, 4) for _ in range(drives)]
    for at, share in enumerate(shares):
        takes, is_fetched = rng.randint(1, 12), rng.random() < 0.5
        period = (takes + across * (1 + is_fetched) + 4) * sum(shares) / share / 0.75
        wakes = rng.choice([0.3, 0.5, 1])
        supply = f":does ((take kit-{at} self 1))" * is_fetched
        forms.append(f"""
            (things kit-{at}) (predicate met-{at} (agent))
            (action fetch-{at} () :pre ((at self {somewhere()})) :does ((put kit-{at} self 1)))
            (action meet-{at} () :pre ((at self {somewhere()})) :add ((met-{at} self)) {supply}
              :takes {takes})
            (need drive-{at} :goal (met-{at} self) :start {rng.random() * wakes:.2f}
              :rises {wakes / period:.6f} :wakes {wakes})""")
        needs.append(f"drive-{at}")
        actions += [f"meet-{at}", *[f"fetch-{at}"] * is_fetched]
    for at in range(jobs):
        forms.append(f"""
            (things goods-{at})
            (action make-{at} () :pre ((at self {somewhere()})) :does ((put goods-{at} self 1))
              :takes {rng.randint(1, 6)})
            (law sell-{at} :if ((holds ?a goods-{at} 2)) :does ((take goods-{at} ?a 2)))
            (need job-{at} :if ((shift)) :goal (holds self goods-{at} 2))""")
        needs.append(f"job-{at}")
        actions.append(f"make-{at}")
    rng.shuffle(forms)
    weights = " ".join(f"{need} {rng.choice([0.5, 1, 1, 1.3, 2, 3])}" for need in needs)
    return f"""(world roomy :seed {seed}) (grid {width} {height})
        (predicate shift ()) (fact (shift) :known true) {" ".join(forms)}
        (kind worker :needs ({" ".join(needs)}) :weights ({weights}) :actions ({" ".join(actions)})
          :pace {pace})
        (agent ada :kind worker :at {somewhere()})"""


def longest_wait(seed: int) -> int:
    """The most ticks for which any need went without the act that serves it."""
    text = roomy_world(seed)
    events = tw.loads(text, threads=1).step(TICKS, events=True)
    acts = [f"{verb}-{at}" for verb in ("meet", "make") for at in range(5)]
    waits = []
    for act in (act for act in acts if f"(action {act} " in text):
        done = [e["tick"] for e in events if e["event"] == "done" and e["term"] == f"({act})"]
        waits += [
            later - earlier for earlier, later in zip([0, *done], [*done, TICKS], strict=True)
        ]
    return max(waits)


def is_live(seed: int) -> bool:
    return longest_wait(seed) < TICKS // 2


def rows(options: Options) -> Iterator[Row]:
    worlds = 10 if options.quick else 200
    waits = [longest_wait(seed) for seed in range(1000, 1000 + worlds)]
    starved = sum(wait >= TICKS // 2 for wait in waits)
    yield Row(
        "Random worlds with time to spare in which a need stays open",
        Figure((starved,), f"of {worlds}"),
        limit=0,
        note=f"longest wait {max(waits):,} ticks",
    )
