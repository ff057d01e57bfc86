"""Conditions that another substrate's kernel tests, one set of bindings at a time."""

from collections.abc import Sequence

import numpy as np

from tickwork.core import limits
from tickwork.core.jit.intrinsics import copy_cells
from tickwork.core.kernel import kernel
from tickwork.core.notation.symbols import Scope, Term, patterns
from tickwork.core.notation.syntax import Node
from tickwork.core.notation.terms import NO_FACT, SELF, ground
from tickwork.core.rows import Array
from tickwork.core.state import Derived, Tables, grow
from tickwork.core.substrate import Batch
from tickwork.truth.query.bindings import Bindings
from tickwork.truth.query.clauses import Clause, Is, Stands, Stored, solve
from tickwork.truth.query.conditions import Reader
from tickwork.truth.query.context import Context
from tickwork.truth.query.query_plan import QueryPlan
from tickwork.truth.query.subqueries import Not, Or
from tickwork.truth.state import Truth
from tickwork.truth.storage.facts import is_true

HOLDS, FAILS, NEEDS_JOINS = -1, -2, -3
"""Where a path through the forks ends."""


class Condition:
    """One made of literals that the scope fills in, `and`, `or` and `not` becomes forks."""

    def __init__(self, context: Context, nodes: Sequence[Node], scope: Scope) -> None:
        reader = Reader(context, scope, nodes)
        clauses = reader.clauses(nodes)
        self.plan, self.given = QueryPlan(context, reader.scope, scope), list(scope)
        solve(self.plan, clauses)
        self.variables = self.plan.variables
        """In order of slot: those of the scope, then those that it binds."""
        self.sorts = {name: reader.scope[name] for name in self.variables}
        self.terms = [_with_self(term) for term in reader.terms]
        """The literals that it reads."""
        if len(self.variables) > limits.VARIABLES:
            raise nodes[0].mistake(f"this may have {limits.VARIABLES} variables at most")
        self._reader, self._truth = reader, context.truth
        self.is_plain = all(map(self._is_plain, clauses))
        self.index = context.truth.checks.count
        first = self._all(clauses, HOLDS, FAILS) if self.is_plain else NEEDS_JOINS
        context.truth.checks.extend([first])

    def _is_plain(self, clause: Clause) -> bool:
        if isinstance(clause, Not):
            return all(map(self._is_plain, clause.clauses))
        if isinstance(clause, Or):
            return all(self._is_plain(each) for branch in clause.branches for each in branch)
        return isinstance(clause, Stored | Stands | Is) and set(clause.mentions()) <= {*self.given}

    def _all(self, clauses: Sequence[Clause], if_true: int, if_false: int) -> int:
        """Add the forks of a conjunction, last first, and return the one to start at."""
        for clause in reversed(clauses):
            if_true = self._one(clause, if_true, if_false)
        return if_true

    def _one(self, clause: Clause, if_true: int, if_false: int) -> int:
        if isinstance(clause, Not):
            return self._all(clause.clauses, if_false, if_true)
        if isinstance(clause, Or):
            for branch in reversed(clause.branches):
                if_false = self._all(branch, if_true, if_false)
            return if_false
        self._truth.patterns.extend(patterns([self._reader.term(clause.node)], self.given))
        self._truth.forks.extend([(if_true, if_false)])
        return self._truth.forks.count - 1


def _with_self(term: Term) -> Term:
    return term._replace(
        arguments=tuple(SELF if each == "self" else each for each in term.arguments)
    )


class Scratch(Tables):
    """What one thread needs to test conditions."""

    bindings: Derived[Array[np.int32]]
    holds: Derived[int]

    def __init__(self, conditions: Sequence[Condition]) -> None:
        super().__init__(bindings=np.zeros(limits.VARIABLES, np.int32))
        self._conditions, self._table = conditions, Bindings()

    def grow(self, index: int, _: int) -> None:
        """Grow the bindings into a solution, by the same joins that laws use."""
        condition, table = self._conditions[index], self._table
        atoms = np.array(self.bindings, np.int64)
        given = {name: atoms[slot : slot + 1] for slot, name in enumerate(condition.given)}
        condition.plan.load(table, Batch(1, given), condition.given)
        condition.plan.run(table)
        self.holds = table.rows > 0
        for slot, name in enumerate(condition.variables if table.rows else ()):
            self.bindings[slot] = condition.plan.atoms(table, name)[0]


@kernel
def satisfies(truth: Truth, scratch: Scratch, index: int, bindings: Array[np.int32]) -> bool:
    """Whether a condition holds of the atoms of its scope. It binds the first solution."""
    at = truth.checks.cells[index]
    if at == NEEDS_JOINS:
        slots = min(len(bindings), limits.VARIABLES)
        copy_cells(scratch.bindings, 0, bindings, 0, slots)
        grow(scratch, index, 0)
        copy_cells(bindings, 0, scratch.bindings, 0, slots)
        return scratch.holds != 0
    while at >= 0:
        literal = ground(truth.facts.layouts, truth.patterns.cells[at], bindings)
        fork = truth.forks.cells[at]
        at = fork.if_true if literal != NO_FACT and is_true(truth, literal) else fork.if_false
    return at == HOLDS
