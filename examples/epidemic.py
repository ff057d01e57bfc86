"""An epidemic on a contact network from NetworkX, and what vaccinating its hubs would have done.

python examples/epidemic.py
tickwork run examples/epidemic.py --set people=20000 --plot epidemic.png
"""

import networkx as nx
import numpy as np

import tickwork as tw

CAMPAIGN_TICK = 5
VACCINATED_SHARE = 0.1

LAWS = """
(predicate sick (agent))
(predicate recovered (agent))
(predicate vaccinated (agent))
(kind person)

(law infect :chance $beta
  :if ((sick ?a) (near ?a ?b 1) (not (sick ?b)) (not (recovered ?b)) (not (vaccinated ?b)))
  :does ((assert (sick ?b))))
(law recover :chance $gamma
  :if ((sick ?a))
  :does ((retract (sick ?a)) (assert (recovered ?a))))

(metric sick (count ?a (sick ?a)))
(metric recovered (count ?a (recovered ?a)))
"""


def contacts(people: int) -> nx.Graph:
    return nx.barabasi_albert_graph(people, 2, seed=1)


def build(people: int = 2000, cases: int = 10) -> tw.Builder:
    """Each node is a place with one person on it, so person `i` is node `i`."""
    builder = tw.Builder("epidemic", ticks=1000, until="(= (count ?a (sick ?a)) 0)")
    builder.param("beta", 0.08).param("gamma", 0.1).add(LAWS)
    builder.population("person", at=builder.network(contacts(people)))
    return builder.fact(["sick", np.arange(people - cases, people)])


def main(people: int = 2000) -> None:
    world = build(people).build()
    world.step(CAMPAIGN_TICK)

    campaign, graph = world.fork(), contacts(people)
    for hub in sorted(graph, key=graph.degree, reverse=True)[: int(people * VACCINATED_SHARE)]:
        campaign.command(f"(assert (vaccinated #{hub}))")

    for name, branch in {"no campaign": world, "hubs vaccinated": campaign}.items():
        curve = branch.series()
        print(
            f"{name}: {curve['recovered'][-1]} of {people} fell ill, "
            f"at most {max(curve['sick'])} at once; over by tick {branch.tick}"
        )


if __name__ == "__main__":
    main()
