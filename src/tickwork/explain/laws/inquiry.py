"""A question about truth: what to watch for while the past runs again, and then the answer."""

from collections.abc import Callable, Iterator

from tickwork.core.errors import unknown
from tickwork.core.forms import items_of, require_bound, without_nots
from tickwork.core.notation.reader import read_one
from tickwork.core.notation.symbols import Scope, Term, Vocabulary
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import COUNTED, NUMBER, SELF, BuiltIn
from tickwork.explain.laws.changes import (
    ChangeWatcher,
    Reading,
    SubjectChange,
    instances,
    life_of,
    read,
)
from tickwork.explain.laws.firings import ANY, fixing, holding, writes_of
from tickwork.explain.laws.trials import LawTrial
from tickwork.explain.tree import Reason
from tickwork.logic.matching import filled
from tickwork.truth.rules.laws import Law
from tickwork.truth.rules.rounds import ONLOOKER, Moment, Round
from tickwork.truth.rules.trace import CODE_ONLOOKER
from tickwork.truth.substrate import TruthSubstrate

MOST_INSTANCES = 5
MOST_SUBJECTS = 12
"""Of one agent, when nothing in particular is asked."""

Answer = Callable[[], Reason]
"""Words a part of the answer, once the replay is over."""


class Inquiry:
    """`agent` is the atom that `self` stands for. The laws were last replaced at `reloaded`."""

    def __init__(
        self, truth: TruthSubstrate, agent: int | None, question: Node | None, reloaded: int
    ) -> None:
        self._reloaded = reloaded
        self._truth, self._agent, self._vocabulary = truth, agent, truth.stage.vocabulary
        self._tick = self.since = truth.stage.tick
        """It has watched the ticks after `since`."""
        self._changes: dict[Term, list[SubjectChange]] = {}
        self._trials: list[LawTrial] = []
        if agent is not None and (question is None or read(truth, life_of(agent)) is None):
            self.answer = self._of_agent(agent)
        else:
            assert question is not None
            self.answer = self._of(question)

    @property
    def is_settled(self) -> bool:
        return all(self._changes.values()) and all(trial.verdict for trial in self._trials)

    def watch(self, twin: TruthSubstrate, step: Callable[[], object]) -> None:
        """Run a fork from an earlier tick up to the first that has been watched."""
        end, self.since = self.since, twin.stage.tick
        unsettled = (each for each, found in self._changes.items() if not found)
        pairs = ((self._translated(each, twin.stage.vocabulary), each) for each in unsettled)
        sought = {theirs: ours for theirs, ours in pairs if theirs}
        changes = ChangeWatcher(twin, sought)

        def look(moment: Moment, round: Round) -> None:
            if any(production.context is not twin.context for production in round.due):
                return
            for trial in self._trials:
                is_on = trial.tick == twin.stage.tick and not trial.verdict
                if is_on and (law := twin.laws[trial.name]) in round.due:
                    (trial.before_claims if moment == Moment.FOUND else trial.before_commit)(
                        law, round
                    )
            if moment == Moment.SETTLED:
                changes.before_commit(round)
            elif moment == Moment.COMMITTED:
                changes.after_commit(round)

        earlier = ONLOOKER.set(look), CODE_ONLOOKER.set(changes.code_onlooker())
        try:
            while twin.stage.tick < end:
                step()
                changes.between_rounds()
        finally:
            ONLOOKER.reset(earlier[0])
            CODE_ONLOOKER.reset(earlier[1])
        self._changes |= {sought[each]: found for each, found in changes.latest.items()}

    def _translated(self, subject: Term, into: Vocabulary) -> Term | None:
        """Before a reload, the same names had other numbers, if they were there at all."""
        predicate = self._vocabulary.predicates[subject.predicate]
        atoms = [
            atom
            if isinstance(atom, str) or sort in ("agent", "count")
            else into.find(self._vocabulary.name(atom), sort if sort == "place" else "symbol")
            for atom, sort in zip(subject.arguments, predicate.sorts, strict=True)
        ]
        if predicate not in into.predicates or None in atoms:
            return None
        return Term(into.predicates.index(predicate), tuple(a for a in atoms if a is not None))

    def _of(self, question: Node) -> Answer:
        if not isinstance(question, Form):
            if question.name() not in self._truth.laws:
                raise question.mistake(unknown("law", question.name(), self._truth.laws))
            return self._of_law(self._truth.laws[question.name()])
        if question.is_form("and"):
            return _together(
                "parts", f"{question} has these parts", map(self._of, items_of(question))
            )
        form, scope = (
            without_nots(question)[0],
            Scope() if self._agent is None else {"self": "agent"},
        )
        if form.is_form(*self._vocabulary.attributes):
            term = self._vocabulary.cell(form, scope)
            require_bound(form, term.variables, ())
        elif form.is_form("amount") and "amount" not in self._vocabulary.predicate_ids:
            thing, holder = form.arguments(2, 2)
            term = holding(self._vocabulary, thing, holder, scope)
        else:
            term = self._vocabulary.term(form, scope)
        term = term if self._agent is None else filled(term, {SELF: self._agent})
        return self._of_pattern(term) if term.variables else self._of_term(term)

    def _of_agent(self, agent: int) -> Answer:
        life = self._of_subject(life_of(agent))
        if read(self._truth, life_of(agent)) is None:
            return life
        subjects = [Term(BuiltIn.AT_AGENT, (agent, ANY)), *self._all_about(agent)]
        parts = [life, *map(self._of_subject, subjects[:MOST_SUBJECTS])]
        due = (law for law in self._truth.laws.values() if law.timer.rings(self._tick))
        laws = [roles for law in due if self._tick and (roles := self._roles(law))]

        def answer() -> Reason:
            verdicts = (verdict for roles in laws for verdict in _of_note(roles))
            forces = "code, laws" if "classes" in self._truth.stage.substrates else "laws"
            text = (
                f"{self._vocabulary.name(agent)} has no mind: only {forces} and commands act on it"
            )
            return Reason("mindless", text, [*(part() for part in parts), *verdicts])

        return answer

    def _all_about(self, agent: int) -> Iterator[Term]:
        """Its values, what it holds, and each fact of the world's own that has it first."""
        for predicate, (_, sorts) in enumerate(self._vocabulary.predicates):
            if predicate in self._vocabulary.conditions:
                continue
            if self._vocabulary.attribute_of(predicate):
                yield from [Term(predicate, (agent,))] * (sorts == ("agent",))
            elif "agent" in sorts and (predicate >= len(BuiltIn) or predicate == BuiltIn.HOLDS):
                arguments: list[int | str] = [f"?{at}" for at in range(len(sorts))]
                arguments[sorts.index("agent")] = agent
                yield from map(_subject_of, self._instances(Term(predicate, (*arguments,)))[0])

    def _instances(self, pattern: Term) -> tuple[list[Term], int]:
        return instances(self._truth, pattern, MOST_SUBJECTS)

    def _of_law(self, law: Law) -> Answer:
        roles = self._roles(law) or [self._trial(law, {})]
        text = f"here is what the law {law.name} last did"
        return lambda: Reason("law", text, _of_note(roles) or _verdicts(roles[:1]), name=law.name)

    def _roles(self, law: Law) -> list[LawTrial]:
        """The law tried with the agent as each of its variables in turn."""
        names = [name for name in law.plan.scope if name in law.variables]
        if (agent := self._agent) is None:
            return []
        return [self._trial(law, {name: agent}) for name in names if law.plan.is_agent(name)]

    def _trial(self, law: Law, fixed: dict[str, int]) -> LawTrial:
        self._trials.append(LawTrial(law, fixed, self._reloaded, self._tick))
        return self._trials[-1]

    def _of_pattern(self, pattern: Term) -> Answer:
        found, count = self._instances(pattern)
        text = f"{self._vocabulary.show(pattern)} is true in {count:,} case{'s' * (count != 1)}"
        parts = [*map(self._of_term, found[:MOST_INSTANCES])]
        trials = [] if count else self._ways_to(pattern)
        return lambda: Reason(
            "instances", text, [*(part() for part in parts), *_verdicts(trials)], count=count
        )

    def _of_term(self, term: Term) -> Answer:
        subject = _subject_of(term)
        now, last = read(self._truth, subject), term.arguments[-1:]
        if term.predicate in (BuiltIn.AT_AGENT, BuiltIn.IS):
            is_so = now == self._vocabulary.name(*last)
        elif term.predicate in COUNTED and isinstance(now, int):
            is_so = now >= int(*last) - NUMBER
        else:
            is_so = bool(now or self._vocabulary.attribute_of(term.predicate))
        return self._of_subject(subject, [] if is_so or now is None else self._ways_to(term))

    def _ways_to(self, term: Term) -> list[LawTrial]:
        """The laws that could make it true."""
        trials = []
        for law in self._truth.laws.values():
            ways = (fixing(w.term, term) for w in writes_of(law) if not w.term.negated)
            known = (way for way in ways if way is not None and way.keys() <= {*law.variables})
            trials += [self._trial(law, dict(way)) for way in {(*w.items(),): 0 for w in known}]
        return trials

    def _of_subject(self, subject: Term, trials: list[LawTrial] | None = None) -> Answer:
        now = read(self._truth, subject)
        self._changes.setdefault(subject, [])

        def answer() -> Reason:
            changes, text = self._changes[subject], self._says(subject, now)
            if not changes and self.since < self._tick:
                text += f", as at tick {self.since:,}" if self.since else ", as at the start"
            reasons = [*map(_change, changes), *_verdicts(trials or [])]
            return Reason("really", text, reasons, term=self._vocabulary.show(subject), value=now)

        return answer

    def _says(self, subject: Term, now: Reading) -> str:
        names = list(map(self._vocabulary.name, subject.arguments))
        if subject.predicate == BuiltIn.IS:
            return f"{names[0]} is {'not alive' if now is None else f'of the kind {now}'}"
        if now is None:
            return f"{self._vocabulary.show(subject)} names an agent that is not alive"
        if subject.predicate == BuiltIn.AT_AGENT:
            return f"{names[0]} is at {now}"
        if subject.predicate == BuiltIn.HOLDS:
            return f"{names[0]} holds {_shown(now)} {names[1]}"
        if subject.predicate == BuiltIn.AT_THING:
            return f"{names[1]} has {_shown(now)} {names[0]}"
        return f"{self._vocabulary.show(subject)} is {_shown(now)}"


def _subject_of(term: Term) -> Term:
    if term.predicate in (BuiltIn.AT_AGENT, BuiltIn.IS):
        return Term(term.predicate, (term.arguments[0], ANY))
    if term.predicate in COUNTED:
        return Term(term.predicate, (*term.arguments[:2], NUMBER + 1))
    return term


def _shown(reading: Reading) -> str:
    if isinstance(reading, bool):
        return str(reading).lower()
    return f"{reading:,}" if isinstance(reading, int) else str(reading)


def _change(change: SubjectChange) -> Reason:
    tick, before, after, causes = change
    what = f"changed from {_shown(before)} to {_shown(after)}"
    if before is None or after is None:
        what = f"{'began with a birth' if before is None else 'ended with a death'}"
    text = f"at tick {tick:,} that {what}, through"
    return Reason("change", text, causes, tick=tick, before=before, after=after)


def _together(kind: str, text: str, parts: Iterator[Answer]) -> Answer:
    listed = list(parts)
    return lambda: Reason(kind, text, [part() for part in listed])


def _verdicts(trials: list[LawTrial]) -> list[Reason]:
    return [trial.verdict for trial in trials if trial.verdict]


def _of_note(roles: list[LawTrial]) -> list[Reason]:
    """The roles in which a law fired, or else those that are open to an agent of its kind."""
    verdicts = _verdicts(roles)
    fired = [each for each in verdicts if each.kind == "fired"]
    return fired or [each for each in verdicts if not _is_of_another_kind(each)]


def _is_of_another_kind(verdict: Reason) -> bool:
    failed = (read_one(each["term"]) for each in verdict.find("condition"))
    return any(c.is_form("is") and str(c.form().items[1]) in verdict["bindings"] for c in failed)
