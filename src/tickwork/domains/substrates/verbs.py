"""Verbs whose arguments reach a domain as columns of its own indices."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from tickwork.core import limits
from tickwork.core.substrate import Batch, Effect, Stage
from tickwork.core.syntax import Form, Node
from tickwork.core.terms import NUMBER, SELF
from tickwork.core.vocabulary import Scope
from tickwork.domains.access import Refused
from tickwork.domains.batches import NOBODY

Act = Callable[..., object]
Refuse = Callable[..., dict[int, Refused]]

_NUMBERS = {"amount": limits.AMOUNT, "rate": limits.RATE, "period": limits.TICKS}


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

    def welcome(self) -> None: ...
    def touch(self) -> None: ...
    def sort_at(self, node: Node, sort: str, scope: Scope) -> str: ...
    def indices(self, sort: str, written: str, atoms: Any) -> Any: ...
    def name(self, sort: str, index: int) -> str: ...
    def tell(self, event: str, agent: int, term: str | None, **more: Any) -> None: ...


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

    def __call__(self, form: Form, scope: Scope) -> Effect:
        form.options()
        nodes = form.arguments(len(self.sorts) - len(self.defaults), len(self.sorts))
        known = len(scope)
        arguments = [
            _Argument(self.host, *pair, scope) for pair in zip(nodes, self.sorts, strict=False)
        ]
        for variable in list(scope)[known:]:
            raise form.mistake(f"{variable} has no value here")
        return _Use(self, form, arguments)


class _Argument:
    def __init__(self, host: Host, node: Node, sort: str, scope: Scope) -> None:
        self.sort, self._host, self._vocabulary = sort, host, host.stage.vocabulary
        if sort == "term":
            term = self._vocabulary.term(node, scope)
            own = tuple("self" if each == SELF else each for each in term.arguments)
            self._term = term._replace(arguments=own)
        elif sort not in _NUMBERS:
            self._written = host.sort_at(node, sort, scope)
            self._value = self._vocabulary.argument(node, self._written, scope)
        elif node.is_variable():
            self._value = self._vocabulary.argument(node, "count", scope)
        else:
            self._value = NUMBER + node.integer(0, _NUMBERS[sort])

    def column(self, batch: Batch) -> Any:
        if self.sort == "term":
            return np.full(batch.rows, self._vocabulary.pack(self._term, batch.columns))
        if self.sort in _NUMBERS:
            return self._atoms(batch) - NUMBER
        return self._host.indices(self.sort, self._written, self._atoms(batch))

    def misfit(self, batch: Batch, row: int) -> str:
        return f"there is no {self.sort} {self._vocabulary.name(int(self._atoms(batch)[row]))}"

    def _atoms(self, batch: Batch) -> Any:
        return np.asarray(batch.column(self._value), np.int64)


class _Use(Effect):
    def __init__(self, verb: Verb, form: Form, arguments: list[_Argument]) -> None:
        self._verb, self._form, self._arguments = verb, form, arguments

    def refusals(self, batch: Batch) -> dict[int, str]:
        return self._judge(batch)[1]

    def apply(self, batch: Batch) -> None:
        """Rows are judged again, since an earlier effect of the same action may have run since."""
        columns, refusals = self._judge(batch)
        for reason in refusals.values():
            self._verb.host.tell("refused", NOBODY, str(self._form), reason=reason)
        if len(refusals) < batch.rows:
            self._verb.host.touch()
            self._verb.act(*(np.delete(each, list(refusals)) for each in columns))

    def _judge(self, batch: Batch) -> tuple[list[Any], dict[int, str]]:
        verb, refusals = self._verb, dict[int, str]()
        verb.host.welcome()
        columns = [argument.column(batch) for argument in self._arguments]
        for argument, column in zip(self._arguments, columns, strict=True):
            for row in np.flatnonzero(column == NOBODY).tolist():
                refusals.setdefault(row, argument.misfit(batch, row))
        left_out = verb.defaults[len(verb.defaults) - len(verb.sorts) + len(columns) :]
        columns += [np.full(batch.rows, default) for default in left_out]
        rest = np.delete(np.arange(batch.rows), list(refusals))
        if verb.refuse and len(rest):
            for row, refusal in verb.refuse(*(each[rest] for each in columns)).items():
                refusals[int(rest[row])] = refusal.naming(verb.host.name)
        return columns, refusals
