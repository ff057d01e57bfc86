"""Random moves, against one mover at a time in a shuffled order."""

import random
from collections import Counter

import numpy as np
import pytest

import tickwork as tw

ONE_LAW = "(law mix :if ((is ?a agent)) :does ((move ?a random)))"
TWO_LAWS = "".join(
    f"(law {k}s :if ((is ?a {k})) :does ((move ?a random)))" for k in ("red", "blue")
)
EACH, CELLS, SEEDS = 95, 200, 12


def reds_still_on_top(laws, seed):
    builder = tw.Builder("mix").add(f"(grid 20 10 :capacity 1) (kind red) (kind blue) {laws}")
    builder.population("red", at=np.arange(EACH))
    builder.population("blue", at=np.arange(CELLS - EACH, CELLS))
    places = [
        row["?p"] for row in builder.build(seed=seed).run(1).query("((is ?a red) (at ?a ?p))")
    ]
    return np.mean([int(place.split("-")[2]) < 5 for place in places])


def in_a_shuffled_order(seed):
    rng, at = random.Random(seed), [*range(EACH), *range(CELLS - EACH, CELLS)]
    free = [*range(EACH, CELLS - EACH)]
    for mover in rng.sample(range(2 * EACH), 2 * EACH):
        chosen = rng.randrange(len(free))
        at[mover], free[chosen] = free[chosen], at[mover]
    return np.mean([place < CELLS // 2 for place in at[:EACH]])


@pytest.mark.parametrize("laws", [ONE_LAW, TWO_LAWS])
def test_a_nearly_full_town_mixes_whatever_the_order_of_ids_and_laws(laws):
    got = np.mean([reds_still_on_top(laws, seed) for seed in range(SEEDS)])
    assert got == pytest.approx(np.mean([in_a_shuffled_order(n) for n in range(200)]), abs=0.04)


def test_wanderers_from_a_hub_spread_evenly_over_its_open_paths():
    paths = "".join(f"(path hub place-{n} {':if ((night))' * (n % 2)})" for n in range(40))
    world = tw.loads(
        f"(world w) (places hub 40) (predicate night ()) {paths} (kind k)"
        "(agents 2000 :kind k :at hub) (law go :if ((is ?a k)) :does ((wander ?a)))"
    ).run(1)
    crowds = Counter(row["?p"] for row in world.query("((is ?a k) (at ?a ?p))"))
    assert crowds.keys() == {f"place-{n}" for n in range(0, 40, 2)}
    assert 65 < min(crowds.values()) <= max(crowds.values()) < 135


def test_a_mind_leaves_a_hub_by_the_shortest_open_path_to_where_it_goes():
    paths = "".join(f"(path hub place-{n} :length {n % 3 + 2})" for n in reversed(range(40)))
    world = tw.loads(
        f"(world w) (places hub 40) (predicate night ()) {paths}"
        "(path hub place-7 :if ((night))) (kind k :idle ((wander))) (agents 60 :kind k :at hub)"
    ).run(1)
    walks = [agent.doing for agent in world.agents]
    assert all(each["last"] - each["first"] == int(each["to"][6:]) % 3 + 2 for each in walks)
    assert [agent.place for agent in world.run(2).agents].count("hub") < 50
