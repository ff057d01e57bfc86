"""The forms `sense` and `filter`, read into the tables of the daemons."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.forms import flag, items_of, number, values_of
from tickwork.core.notation.symbols import Term, patterns
from tickwork.core.notation.syntax import Form, Node, Number
from tickwork.core.notation.terms import SELF, BuiltIn, Pattern
from tickwork.core.substrate import Stage
from tickwork.embodiment.load.profiles import Profiles
from tickwork.embodiment.state import Audience, Filter, Sense, SenseTables
from tickwork.flow.sight import cone_of
from tickwork.minds.load.variable_sorts import agents_in, forms_within
from tickwork.minds.traits import NONE
from tickwork.truth.load.terrain import CELL
from tickwork.truth.query.row_eval import RowProgram
from tickwork.truth.substrate import TruthSubstrate


class SenseReader:
    def __init__(self, stage: Stage, truth: TruthSubstrate, profiles: Profiles) -> None:
        self._stage, self._truth, self._profiles = stage, truth, profiles
        self._vocabulary = vocabulary = stage.vocabulary
        self._layouts = np.asarray(vocabulary.layouts)
        self._scopes = np.zeros(len(self._layouts), np.int8)
        body = self._layouts["first_agent"] >= 0
        body[[BuiltIn.AT_AGENT, BuiltIn.BETRAYED, BuiltIn.IS]] = False
        body[[each.predicate for each in vocabulary.attributes.values()]] = False
        body[list(vocabulary.conditions)] = False
        self.carries = [np.zeros_like(body)]
        """By sense and predicate, the attributes that it shows."""
        self.names = {"body": 0}
        self.covers = [body]
        self.exact: set[int] = set()
        """The things whose stocks are seen to the last one."""
        self._memories: dict[int, int] = {}
        self._rows: list[tuple[Any, ...]] = [(0, 0, 0, NONE, False, False, False)]
        self._filters: list[tuple[int, ...]] = []
        self._programs: list[RowProgram] = []
        self._affects: list[Any] = []
        self._patterns: list[Any] = [np.zeros(0, Pattern)]
        stage.read_each("sense", self._read_sense)
        stage.read_each("filter", self._read_filter)
        if any(row[0] for row in self._rows):
            self._depend_on((term for gate in truth.gate_conditions for term in gate.reads), None)
            self._programs += [gate.program for gate in truth.gate_conditions if gate.program]
            self._depend_on(truth.terrain.terms("blocked"), CELL)
        if any(row[1] for row in self._rows):
            self._depend_on(truth.terrain.terms("opaque"), CELL)

    def _read_sense(self, form: Form) -> None:
        (name,), options = form.parts(1, "of", "range", "sight", "cone", "if", "agents", "memory")
        if name.name() in self.names:
            raise name.mistake(f"the sense '{name}' is declared twice, or is built in")
        if len(self.names) > limits.SENSES:
            raise name.mistake(f"a world may have {limits.SENSES} senses at most")
        covers, at = np.zeros(len(self._layouts), bool), len(self._rows)
        self.names[name.name()] = at
        self.covers.append(covers)
        self._rows.append(self._rows[0])
        self.carries.append(carries := np.zeros_like(covers))
        for node in form.required(options, "of").form():
            is_attribute = node.word() in self._vocabulary.attributes
            (carries if is_attribute else covers)[self._predicate(node)] = True
        if paths := self._truth.terrain.paths:
            carries[paths.predicate] = True
        covers[BuiltIn.AT_AGENT], covers[BuiltIn.IS] = covers[BuiltIn.AT_THING], True
        if "memory" in options:
            word = self._vocabulary.add_word(name.name())
            self._memories[word] = options["memory"].integer(1, limits.TICKS // 4)
        of_agents = [node for node in options["of"].form() if self._is_about_agents(node)]
        sees_agents = flag(options, "agents") if "agents" in options else bool(of_agents)
        if not sees_agents:
            for node in of_agents:
                cause = f"'{node}' is about agents, so this sense carries it only with :agents true"
                self._stage.mistakes.warn(node.mistake(cause))
            hears_distress = covers[BuiltIn.DISTRESSED]
            covers &= self._layouts["first_agent"] < 0
            carries &= self._layouts["first_agent"] < 0
            covers[BuiltIn.DISTRESSED] = sees_agents = hears_distress
        condition = NONE
        if nodes := items_of(options.get("if")):
            read = self._truth.condition(nodes, {"self": "agent", "?place": "place"})
            self._depend_on(read.terms, "?place")
            self._programs.append(read)
            condition = read.index
        homeless = (self._layouts["first_agent"] < 0) & (self._layouts["first_place"] < 0)
        hops = number(options, "range", 0, 0, limits.PLACES)
        sight, cone = self._read_sight(options)
        sees_nowhere = ((covers | carries) & homeless).any()
        self._rows[at] = hops, sight, cone, condition, "cone" in options, sees_agents, sees_nowhere

    def _read_sight(self, options: Mapping[str, Node]) -> tuple[int, int]:
        if "sight" not in options:
            if "cone" in options:
                raise options["cone"].mistake("a sense with a :cone needs :sight")
            return 0, 0
        if "range" in options:
            raise options["range"].mistake("a sense has a :range in hops, or :sight, but not both")
        if not self._vocabulary.grid[0]:
            raise options["sight"].mistake("sight needs a grid; on other maps, use :range")
        degrees = options["cone"].number(1, 360) if "cone" in options else 360
        return options["sight"].integer(0, limits.PLACES), cone_of(float(degrees))

    def _predicate(self, node: Node) -> int:
        attributes = {name: each.predicate for name, each in self._vocabulary.attributes.items()}
        known = self._vocabulary.predicate_ids | attributes
        if node.word() not in known:
            raise self._vocabulary.unknown(node, "predicate or attribute", known)
        return known[node.word()]

    def _is_about_agents(self, node: Node) -> bool:
        """`at` also shows things, and distress is heard without seeing whose it is."""
        has_agent = self._layouts[self._predicate(node)]["first_agent"] >= 0
        return bool(has_agent) and not node.is_word("at", "distressed")

    def _depend_on(self, terms: Iterable[Term], looked_at: str | None) -> None:
        """Note who must look around again when a fact that a view depends on changes."""
        for term in terms:
            layout = self._layouts[term.predicate]
            place, agent = layout["first_place"], layout["first_agent"]
            if agent >= 0 and term.arguments[agent] == SELF:
                self._scopes[term.predicate] |= Audience.ITS_AGENT
            elif place >= 0 and term.arguments[place] == looked_at:
                self._scopes[term.predicate] |= Audience.THERE
            else:
                self._scopes[term.predicate] |= Audience.EVERYONE

    def _read_filter(self, form: Form) -> None:
        _, options = form.parts(1, "for", "on", "if", "becomes")
        affects = np.full(len(self._profiles.profiles), "for" not in options)
        affects[self._profiles.picked_by(options["for"]) if "for" in options else []] = True
        scope, condition = {"self": "agent"}, NONE
        trigger, agents = form.required(options, "on"), agents_in(form, self._vocabulary, {})
        scope |= {str(w): "agent" for f in forms_within([trigger]) for w in f if str(w) in agents}
        terms = [self._vocabulary.term(trigger, scope)]
        if nodes := items_of(options.get("if")):
            read = self._truth.condition(nodes, scope)
            self._depend_on(read.terms, None)
            self._programs.append(read)
            scope, condition = dict(read.sorts), read.index
        variables = list(scope)
        for node in items_of(form.required(options, "becomes")):
            terms.append(self._vocabulary.bound_term(node, scope))
        start = sum(map(len, self._patterns))
        self._patterns.append(patterns(map(Term.with_self_named, terms), variables))
        self._filters.append((start, start + len(terms), condition, len(variables)))
        self._affects.append(affects)

    def tables(self, installed: Sequence[Sequence[int]]) -> SenseTables:
        rows, filters = np.array(self._rows, Sense), np.array(self._filters, Filter)
        affects = np.array(self._affects, bool).reshape(len(filters), len(installed))
        senses = SenseTables(
            rows=rows,
            farthest=int(rows["range"].max()),
            has_sight=bool(rows["sight"].any()),
            sees_agents=bool(rows["sees_agents"].any()),
            scopes=self._scopes,
            change_by_themselves=any(each.changes_by_itself for each in self._programs),
            thresholds=self.thresholds,
            fickle=affects[filters["condition"] != NONE].any(axis=0),
            filters=filters,
            patterns=np.concatenate(self._patterns),
            affects=affects,
        )
        senses.installed.fill_from([[sense for sense in own if sense] for own in installed])
        return senses

    def memories(self) -> Any:
        """By word, the `:memory` of the sense of that name, or 0."""
        memories = np.zeros(max(self._memories, default=-1) + 1, np.int32)
        memories[list(self._memories)] = list(self._memories.values())
        return memories

    def watched(self) -> list[int]:
        return np.flatnonzero(np.any(self.covers, axis=0) | (self._scopes != 0)).tolist()

    @property
    def thresholds(self) -> list[int]:
        return sorted({*self._thresholds(), *(thing << 16 for thing in self.exact)})

    def _thresholds(self) -> Iterator[int]:
        """From each `(at thing place count)` that the model holds anywhere outside its laws."""
        things = self._vocabulary.sorts["thing"]
        sensed = set(values_of(self._stage.each("sense"), ":of"))
        for form in forms_within(f for f in self._stage.forms if not f.is_form("law")):
            if form.is_form("at") and len(form.items) == 4 and form not in sensed:
                thing, count = str(form.items[1]), form.items[3]
                least = int(count.value) % 2**16 if isinstance(count, Number) else 0
                for atom in [things[thing]] if thing in things else things.values():
                    yield atom << 16 | least
