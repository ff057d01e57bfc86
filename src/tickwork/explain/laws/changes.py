"""What changes a fact or a value, as seen by an onlooker while a world runs.

A **subject** is a ground fact, a count, a value, where an agent stands, or whether it lives.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from tickwork.core.notation.reader import read_one
from tickwork.core.notation.symbols import Term
from tickwork.core.notation.terms import AGENT, COUNTED, FIRST_AGENT, INDEX, PLACE, BuiltIn
from tickwork.explain.laws.firings import ANY, Firings, WrittenEffect, fixing, writes_of
from tickwork.explain.tree import Reason
from tickwork.logic.matching import affirmed, filled, show
from tickwork.truth.rules.effects import Production
from tickwork.truth.rules.rounds import Round
from tickwork.truth.rules.trace import CodeLine, CodeOnlooker
from tickwork.truth.state import ENDLESS, NOBODY
from tickwork.truth.storage.by_row import count_of_term
from tickwork.truth.storage.values import value_of
from tickwork.truth.substrate import TruthSubstrate

MOST_CAUSES = 5

Reading = bool | int | float | str | None
"""None is that of a subject which mentions an agent that is not alive."""


class SubjectChange(NamedTuple):
    tick: int
    before: Reading
    after: Reading
    causes: list[Reason]


def agents_in(subject: Term) -> list[int]:
    return [a for a in subject.arguments if not isinstance(a, str) and a & ~INDEX == AGENT]


def life_of(agent: int) -> Term:
    return Term(BuiltIn.IS, (agent, ANY))


def read(truth: TruthSubstrate, subject: Term) -> Reading:
    vocabulary, population = truth.stage.vocabulary, truth.state.population
    rows = [truth.row_of(agent - FIRST_AGENT) for agent in agents_in(subject)]
    if NOBODY in rows:
        return None
    if subject.predicate == BuiltIn.IS:
        return truth.kinds[population.kinds[rows[0]]].name
    if subject.predicate == BuiltIn.AT_AGENT:
        return vocabulary.name(PLACE + int(population.places[rows[0]]))
    if attribute := vocabulary.attribute_of(subject.predicate):
        return attribute.number(int(value_of(truth.state, int(vocabulary.pack(subject)))))
    count = count_of_term(truth.state, vocabulary, subject)
    if subject.predicate not in COUNTED:
        return count > 0
    return "endless" if count == ENDLESS else count


def instances(truth: TruthSubstrate, pattern: Term, most: int) -> tuple[list[Term], int]:
    """Some true instances of a term with variables, and how many there are."""
    pattern, first = affirmed(pattern), pattern.arguments[:1]
    conditions = [show(truth.stage.vocabulary, pattern)]
    if pattern.predicate in (BuiltIn.AT_AGENT, BuiltIn.AT_THING) and isinstance(first[0], str):
        is_an_agent = pattern.predicate == BuiltIn.AT_AGENT
        conditions.append(f"(is {first[0]} {'?its-kind' if is_an_agent else 'thing'})")
    batch, _ = truth.ask(list(map(read_one, conditions))).batch()
    rows = (
        {name: int(atoms[row]) for name, atoms in batch.columns.items()}
        for row in range(min(batch.rows, most))
    )
    return [filled(pattern, row) for row in rows], batch.rows


class ChangeWatcher:
    """Keeps each subject's changes on the latest tick on which it had any."""

    def __init__(self, truth: TruthSubstrate, subjects: Iterable[Term]) -> None:
        self._truth = truth
        self._seen = {subject: read(truth, subject) for subject in subjects}
        self._writes: dict[Production, list[WrittenEffect]] = {}
        self._ids: Any = None
        """As they were before the commit, if that may bury somebody."""
        self._removals: dict[int, Reason] = {}
        self.latest: dict[Term, list[SubjectChange]] = {}

    def before_commit(self, round: Round) -> None:
        self.between_rounds()
        for production in round.productions:
            if production not in self._writes:
                self._writes[production] = list(writes_of(production))
        buries = any(
            each.is_form("remove")
            for production in round.productions
            for each in production.effects
        )
        self._ids = np.array(self._truth.state.population.ids) if buries else None

    def after_commit(self, round: Round) -> None:
        for subject, before, after in self._differences():
            causes = self._causes(round, subject, before, after)
            self._note(subject, before, after, causes or [self._without_a_firing(subject)])

    def between_rounds(self) -> None:
        for subject, before, after in self._differences():
            self._note(subject, before, after, [self._without_a_firing(subject)])

    def code_onlooker(self) -> CodeOnlooker:
        agents = {each - FIRST_AGENT for subject in self._seen for each in agents_in(subject)}
        has_others = not all(map(agents_in, self._seen))
        return CodeOnlooker(self._truth.state, frozenset(agents), has_others, self._after_code)

    def _after_code(self, line: CodeLine | None) -> None:
        if line is None:
            return self.between_rounds()
        whose = f"the turn of {line.actor}" if line.actor else "the model's own code"
        text = f"{line.spot}, in {whose}" + f": {line.text}" * bool(line.text)
        cause = Reason("code", text, line=line.spot, actor=line.actor)
        if line.removed is not None:
            self._removals.setdefault(FIRST_AGENT + line.removed, cause)
        for subject, before, after in self._differences():
            self._note(subject, before, after, [cause])

    def _differences(self) -> Iterator[tuple[Term, Reading, Reading]]:
        for subject, before in self._seen.items():
            if (after := read(self._truth, subject)) != before:
                self._seen[subject] = after
                yield subject, before, after

    def _note(self, subject: Term, before: Reading, after: Reading, causes: list[Reason]) -> None:
        tick = self._truth.stage.tick
        earlier = [each for each in self.latest.get(subject, ()) if each.tick == tick]
        self.latest[subject] = [*earlier, SubjectChange(tick, before, after, causes)]

    def _causes(self, round: Round, subject: Term, before: Reading, after: Reading) -> list[Reason]:
        ids = np.array(self._truth.state.population.ids)
        if self._ids is not None:
            ids[: len(self._ids)] = np.maximum(ids[: len(self._ids)], self._ids)
        # Of a count or a value, gains and losses both matter. Otherwise only one kind can.
        targets, is_loss = [subject], (not after if isinstance(after, bool) else None)
        if before is None or after is None:
            targets, is_loss = list(map(life_of, agents_in(subject))), after is None
        causes, total = list[Reason](), 0
        for production in round.productions:
            firings, done = (
                Firings(production, production.table, ids),
                list[tuple[Any, WrittenEffect]](),
            )
            for write in self._writes[production]:
                for target in targets if is_loss in (None, write.term.negated) else ():
                    if (fixed := fixing(write.term, target)) is not None:
                        done.append((firings.having(fixed), write))
            rows = np.unique(np.concatenate([np.zeros(0, int), *(rows for rows, _ in done)]))
            total += len(rows)
            for row in rows[: MOST_CAUSES - len(causes)].tolist():
                nodes = dict.fromkeys(write.node for some, write in done if row in some)
                causes.append(firings.reason(row, list(nodes)))
        if more := total - len(causes):
            causes.append(Reason("more", f"and {more:,} more", count=more))
        return causes

    def _without_a_firing(self, subject: Term) -> Reason:
        stage = self._truth.stage
        attribute = stage.vocabulary.attribute_of(subject.predicate)
        for agent in self._removals.keys() & agents_in(subject):
            return self._removals[agent]
        if subject.predicate in stage.governed:
            return Reason("domain", "the flow domain or probe that it follows from")
        if subject.predicate == BuiltIn.AT_THING:
            return Reason("regrowth", "the regrowth of its stock")
        if attribute and any(each.is_word(":diffuses", ":decays") for each in attribute.form):
            return Reason("diffusion", "diffusion or decay")
        if "minds" in stage.substrates and subject.predicate == BuiltIn.AT_AGENT:
            return Reason("walk", "its own walk")
        if "minds" in stage.substrates and not attribute and subject.predicate != BuiltIn.IS:
            return Reason("body", "its own body, as one of its needs changed")
        return Reason("system", "code in Python")
