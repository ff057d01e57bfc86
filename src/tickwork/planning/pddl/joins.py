"""The bindings of a schema whose preconditions have all been reached, found as facts arrive.

Each precondition is a relation over its variables. New rows of one relation are joined with the
rows that the others already have, so each binding is found once, and nothing is enumerated that a
precondition could have narrowed.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

from tickwork.core import limits
from tickwork.core.errors import LimitExceeded
from tickwork.planning.pddl.problem import Atom, LiftedAction

Binding: TypeAlias = tuple[str, ...]
Facts: TypeAlias = Mapping[str, list[Atom]]


def picker(among: Sequence[str], names: Sequence[str]) -> Callable[[Any], Binding]:
    """From a row whose columns are `among`, the tuple of those with these names."""
    columns = [among.index(name) for name in names]
    if len(columns) > 1:
        return itemgetter(*columns)
    return itemgetter(slice(columns[0], columns[0] + 1) if columns else slice(0))


def instances(atom: Atom, variables: Sequence[str], rows: Iterable[Binding]) -> Iterator[Atom]:
    """The atom under each binding of the variables."""
    fixed = tuple(term for term in atom if term not in variables)
    return map(picker([*fixed, *variables], atom), map(fixed.__add__, rows))


def variables_in(atom: Atom) -> list[str]:
    return [term for term in dict.fromkeys(atom) if term.startswith("?")]


def too_many(schema: LiftedAction) -> LimitExceeded:
    return LimitExceeded(
        f"grounding '{schema.name}' goes past the limit of {limits.PDDL_ACTIONS:,} actions"
    )


class _Relation:
    """The rows of one precondition's variables that some fact supports."""

    def __init__(self, atom: Atom, facts: list[Atom], domains: Mapping[str, Collection[str]]):
        self.atom, self.variables = atom, variables_in(atom)
        self.rows: list[Binding] = []
        self._facts, self._read = facts, 0
        self._domains = [domains.get(term, (term,)) for term in atom]
        self._row_of = picker(atom, self.variables)
        self._indexes: dict[Binding, tuple[dict[Binding, list[Binding]], int]] = {}

    def absorb(self) -> list[Binding]:
        """Take in the facts that are new, and return their rows."""
        if self._read == len(self._facts):
            return []
        fresh, self._read = self._facts[self._read :], len(self._facts)
        for at in range(1, len(self.atom)):
            domain, first = self._domains[at], self.atom.index(self.atom[at], 1)
            fresh = [fact for fact in fresh if fact[at] in domain and fact[at] == fact[first]]
        rows = list(map(self._row_of, fresh))
        self.rows += rows
        return rows

    def index(self, step: "_Step") -> Mapping[Binding, list[Binding]]:
        """What each binding of the step's shared variables can be extended with."""
        index, known = self._indexes.get(step.shared) or (defaultdict(list), 0)
        for row in self.rows[known:]:
            index[step.own_key(row)].append(step.extension(row))
        self._indexes[step.shared] = index, len(self.rows)
        return index


class _Step(NamedTuple):
    relation: _Relation
    shared: Binding
    key: Callable[[Binding], Binding]
    own_key: Callable[[Binding], Binding]
    extension: Callable[[Binding], Binding]
    bound: list[str]
    tests: list[tuple[Atom, bool]]
    """Those that can first be decided after this step."""


class Matcher:
    def __init__(
        self, schema: LiftedAction, facts: Facts, reached: Collection[Atom], fluent: set[str]
    ):
        """`facts`, by predicate, and `reached` hold the same atoms, and grow between calls."""
        self.schema, self._reached = schema, reached
        self._domains = dict(schema.parameters)
        self._awaited: list[Atom] = []
        self._tests = [(atom, False) for atom in schema.pre.false if atom[0] not in fluent]
        joined = []
        for atom in sorted(dict.fromkeys(schema.pre.true), key=lambda atom: atom[0] in fluent):
            if atom[0] == "=":
                self._tests.append((atom, True))
            elif not variables_in(atom):
                self._awaited.append(atom)
            elif atom[0] not in fluent and len(atom) == 2:
                domain = self._domains[atom[1]]
                self._domains[atom[1]] = {f[1]: None for f in facts[atom[0]] if f[1] in domain}
            else:
                joined.append(atom)
        covered = {term for atom in joined for term in atom}
        self._relations = [
            _Relation(("", name), [("", each) for each in domain], self._domains)
            for name, domain in self._domains.items()
            if name not in covered
        ] + [_Relation(atom, facts[atom[0]], self._domains) for atom in joined]
        self._relations = self._relations or [_Relation(("",), [("",)], {})]
        self._plans: dict[_Relation, list[_Step]] = {}

    def fresh_bindings(self) -> list[Binding]:
        """Those not returned before, in the order of the schema's parameters."""
        while self._awaited and self._awaited[-1] in self._reached:
            self._awaited.pop()
        found: list[Binding] = []
        for relation in () if self._awaited else self._relations:
            rows = relation.absorb()
            if rows and all(each.rows for each in self._relations):
                found += self._join(relation, rows)
        return found

    def _join(self, first: _Relation, rows: list[Binding]) -> Iterator[Binding]:
        if first not in self._plans:
            self._plans[first] = list(self._plan(first))
        for step in self._plans[first]:
            if step.relation is not first:
                matches = list(map(step.relation.index(step).get, map(step.key, rows)))
                if sum(map(len, filter(None, matches))) > limits.PDDL_ACTIONS:
                    raise too_many(self.schema)
                pairs = zip(rows, matches, strict=True)
                rows = [row + more for row, match in pairs if match for more in match]
            for atom, holds in step.tests:
                tested = zip(rows, instances(atom, step.bound, rows), strict=True)
                rows = [row for row, fact in tested if is_true(fact, self._reached) == holds]
        return map(picker(step.bound, list(self.schema.parameters)), rows)

    def _plan(self, relation: _Relation) -> Iterator[_Step]:
        """Join next whichever relation promises the fewest rows for each row so far."""
        bound: list[str] = []
        rest, tests = list(self._relations), self._tests
        while True:
            rest.remove(relation)
            shared = tuple(name for name in relation.variables if name in bound)
            added = [name for name in relation.variables if name not in bound]
            keys = picker(bound, shared), picker(relation.variables, shared)
            bound = bound + added
            ready = [test for test in tests if set(variables_in(test[0])) <= set(bound)]
            tests = [test for test in tests if test not in ready]
            yield _Step(relation, shared, *keys, picker(relation.variables, added), bound, ready)
            if not rest:
                return
            relation = min(rest, key=lambda each: self._fan_out(each, bound))

    def _fan_out(self, relation: _Relation, bound: Sequence[str]) -> tuple[bool, float]:
        shared = [name for name in relation.variables if name in bound]
        keys = set(map(picker(relation.variables, shared), relation.rows))
        return len(shared) < len(relation.variables), len(relation.rows) / len(keys)


def is_true(fact: Atom, facts: Collection[Atom]) -> bool:
    return fact[1] == fact[2] if fact[0] == "=" else fact in facts
