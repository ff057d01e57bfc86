"""Puts together what minds need for numbers: their senses of values, and their evaluators."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, cast

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.ragged import Ragged
from tickwork.core.notation.attribute import Attribute
from tickwork.core.notation.symbols import Term, Vocabulary
from tickwork.core.notation.syntax import Form
from tickwork.core.notation.terms import COUNTED, PLACE, SELF, BuiltIn, Pattern
from tickwork.embodiment.load.senses import SenseReader
from tickwork.embodiment.sensing.values import sense_values
from tickwork.embodiment.state import ValueSenses, Worker
from tickwork.flow.sight import Eye
from tickwork.language.attributes import ranges
from tickwork.language.programs import machine_for
from tickwork.logic.knowledge import ONE
from tickwork.logic.prover import Prover
from tickwork.minds.context import MindContext
from tickwork.minds.load.formulas import CLOCK
from tickwork.minds.load.parse import Repertoire
from tickwork.minds.traits import NEVER, Trait, Traits
from tickwork.minds.values.evaluator import serve
from tickwork.minds.values.questions import Evaluator
from tickwork.minds.values.state import BelievedValue, ValueBeliefs
from tickwork.minds.values.vicinity import MindsEye, Vicinity, list_in_sight
from tickwork.truth.storage.value_store import OWNERS
from tickwork.truth.substrate import TruthSubstrate

_NEIGHBOURS = 32
"""For each place, so many facts of a spatial predicate are allowed for in a condition's fuel."""


class NumberModel:
    """In a world whose minds have no numbers, all that it gives is empty."""

    def __init__(self, truth: TruthSubstrate, repertoire: Repertoire, senses: SenseReader) -> None:
        self._truth, self._vocabulary = truth, truth.stage.vocabulary
        self._formulas, self._reader = repertoire.formulas, senses
        self._depth = self._formulas.depth(repertoire.rules.values())
        # A question about the map has the terrain's own formulas worked out meanwhile.
        self._depth += bool(self._formulas.spatial)
        self._depth *= 1 + bool(truth.terrain.programs)
        senses.exact.update(self._things(self._formulas.exact[BuiltIn.AT_THING]))
        self.senses = ValueSenses()
        repertoire.is_sealed = True

    def _things(self, things: Iterable[int | str]) -> list[int]:
        every = self._vocabulary.sorts["thing"].values()
        return [atom for each in things for atom in (every if isinstance(each, str) else [each])]

    def lay_out(
        self, installed: Sequence[Sequence[int]], reads: Sequence[set[int]], traits: Traits
    ) -> None:
        """By temperament, `installed` has its senses, and `reads` the predicates of its forms."""
        self._needs = traits.needs.shape[1]
        if not self._formulas.is_used:
            return
        senses, exact, attributes = self.senses, self._formulas.exact, self._vocabulary.attributes
        carries: Any = np.array(self._reader.carries)
        feels = np.zeros((len(reads), carries.shape[1]), bool)
        personal = [each.predicate for each in attributes.values() if "agent" in each.sorts]
        for row, read in zip(feels, reads, strict=True):
            row[list(read.union(self._formulas.read_by_all).intersection(personal))] = True
        senses.is_exact = np.zeros(len(self._vocabulary.words), bool)
        for predicate in (each for each in COUNTED if exact[each]):
            carries[1:, predicate] = traits.covers[1:, predicate]
            senses.is_exact[self._things(exact[predicate])] = True
        feels[:, BuiltIn.HOLDS] = senses.has_exact_holdings = bool(exact[BuiltIn.HOLDS])
        senses.has_exact_stocks = bool(exact[BuiltIn.AT_THING])
        senses.carries, senses.feels = carries, feels
        senses.is_carried, senses.shows_values = carries.any(axis=0), carries.any(axis=1)
        placed = [each.predicate for each in attributes.values() if set(each.sorts) != {"agent"}]
        senses.shows_places = carries[:, placed].any(axis=1)
        senses.looks = np.array([senses.shows_values[list(own)].any() for own in installed])
        forgets = (traits.values["low"][:, Trait.MEMORY] != NEVER) | self._reader.memories().any()
        values = {each.predicate for each in attributes.values()}
        senses.minds_time = np.array([CLOCK.predicate in read for read in reads], bool) | (
            forgets & np.array([not values.isdisjoint(read) for read in reads], bool)
        )
        self._list_unwritten()

    def _list_unwritten(self) -> None:
        vocabulary, senses, watched = self._vocabulary, self.senses, self.watched()
        sparse = [a for a in vocabulary.attributes.values() if a.sorts not in OWNERS]
        sparse = [each for each in sparse if each.predicate in watched]
        drawn = [each for each in sparse if isinstance(each.option("start"), Form)]
        pairs = [each for each in drawn if each.sorts == ("agent", "agent")]
        senses.sparse = np.array([each.predicate for each in sparse])
        senses.drawn_pairs = np.array(
            [vocabulary.pack(Term(a.predicate, (SELF,) * 2)) for a in pairs]
        )
        cells = {each.predicate: [*_cells(vocabulary, each)] for each in drawn if each not in pairs}
        senses.drawn.fill_from([cells.get(at, []) for at in range(len(vocabulary.predicates))])

    def watched(self) -> list[int]:
        """The predicates whose values some mind may perceive."""
        watched: list[int] = np.flatnonzero(
            self.senses.is_carried | self.senses.feels.any(axis=0)
        ).tolist()
        return watched

    def beliefs(self, inborn: Sequence[Mapping[int, Any]], grain: int) -> ValueBeliefs:
        """With no minds in it yet. `inborn` has each temperament's starting beliefs."""
        formulas, truth = self._formulas, self._truth
        beliefs = ValueBeliefs(
            own=Ragged[BelievedValue](0, grain),
            forks=Ragged[BelievedValue](0, grain),
            rates=np.zeros((0, self._needs), np.int64),
            is_used=formulas.is_used,
            common=_common(truth.first_values.known),
            ranges=ranges(self._vocabulary),
            is_field=[
                each.sorts == ("place",) and at not in formulas.aged
                for at, each in enumerate(self._vocabulary.predicates)
            ],
            statements=[each.entry for each in formulas.statements],
            formulas=formulas.compiled(),
            tests=np.zeros(len(self._vocabulary.predicates), np.int32),
            both_ways=truth.state.places.nearness.ways.copy(),
            seed=truth.stage.first_seed,
        )
        for predicate, formula in formulas.tests.items():
            beliefs.tests[predicate] = formula.entry + 1 - (1 << len(formula.given))
        beliefs.heritage.fill_from([list(each.values()) for each in inborn])
        return beliefs

    def equip(self, worker: Worker) -> None:
        """Bind its evaluators, of which there is one for each formula that can be under way."""
        if not self._formulas.is_used:
            return
        context, knowledge = worker.context, worker.context.knowledge
        knowledge.natures = self._formulas.natures()
        knowledge.given, knowledge.number = np.zeros(limits.ARITY, np.int32), np.zeros(1)
        places = self._vocabulary.place_count
        knowledge.spatial_facts = places * min(places, _NEIGHBOURS) * bool(self._formulas.spatial)
        late, caller = knowledge.evaluator, context.prover
        for level in range(self._depth):
            evaluator = Evaluator(
                context=context,
                machine=machine_for(self._formulas.programs),
                caller=caller,
                prover=Prover(knowledge=knowledge, rules=caller.rules),
                vicinity=self._vicinity(context),
                is_outermost=level == 0,
                pattern=np.zeros(1, Pattern),
                atoms=np.zeros(limits.ARITY, np.int32),
            )
            late.bind(serve, evaluator)
            late, caller = evaluator.deeper, evaluator.prover
        worker.value_senses.bind(sense_values, worker)

    def _vicinity(self, context: MindContext) -> Vicinity:
        places = self._truth.state.places
        vicinity = Vicinity(context=context, is_plain=places.plain, has_walls=places.has_walls)
        vicinity.extents = np.zeros(len(self._vocabulary.predicates), np.int32)
        for predicate, (_, extent) in self._formulas.spatial.items():
            vicinity.extents[predicate] = extent
        if self._formulas.judges_sight:
            eye, flags = Eye(places.grid), np.zeros(places.grid.cells, np.uint8)
            eye.seen = vicinity.places
            vicinity.look.bind(list_in_sight, MindsEye(context=context, eye=eye, flags=flags))
        return vicinity


def reset_numbers(context: MindContext) -> None:
    """Drop whatever a tick that was cut short has left half done."""
    context.readings.count = context.readings_read = context.knowledge.supposed.count = 0
    late = context.knowledge.evaluator
    while late.address:
        evaluator = cast("Evaluator", late.bound[1])
        evaluator.is_busy, late = False, evaluator.deeper


def _common(known: Sequence[tuple[Any, Any]]) -> Any:
    """Of two facts about one cell, the later counts."""
    none = np.zeros(0, np.int64)
    literals, words = (
        np.concatenate(each)[::-1] for each in zip((none, none), *known, strict=True)
    )
    literals, latest = np.unique(literals, return_index=True)
    common = np.zeros(len(literals), BelievedValue)
    common["literal"], common["word"] = literals, words[latest]
    common["source"], common["confidence"] = SELF, ONE
    return common


def _cells(vocabulary: Vocabulary, attribute: Attribute) -> Iterator[int]:
    """Those that one agent or place has, with SELF or place 0 for that one."""
    homes = {"agent": [SELF], "place": [PLACE]}
    choices = [homes.get(sort) or list(vocabulary.sorts[sort].values()) for sort in attribute.sorts]
    is_single = sum(sort in homes for sort in attribute.sorts) <= 1
    if not is_single or np.prod([float(len(each)) for each in choices]) > limits.DRAWN_CELLS:
        cause = f"'{attribute.name}' has too many cells with a drawn :start for a mind to perceive"
        raise attribute.form.mistake(f"{cause}; give it a plain :start, and set them by a law")
    for atoms in itertools.product(*choices):
        yield int(vocabulary.pack(Term(attribute.predicate, atoms)))
