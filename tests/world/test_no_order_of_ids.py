"""Where agents compete, their ids give none of them an advantage."""

import numpy as np
import pytest

import tickwork as tw


def test_a_fund_that_runs_short_does_not_favour_the_first_agents():
    world = tw.loads(
        "(world w) (kind k) (agents 40 :kind k) (accounts k) (account fund)"
        "(flow grant outside fund :amount 10 :every 1) (flows fund k :amount 1 :every 1)"
    )
    paid = [
        int(event["to"][1:])
        for event in world.step(20, events=True)
        if event["event"] == "payment" and (event["source"], event["outcome"]) == ("fund", "paid")
    ]
    assert len(paid) == 200
    assert np.mean(paid) == pytest.approx(19.5, abs=2.5)
    assert world.fork(7).run(13).digest() == world.digest()


def test_of_two_who_contradict_each_other_at_once_either_may_be_believed():
    text = """(world w) (predicate lit ()) (kind k :actions (tell))
        (agent ada :kind k) (agent bo :kind k) (agent cy :kind k)
        (belief (ada) (lit)) (belief (bo) (not (lit)))
        (on-tick 1 (do ada (tell cy (lit))) (do bo (tell cy (not (lit)))))"""
    believed = [tw.loads(text, seed=n).run(4).agents["cy"].believes("(lit)") for n in range(16)]
    assert 3 <= sum(believed) <= 13
