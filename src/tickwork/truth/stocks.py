"""The facts and stocks that a world starts with, and the law by which a stock regrows."""

from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.core.substrate import Stage
from tickwork.core.syntax import Form, Node, Word
from tickwork.core.terms import FIRST_AGENT, MOST_COUNT, NUMBER, PLACE, BuiltIn
from tickwork.core.vocabulary import Term
from tickwork.truth.data import amounts, atoms, data, draws, integers
from tickwork.truth.deeds import GOVERNED
from tickwork.truth.facts import change, write_facts
from tickwork.truth.laws import Timer
from tickwork.truth.state import ENDLESS, Truth
from tickwork.truth.store import count_at, spot_of


@kernel
def regrow(
    truth: Truth, key: int, places: Array[np.int32], full: Array[np.int32], gain: int
) -> None:
    spot = spot_of(truth.facts, key)
    for at in range(len(places)):
        count = count_at(truth.facts, places[at], spot)
        change(truth, places[at], spot, count, max(count, min(count + gain, full[at])))


class Stock:
    """Reading one draws nothing, so that a world can be checked without compiling."""

    def __init__(self, stage: Stage, form: Form, earlier: list["Stock"]) -> None:
        (thing,), options = form.parts(1, "at", "amount", "start", "regrows", "every", "from")
        self._stage, self.thing = stage, stage.vocabulary.atom(thing, "thing")
        self._use = f"stock {thing} {sum(stock.thing == self.thing for stock in earlier)}"
        self._named, self._size = self._read_places(form.required(options, "at"))
        for option, needed in (
            ("start", "amount"),
            ("regrows", "amount"),
            ("every", "regrows"),
            ("from", "regrows"),
        ):
            if option in options and needed not in options:
                raise options[option].mistake(f"a stock with :{option} needs :{needed}")
        self._full, self._start = (
            amounts(stage, options[name], f"{self._use} {name}", self._size)[0]
            if name in options
            else None
            for name in ("amount", "start")
        )
        self.gain = options["regrows"].integer(0, limits.COUNT) if "regrows" in options else 0
        self.timer = Timer.of(options)

    def _read_places(self, node: Node) -> tuple[Any, int]:
        count = self._stage.vocabulary.place_count
        if node.is_form("share"):
            return None, round(node.form().parts(1)[0][0].number(0, 1) * count)
        if (
            node.is_word("random", "everywhere")
            and self._stage.vocabulary.find(node.word(), "place") is None
        ):
            return None, min(count, 1) if node.is_word("random") else count
        named = atoms(self._stage, node, "place") - PLACE
        return named, len(named)

    def settle(self) -> None:
        """Choose the places."""
        places = self._named
        if places is None:
            lots = draws(self._stage, self._use, np.arange(self._stage.vocabulary.place_count))
            places = np.sort(np.argsort(lots)[: self._size])
        full = self._full(places) if self._full else np.full(len(places), ENDLESS)
        self.places, self.full = places.astype(np.int32), full.astype(np.int32)
        self.key = int(self._literals(np.zeros(1))[0])

    def _literals(self, places: Any) -> Any:
        term = Term(BuiltIn.AT_THING, (self.thing, "?place", NUMBER))
        return self._stage.vocabulary.pack(term, {"?place": places.astype(np.int64)})

    def lay(self, truth: Truth) -> None:
        counts = self._start(self.places) if self._start else self.full.astype(np.int64)
        write_facts(truth, self._literals(self.places), counts)

    def regrow(self, truth: Truth) -> None:
        regrow(truth, self.key, self.places, self.full, self.gain)


def read_facts(stage: Stage, form: Form, agents: int) -> tuple[Any, bool]:
    """The literals of a `fact` form, which are many if it has columns, and if all know them."""
    (node,), options = form.parts(1, "known")
    vocabulary, written = stage.vocabulary, node.form()
    columns = {f"?{at}": item for at, item in enumerate(written.items) if item.is_form("data")}
    items = [
        Word(item.source, item.offset, f"?{at}") if f"?{at}" in columns else item
        for at, item in enumerate(written.items)
    ]
    scope: dict[str, str] = {}
    term = vocabulary.term(Form(node.source, node.offset, tuple(items)), scope)
    if stray := [name for name in term.variables if name not in columns]:
        raise node.mistake(f"{stray[0]} has no value here")
    if term.predicate in stage.governed:
        raise node.mistake(GOVERNED)
    if term.predicate in (BuiltIn.AT_AGENT, BuiltIn.IS):
        raise node.mistake("an agent's place and kind are given by its :at and :kind")
    rows = len(data(stage, next(iter(columns.values())))) if columns else 1
    values = {
        name: integers(stage, item, 1, MOST_COUNT, rows)
        if scope[name] == "count"
        else atoms(stage, item, scope[name], rows)
        for name, item in columns.items()
    }
    for argument, sort in zip(
        term.arguments, vocabulary.predicates[term.predicate].sorts, strict=True
    ):
        agent = values[argument] if isinstance(argument, str) else argument
        if sort == "agent" and np.any(agent >= FIRST_AGENT + agents):
            raise node.mistake(
                f"this names an agent beyond the {agents:,} that the world starts with"
            )
    literals = np.atleast_1d(vocabulary.pack(term, values)).astype(np.int64)
    return literals, "known" in options and options["known"].flag()
