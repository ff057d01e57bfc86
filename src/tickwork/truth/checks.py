"""Conditions that another substrate's kernel tests, one set of bindings at a time."""

from collections.abc import Sequence

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.machine_ops import copy_cells
from tickwork.core.rows import Array
from tickwork.core.state import Derived, Tables, grow
from tickwork.core.substrate import Batch
from tickwork.core.syntax import Node
from tickwork.core.terms import NO_FACT, SELF, ground
from tickwork.core.vocabulary import Scope, Term, patterns
from tickwork.truth.clauses import Clause, Is, Not, Stands, Stored, solve
from tickwork.truth.conditions import Reader
from tickwork.truth.context import Context
from tickwork.truth.facts import is_true, row_of
from tickwork.truth.plan import Plan
from tickwork.truth.state import Truth
from tickwork.truth.table import Table

MOST_VARIABLES = 64


class Condition:
    def __init__(self, context: Context, nodes: Sequence[Node], scope: Scope) -> None:
        reader = Reader(context, scope, nodes)
        clauses = reader.clauses(nodes)
        self.plan, self.given = Plan(context, reader.scope, scope), list(scope)
        solve(self.plan, clauses)
        self.variables = self.plan.variables
        """In order of slot: those of the scope, then those that it binds."""
        self.sorts = {name: reader.scope[name] for name in self.variables}
        self.terms = [_with_self(term) for term in reader.terms]
        """The literals that it reads."""
        if len(self.variables) > MOST_VARIABLES:
            raise nodes[0].mistake(f"this may have {MOST_VARIABLES} variables at most")
        literals = [_literal(reader, clause) for clause in clauses]
        lookups = [term for term in literals if term and set(term.variables) <= set(scope)]
        self.is_plain, truth = len(lookups) == len(clauses), context.truth
        self.index, start = truth.checks.count, truth.patterns.count
        truth.patterns.extend(patterns(lookups, self.given))
        truth.checks.extend([(start, truth.patterns.count, self.is_plain)])
        context.needs(row_of)


def _with_self(term: Term) -> Term:
    return term._replace(
        arguments=tuple(SELF if each == "self" else each for each in term.arguments)
    )


def _literal(reader: Reader, clause: Clause) -> Term | None:
    inner = clause.clauses if isinstance(clause, Not) else [clause]
    if len(inner) != 1 or not isinstance(inner[0], Stored | Stands | Is):
        return None
    return reader.term(inner[0].node)._replace(negated=isinstance(clause, Not))


class Scratch(Tables):
    """What one thread needs to test conditions."""

    bindings: Derived[Array[np.int32]]
    holds: Derived[int]

    def __init__(self, conditions: Sequence[Condition]) -> None:
        super().__init__(bindings=np.zeros(MOST_VARIABLES, np.int32))
        self._conditions, self._table = conditions, Table()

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
    check = truth.checks.cells[index]
    if not check.plain:
        slots = min(len(bindings), MOST_VARIABLES)
        copy_cells(scratch.bindings, 0, bindings, 0, slots)
        grow(scratch, index, 0)
        copy_cells(bindings, 0, scratch.bindings, 0, slots)
        return scratch.holds != 0
    for at in range(check.start, check.end):
        literal = ground(truth.facts.layouts, truth.patterns.cells[at], bindings)
        if literal == NO_FACT or not is_true(truth, literal):
            return False
    return True
