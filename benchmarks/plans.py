"""The planners on their own: villagers with some thirty beliefs each, all over a large grid."""

import functools
from collections.abc import Iterator

import numpy as np

from benchmarks.table import Options, Row, measure
from tickwork.core.containers.vector import live
from tickwork.core.jit.intrinsics import prefetch
from tickwork.core.kernel import Code, kernel
from tickwork.core.notation.symbols import Term, Vocabulary
from tickwork.core.notation.terms import NUMBER, PLACE, SELF, BuiltIn
from tickwork.core.random import mix
from tickwork.flow.graph import FlowGraph
from tickwork.logic.knowledge import ONE, Assertion, Knowledge
from tickwork.logic.prover import Prover
from tickwork.logic.rules import Rules
from tickwork.planning.fol.plan import fol_plan
from tickwork.planning.goap.plan import goap_plan
from tickwork.planning.macros.recall import Macros, distil, recall
from tickwork.planning.planner import Planner
from tickwork.planning.schemas import GO, Library, Schema
from tickwork.planning.search.solve import Result
from tickwork.planning.steps import reliance

SHARES = {"fish": 0.3, "water": 0.3, "bed": 0.4}


class Work(Code):
    FAST, SLOW, RECALL, RELIANCE, DISTIL = range(5)


@kernel
def think(planner, work, minds, places, goals, keys, results):
    """Mind `i` pursues goal `i % 3`. Reliance and distilling reuse the plan that is at hand."""
    for mind in range(len(places)):
        planner.prover.knowledge.own, planner.here = minds[mind], places[mind]
        for ahead in range(0, minds.shape[1], 3):
            prefetch(minds[min(mind + 1, len(places) - 1)], ahead)
        planner.prover.fuel, need = 100_000, mind % len(goals)
        planner.tie_break = mix(mind)
        if work == Work.FAST:
            results[mind] = goap_plan(planner, goals[need])
        elif work == Work.SLOW:
            results[mind] = fol_plan(planner, goals[need])
        elif work == Work.RECALL:
            results[mind] = recall(planner, keys[need], goals[need])
        elif work == Work.RELIANCE:
            reliance(planner, goals[need], live(planner.steps), planner.reliances)
        else:
            keys[need] = distil(planner, goals[need], live(planner.steps))


class Village:
    """Each mind remembers what it saw on a random walk, and stands a few hops from its end."""

    def __init__(self, side: int, people: int, beliefs: int = 33, uneven: bool = False) -> None:
        self.random, self.side = np.random.default_rng(1), side
        self.vocabulary = vocabulary = Vocabulary()
        vocabulary.grid = (side, side)
        self.things = [vocabulary.add_word(name, "thing") for name in SHARES]
        has = Term(vocabulary.add_predicate("has", ["agent", "thing"]), (SELF, self.things[0]))
        fed, quenched, rested = needs = [
            Term(vocabulary.add_predicate(name, ["agent"]), (SELF,))
            for name in ("fed", "quenched", "rested")
        ]
        vocabulary.seal()
        library = self._library(uneven)
        held = [GO, library.add(Schema("eat", pre=[has], add=[fed], delete=[has], takes=3))]
        for thing, effect in zip(self.things, (has, quenched, rested), strict=True):
            pre = [Term(BuiltIn.AT_AGENT, (SELF, "?p")), self._stock(thing)]
            held.append(library.add(Schema("use", ["?p"], ["place"], pre, [effect], takes=6)))
        library.grant(0, held)
        prover = Prover(knowledge=Knowledge(layouts=vocabulary.layouts), rules=Rules())
        self.planner = Planner(prover, library, Macros())
        self.planner.pace = 4
        self.goals = np.array([[vocabulary.pack(need)] for need in needs], np.int64)
        self.keys = np.zeros(len(needs), np.int64)
        self.minds, self.places = self._minds(people, beliefs)

    def _stock(self, thing: int | str) -> Term:
        return Term(BuiltIn.AT_THING, (thing, "?p", NUMBER + 1))

    def _library(self, uneven: bool) -> Library:
        cells, graph = np.arange(self.side**2).reshape(self.side, -1), FlowGraph()
        graph.link_all(cells[:, :-1].ravel(), cells[:, 1:].ravel())
        graph.link_all(cells[:-1].ravel(), cells[1:].ravel())
        lengths = self.random.integers(1, 5 if uneven else 2, graph.edges.count // 2).repeat(2)
        return Library(self.vocabulary, graph, lengths)

    def _minds(self, people: int, beliefs: int) -> tuple[np.ndarray, np.ndarray]:
        stocked = list(SHARES.values()) > self.random.random((len(SHARES), self.side**2)).T
        hops = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])
        minds, places = np.zeros((people, beliefs), Assertion), np.zeros(people, np.int64)
        for mind in range(people):
            walk = hops[self.random.integers(0, 4, 4 * beliefs)].cumsum(axis=0)
            walk = (walk + self.random.integers(0, self.side, 2)).clip(0, self.side - 1)
            path = walk @ (1, self.side)
            seen, things = np.nonzero(stocked[path[3:]])
            values = {"?p": PLACE + path[3:][seen], "?t": np.array(self.things)[things]}
            facts = [*dict.fromkeys(self.vocabulary.pack(self._stock("?t"), values).tolist())]
            here = self.vocabulary.pack(Term(BuiltIn.AT_AGENT, (SELF, PLACE + int(path[0]))))
            literals = sorted([here, *facts[: beliefs - 1]])
            minds["literal"][mind] = literals + [self.goals[-1, 0] | 1] * (beliefs - len(literals))
            places[mind] = path[0]
        minds["confidence"] = minds["trust"] = ONE
        return minds, places

    def run(self, work: int, who: np.ndarray | slice = slice(None), need: slice = slice(None)):
        places = self.places[who]
        results = np.zeros(len(places), np.int64)
        minds, goals, keys = self.minds[who], self.goals[need], self.keys[need]
        think(self.planner, int(work), minds, places, goals, keys, results)
        return results

    def learn(self) -> None:
        """Distil a macro for each goal. The plan that is left at hand is one to be fed."""
        for index in reversed(range(len(self.goals))):
            need = slice(index, index + 1)
            first = np.argmax(self.run(Work.FAST, slice(100), need) == Result.PLAN)
            for work in (Work.FAST, Work.DISTIL):
                self.run(work, slice(first, first + 1), need)
        self.planner.macros.adopt([self.planner])


def rows(options: Options) -> Iterator[Row]:
    side, people = (30, 300) if options.quick else (354, 30_000)
    villages = {
        "": Village(side, people),
        ", uneven paths": Village(side, people, uneven=True),
        ", ten times the beliefs": Village(side, people // 10, beliefs=330),
    }
    names = {Work.FAST: "Frame plan", Work.SLOW: "Slow plan", Work.RECALL: "Macro recalled"}
    for variant, village in villages.items():
        village.learn()
        works = names if variant else {Work.RELIANCE: "Reliance", Work.DISTIL: "Distil"} | names
        for work, name in works.items():
            need = slice(None) if work in names else slice(1)
            run = functools.partial(village.run, work, need=need)
            found = np.mean(run() == Result.PLAN)
            note = f"{found:.0%} find a plan" if work in names else ""
            each = measure(run, options.repeats) / len(village.places)
            yield Row(name + variant, each, note=note)
