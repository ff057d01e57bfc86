"""Everything that a mind could abduce about distress, enumerated from the world's own vocabulary.

Each hypothesis says that some outcome follows a symbol. No mind is born with any of them.

| Whose symbol | What follows                  | What is learned                                  |
| ------------ | ----------------------------- | ------------------------------------------------ |
| another's    | the goal of a need is met     | the rule `(needs ?who need) :if (distressed …)`  |
| one's own    | something useful is gained    | the schema `complain`, which brings that about   |
| one's own    | something useful is lost      | the schema `mask`, which hides the symbol        |
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from tickwork.core import limits
from tickwork.core.errors import LimitExceeded
from tickwork.core.notation.symbols import Term, Vocabulary
from tickwork.core.notation.terms import NUMBER, SELF, BuiltIn, is_declared, subject_of
from tickwork.logic.clauses import Clause, NestedLiteral
from tickwork.logic.knowledge import Note, note_key
from tickwork.logic.rules import Rules
from tickwork.minds.learning.association import Hypothesis, Learning
from tickwork.minds.load.parse import Repertoire
from tickwork.minds.traits import NONE
from tickwork.planning.schemas import CountTransfer, Library, Schema


class Hypotheses:
    """Adds the rules and schemas to the shared tables, and says what would be evidence for each."""

    def __init__(self, vocabulary: Vocabulary, rules: Rules, library: Library) -> None:
        self._vocabulary, self._rules, self._library = vocabulary, rules, library
        self._rows: list[tuple[int, int]] = []
        self._supported: dict[int, list[int]] = defaultdict(list)
        self.rule_names: list[str] = []
        self.signals: list[int] = []
        """For each added schema, the symbol that doing it shows, or NONE."""
        self.masks: dict[int, int] = {}

    def enumerate(self, repertoire: Repertoire, symbols: Sequence[int], window: int) -> Learning:
        goals = {
            name: need.goal[0]
            for name, need in repertoire.needs.items()
            if not need.goal[0].variables and SELF in need.goal[0].arguments
        }
        useful = list(dict.fromkeys(self._useful(repertoire)))
        if len(symbols) * (len(goals) + len(useful) + 1) > limits.HYPOTHESES:
            raise LimitExceeded(f"minds could learn over {limits.HYPOTHESES:,} different things")
        drives = [need.goal for need in repertoire.needs.values() if not need.condition]
        losses = [t._replace(negated=True) for t in useful if not any(t in goal for goal in drives)]
        for cue, symbol in enumerate(symbols):
            for name, goal in goals.items():
                self._suppose(self._meaning(symbol, name), 2 * cue, [goal])
            for gain in useful:
                self._suppose(self._complaint(symbol, gain, window), 2 * cue + 1, [gain])
            self.masks[symbol] = self._add(Schema("mask"), NONE)
            self._suppose(note_key(int(Note.SCHEMA), self.masks[symbol]), 2 * cue + 1, losses)
        learning = Learning(hypotheses=np.array(self._rows, Hypothesis))
        learning.symbols.fill(symbols, range(len(symbols)))
        learning.outcomes.fill(list(self._supported), range(len(self._supported)))
        learning.supported.fill_from(list(self._supported.values()))
        return learning

    def _useful(self, repertoire: Repertoire) -> Iterator[Term]:
        """The facts about oneself that some action needs, or that some goal is."""
        vocabulary, actions = self._vocabulary, repertoire.actions.values()
        terms = [term for action in actions for term in action.schema.pre]
        terms += [term for need in repertoire.needs.values() for term in need.goal]
        terms += [
            Term(BuiltIn.HOLDS, (holder, thing, NUMBER + 1))
            for action in actions
            for holder, thing, amount in action.schema.transfers
            if amount < 0
        ]
        for term in terms:
            sorts = vocabulary.predicates[term.predicate].sorts
            is_stored = term.predicate == BuiltIn.HOLDS or is_declared(term.predicate)
            if term.negated or not is_stored or term.arguments[:1] != (SELF,):
                continue
            choices = [
                self._choices(argument, sort)
                for argument, sort in zip(term.arguments, sorts, strict=True)
            ]
            for atoms in itertools.islice(itertools.product(*choices), limits.HYPOTHESES):
                yield Term(term.predicate, atoms)

    def _choices(self, argument: int | str, sort: str) -> Sequence[int]:
        if sort == "count":
            return [NUMBER + 1]
        if not isinstance(argument, str):
            return [argument]
        return list(self._vocabulary.sorts[sort].values()) if sort == "thing" else []

    def _meaning(self, symbol: int, need: str) -> int:
        vocabulary = self._vocabulary
        head = NestedLiteral(vocabulary.predicate_ids["needs"], ("?who", vocabulary.add_word(need)))
        self.rule_names.append(f"{vocabulary.name(symbol)}-means-{need}")
        rule = self._rules.add(Clause(head, (NestedLiteral(BuiltIn.DISTRESSED, ("?who", symbol)),)))
        return note_key(int(Note.RULE), rule)

    def _complaint(self, symbol: int, gain: Term, window: int) -> int:
        schema = Schema("complain", add=[gain], takes=window)
        if gain.predicate == BuiltIn.HOLDS:
            schema = schema._replace(add=[], transfers=[CountTransfer(SELF, gain.arguments[1], 1)])
        return note_key(int(Note.SCHEMA), self._add(schema, symbol))

    def _add(self, schema: Schema, signal: int) -> int:
        self.signals.append(signal)
        return self._library.add(schema)

    def _suppose(self, key: int, cue: int, outcomes: Sequence[Term]) -> None:
        for term in outcomes:
            subject = subject_of(int(self._vocabulary.pack(term)))
            self._supported[subject + term.negated].append(len(self._rows))
        self._rows.append((key, cue))
