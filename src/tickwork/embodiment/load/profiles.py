"""Who gets which mind: each kind has a temperament, and so has each group that overrides one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from tickwork.core.forms import pairs, require_bound, words_in
from tickwork.core.notation.symbols import Term
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import FIRST_AGENT, SELF, BuiltIn, subject_of
from tickwork.core.substrate import Stage
from tickwork.language.reader import Reader
from tickwork.logic.knowledge import ONE, OUT_OF_VIEW, Note, note_key
from tickwork.minds.load.trait_tables import MINDFUL, Profile, lists_sources
from tickwork.minds.traits import NONE
from tickwork.truth.load.kinds import Cohort
from tickwork.truth.state import ENDLESS
from tickwork.truth.substrate import TruthSubstrate


def _inborn(literal: int, source: int, confidence: int) -> tuple[int, ...]:
    """The fields of an `Assertion`."""
    return literal, 0, source, confidence, ONE, OUT_OF_VIEW


class Profiles:
    def __init__(self, stage: Stage, truth: TruthSubstrate) -> None:
        self._stage, self._vocabulary = stage, stage.vocabulary
        self._singled_out = {
            str(name)
            for form in stage.each("belief", "filter")
            for names in form.items
            for name in (names if isinstance(names, Form) else [names])
        }
        forms = stage.each("action", "need", "reaction", "rule", "kind", "path", "paths")
        self._singled_out |= {word.value for word in words_in(forms)}
        self.profiles: list[Profile] = []
        self.names: list[set[str]] = []
        """By temperament, the names by which a `belief` or a `filter` can pick it."""
        self._bearers: dict[str, list[int]] = defaultdict(list)
        self.of_kind = [
            self._add(Profile(self._options(kind.form), kind.carries), {kind.name})
            for kind in truth.kinds
        ]
        self._kinds = truth.kinds
        self._shared: dict[tuple[Any, ...], int] = {}
        self.of_cohort = [self._cast(cohort) for cohort in truth.cohorts]
        self.heritage: list[dict[int, tuple[int, ...]]] = [{} for _ in self.profiles]
        """By temperament and subject, what it is born believing, as an `Assertion`."""
        self.inborn_values: list[dict[int, tuple[int, ...]]] = [{} for _ in self.profiles]
        """The same by cell, as a `BelievedValue`."""

    def _options(self, form: Form) -> dict[str, Node]:
        return form.options(*self._stage.agent_options)

    def _add(self, profile: Profile, names: set[str]) -> int:
        """One that has no mind still has its options checked."""
        for name in names:
            self._bearers[name].append(len(self.profiles))
        self.profiles.append(profile)
        self.names.append(names)
        listed = (profile.options[option] for option in MINDFUL if option in profile.options)
        has_mind = any(not isinstance(node, Form) or node.items for node in listed)
        return len(self.profiles) - 1 if has_mind else NONE

    def _cast(self, cohort: Cohort) -> int:
        kind, own = self._kinds[cohort.kind], self._options(cohort.form)
        overrides = {
            n: v for n, v in own.items() if n not in ("kind", "at", "holds", "facts", "values")
        }
        name = self._vocabulary.agents.get(cohort.first) if cohort.form.is_form("agent") else None
        names = {kind.name, name} if name in self._singled_out else {kind.name}
        if not overrides and name not in self._singled_out:
            return self.of_kind[cohort.kind]
        written = str({option: str(node) for option, node in overrides.items()})
        is_unique = "(data " in written or name in self._singled_out
        key = (cohort.kind, written, cohort.first if is_unique else None)
        if key not in self._shared:
            options = _overridden(self._options(kind.form), overrides)
            carries = None if cohort.outfit.carries == ENDLESS else cohort.outfit.carries
            agents = range(cohort.first, cohort.first + cohort.count)
            atom = FIRST_AGENT + cohort.first if name in self._singled_out else None
            profile = Profile(options, carries, agents, atom)
            self._shared[key] = self._add(profile, {*filter(None, names)})
        return self._shared[key]

    def picked_by(self, node: Node) -> list[int]:
        """The temperaments of the kinds and agents that are named."""
        sorts = self._vocabulary.sorts
        listed = node.items if isinstance(node, Form) else [node]
        names = {each.one_of("kind or agent", sorts["kind"], sorts["agent"]) for each in listed}
        return sorted({at for name in names for at in self._bearers[name]})

    def read_heritage(self, senses: Mapping[str, int]) -> None:
        for at, profile in enumerate(self.profiles):
            trust = profile.options.get("trust")
            with self._stage.mistakes.gather():
                for who, how_far in pairs(trust) if trust and lists_sources(trust) else ():
                    key = note_key(int(Note.TRUST), self._source(who, senses))
                    self.heritage[at][key] = _inborn(key, SELF, round(how_far.number(0, 1) * ONE))
        self._stage.read_each("belief", lambda form: self._read_belief(form, senses))

    def _source(self, node: Node, senses: Mapping[str, int]) -> int:
        if node.is_word("self"):
            return SELF
        name = node.one_of("agent or sense", self._vocabulary.sorts["agent"], senses)
        return self._vocabulary.atom(node, "symbol" if name in senses else "agent")

    def _read_belief(self, form: Form, senses: Mapping[str, int]) -> None:
        (who, what), options = form.parts(2, "from", "confidence")
        source = self._source(options["from"], senses) if "from" in options else SELF
        confidence = (
            round(options["confidence"].number(0, 1) * ONE) if "confidence" in options else ONE
        )
        term, word = self._believed(what)
        picked = self.picked_by(who)
        if picked and not any(at in self.of_kind or at in self.of_cohort for at in picked):
            cause = "this has no mind to believe with; give it a sense, a need or an action"
            self._stage.mistakes.warn(who.mistake(cause))
        for at in picked:
            atoms = {self._vocabulary.find(name, "agent") for name in self.names[at]}
            own = term._replace(arguments=tuple(SELF if a in atoms else a for a in term.arguments))
            if own.predicate == BuiltIn.AT_AGENT and own.arguments[0] == SELF:
                if term != own and len(picked) > 1:
                    continue
                raise what.mistake("a mind's body tells it where it is; a filter can deceive it")
            literal = int(self._vocabulary.pack(own))
            if word is None:
                self.heritage[at][subject_of(literal)] = _inborn(literal, source, confidence)
            else:
                self.inborn_values[at][literal] = (literal, word, 0, source, confidence)

    def _believed(self, what: Node) -> tuple[Term, int | None]:
        """A fact, or from `(= cell number)` a cell and its word."""
        vocabulary, scope = self._vocabulary, {"self": "agent"}
        if not what.is_form("="):
            return vocabulary.unpack(vocabulary.literal(what, scope)), None
        cell, number = what.form().parts(2)[0]
        term = vocabulary.cell(cell, scope)
        require_bound(cell, term.variables, ())
        attribute = vocabulary.attributes[cell.form().head]
        value = Reader(self._stage, "", {}, [number]).constant(number)
        if not attribute.low <= value <= attribute.high or (value % 1 and not attribute.is_real):
            raise number.mistake(f"this is {number}, but {attribute.describe()}")
        return term, attribute.word(float(value) if attribute.is_real else int(value))

    def temperaments(self, truth: TruthSubstrate) -> Any:
        """Those of the founders, by id."""
        return np.repeat(np.array(self.of_cohort, np.int32), [c.count for c in truth.cohorts])

    def known_kinds(self, truth: TruthSubstrate) -> Iterator[int]:
        """Everyone knows what kind each named agent is."""
        for cohort in truth.cohorts:
            if cohort.form.is_form("agent"):
                atoms = FIRST_AGENT + cohort.first, truth.kinds[cohort.kind].atom
                yield int(self._vocabulary.pack(Term(BuiltIn.IS, atoms)))


def _overridden(options: Mapping[str, Node], overrides: Mapping[str, Node]) -> dict[str, Node]:
    """An agent's weights change those that it names, and leave the rest of its kind's."""
    merged = {**options, **overrides}
    if "weights" in options and "weights" in overrides:
        own, kept = overrides["weights"].form(), merged.get("needs")
        needs = set(map(str, kept.form())) if kept else set()
        inherited = [n for pair in pairs(options["weights"]) if str(pair[0]) in needs for n in pair]
        merged["weights"] = Form(own.source, own.offset, (*inherited, *own.items))
    return merged
