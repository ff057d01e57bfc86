"""Verbs whose arguments reach a domain as columns of its own indices."""

import collections
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from tickwork.core import limits
from tickwork.core.forms import require_bound
from tickwork.core.notation.symbols import Scope
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import MOST_COUNT, NUMBER
from tickwork.core.substrate import Batch, Effect, Stage
from tickwork.domains.access import Refusals, Refused
from tickwork.domains.batches import NOBODY
from tickwork.domains.substrates.names import Names

Act = Callable[..., object]
Refuse = Callable[..., Mapping[int, Refused]]

_NUMBERS = {"amount": limits.AMOUNT, "rate": limits.RATE, "period": limits.TICKS}
_FEW = 16
"""Up to so many failed rows are taken out one at a time, in case one caused another to fail."""


def each_row(act: Act) -> Act:
    """An `Act` from a function of one row."""
    return lambda *columns: list(itertools.starmap(act, rows_of(columns)))


def checking(check: Act) -> Refuse:
    """A `Refuse` from a function that raises `Refused` for one row."""

    def refuse(*columns: Any) -> dict[int, Refused]:
        refusals = {}
        for row, arguments in enumerate(rows_of(columns)):
            try:
                check(*arguments)
            except Refused as refusal:
                refusals[row] = refusal
        return refusals

    return refuse


def rows_of(columns: Sequence[Any]) -> list[tuple[int, ...]]:
    return list(zip(*(column.tolist() for column in columns), strict=True))


class Host(Protocol):
    """What a verb needs of its domain."""

    stage: Stage
    names: Names

    def welcome(self) -> None: ...
    def touch(self) -> None: ...
    def sort_at(self, node: Node, sort: str, scope: Scope) -> str: ...
    def indices(self, sort: str, written: str, atoms: Any) -> Any: ...
    def name(self, sort: str, index: int) -> str: ...


@dataclass(frozen=True)
class Verb:
    """Called with a form, it reads one use of itself.

    A sort is `agent`, `place`, a sort of word, `term`, or a number: `amount`, `rate` or `period`.
    """

    host: Host
    sorts: Sequence[str]
    act: Act
    refuse: Refuse | None
    defaults: Sequence[int]
    """For the last arguments, if they are left out."""
    is_late: bool

    def __call__(self, form: Form, scope: Scope) -> Effect:
        form.options()
        nodes = form.arguments(len(self.sorts) - len(self.defaults), len(self.sorts))
        known = set(scope)
        arguments = [
            _Argument(self.host, *pair, scope) for pair in zip(nodes, self.sorts, strict=False)
        ]
        require_bound(form, scope, known)
        if arguments and arguments[0].sort == "agent":
            arguments[0].must_live = True
        return _Use(self, form, arguments)

    def completed(self, columns: list[Any], rows: int) -> list[Any]:
        left_out = self.defaults[len(self.defaults) - len(self.sorts) + len(columns) :]
        return columns + [np.full(rows, default) for default in left_out]


class _Argument:
    def __init__(self, host: Host, node: Node, sort: str, scope: Scope) -> None:
        self.sort, self._host, self._vocabulary = sort, host, host.stage.vocabulary
        self.must_live = False
        """The dead cannot act, though they can be paid, written to and filed about."""
        if sort == "term":
            self._term = self._vocabulary.term(node, scope).with_self_named()
        elif sort not in _NUMBERS:
            self._written = host.sort_at(node, sort, scope)
            self._value = self._vocabulary.argument(node, self._written, scope)
        elif node.is_variable():
            self._value = self._vocabulary.argument(node, "count", scope)
        elif isinstance(node, Form):
            raise node.mistake(f"this takes a number or a ?variable; put (= ?n {node}) in :if")
        else:
            self._value = NUMBER + node.integer(0, _NUMBERS[sort])

    def column(self, batch: Batch) -> Any:
        if self.sort == "term":
            return np.full(batch.rows, self._vocabulary.pack(self._term, self._bindings(batch)))
        if self.sort in _NUMBERS:
            numbers = self._atoms(batch) - NUMBER
            return np.where((numbers >= 0) & (numbers <= _NUMBERS[self.sort]), numbers, NOBODY)
        found = self._host.indices(self.sort, self._written, self._atoms(batch))
        return (
            np.where(self._host.names.are_dead(found), NOBODY, found) if self.must_live else found
        )

    def misfit(self, batch: Batch, row: int) -> str:
        if self.sort in _NUMBERS:
            return f"{self._value} must be from 0 to {_NUMBERS[self.sort]:,}"
        return f"there is no {self.sort} {self._vocabulary.name(int(self._atoms(batch)[row]))}"

    def _bindings(self, batch: Batch) -> Mapping[str, Any]:
        """A literal has few bits for its count. "At least" stays true of a larger one."""
        predicate, arguments, _ = self._term
        if self._vocabulary.predicates[predicate].sorts[-1:] != ("count",):
            return batch.columns
        count = np.clip(batch.column(arguments[-1]), NUMBER, NUMBER + MOST_COUNT)
        return {**batch.columns, str(arguments[-1]): count}

    def _atoms(self, batch: Batch) -> Any:
        return np.asarray(batch.column(self._value), np.int64)


class _Use(Effect):
    """An action's uses of one verb. Each row makes all of them in turn, or none."""

    def __init__(self, verb: Verb, form: Form, arguments: list[_Argument]) -> None:
        self._verb, self._form, self._uses = verb, form, [arguments]
        self.is_late = verb.is_late

    def absorb(self, later: Effect) -> bool:
        if not (isinstance(later, _Use) and later._verb is self._verb and self._verb.refuse):
            return False
        self._uses += later._uses
        return True

    def refusals(self, batch: Batch) -> Mapping[int, str]:
        return self._judge(batch)[1]

    def apply(self, batch: Batch) -> None:
        """Rows are judged again, since a verb of the user's own may have spoilt them since."""
        host, (columns, refusals) = self._verb.host, self._judge(batch)
        for reason in refusals.values() if host.stage.events is not None else ():
            host.stage.tell("refused", NOBODY, str(self._form), reason=reason)
        if len(refusals) < batch.rows:
            host.touch()
            self._verb.act(*_in_turn(_without(list(refusals), columns)))

    def _judge(self, batch: Batch) -> tuple[list[Any], Mapping[int, str]]:
        """For each argument a table of rows by uses, and the rows that are refused."""
        verb = self._verb
        verb.host.welcome()
        written = {each: each.column(batch) for use in self._uses for each in use}
        misfits = np.flatnonzero(np.any([c == NOBODY for c in written.values()], axis=0)).tolist()
        uses = (verb.completed([written[each] for each in use], batch.rows) for use in self._uses)
        columns = [np.column_stack(each) for each in zip(*uses, strict=True)]
        rest, *fitting = _without(misfits, [np.arange(batch.rows), *columns])
        refused = self._refuse(rest, fitting)

        def reason(row: int) -> str:
            for argument, column in written.items():
                if column[row] == NOBODY:
                    return argument.misfit(batch, row)
            return refused[row].naming(verb.host.name)

        return columns, Refusals([*misfits, *refused], reason)

    def _refuse(self, rows: Any, columns: list[Any]) -> Mapping[int, Refused]:
        """A row that fails halfway gives back what it took, so the rest are judged again."""
        refuse, uses, verdicts = self._verb.refuse, len(self._uses), list[Mapping[int, Refused]]()
        while refuse and len(rows) and (found := refuse(*_in_turn(columns))):
            turns = np.sort(list(found))
            failed, first = np.unique(turns // uses, return_index=True)
            if uses > 1 and len(failed) <= _FEW:
                failed, first = failed[:1], first[:1]
            verdicts.append(_by_row(found, rows[failed].tolist(), turns[first].tolist()))
            if uses == 1:
                return verdicts[0]
            rows, *columns = _without(failed.tolist(), [rows, *columns])
        return collections.ChainMap(*verdicts)  # type: ignore[arg-type]


def _by_row(found: Mapping[int, Refused], rows: list[int], turns: list[int]) -> Refusals[Refused]:
    turn_of = dict(zip(rows, turns, strict=True))
    return Refusals(rows, lambda row: found[turn_of[row]])


def _in_turn(tables: Sequence[Any]) -> list[Any]:
    return [each.reshape(-1) for each in tables]


def _without(rows: list[int], columns: list[Any]) -> list[Any]:
    return [np.delete(each, rows, axis=0) for each in columns] if rows else columns
