import pytest

import tickwork as tw
from tests.embodiment.test_plain_worlds import plain_world
from tickwork.core.threads import Threads
from tickwork.embodiment import substrate


@pytest.mark.parametrize("seed", range(8))
def test_free_walks_come_to_the_same_as_those_that_truth_makes(seed, monkeypatch):
    text = plain_world(seed).replace(":of (at has) :agents true", ":of (at)")
    if "(filter" not in text:  # One who is blown back looks around, which a filter would show.
        text += "(law gust :if ((is ?a folk)) :chance 0.03 :does ((move ?a random)))"
    free = tw.loads(text, threads=Threads(2, grain=2))
    assert substrate.are_walks_free(free.stage.substrates["minds"].state)
    monkeypatch.setattr(substrate, "are_walks_free", lambda _: False)
    judged = tw.loads(text, threads=1)
    assert free.step(120, events=True) == judged.step(120, events=True)
    assert free.digest() == judged.digest()
