"""The facts and stocks that a world starts with, and the law by which a stock regrows."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tickwork.core import limits
from tickwork.core.forms import flag, number
from tickwork.core.kernel import kernel
from tickwork.core.migration.firsts import MODEL_SHIFT
from tickwork.core.notation.symbols import Term
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import (
    DENIED,
    FIRST_AGENT,
    NUMBER,
    PLACE,
    BuiltIn,
    count_in,
    is_counted,
    subject_of,
)
from tickwork.core.rows import Array
from tickwork.core.substrate import Stage
from tickwork.flow.columns import distinct
from tickwork.language.standalone import FirstAmount
from tickwork.truth.load.columns import amounts, atoms, draws, term_with_columns
from tickwork.truth.load.warnings import warn_of_endless_counts
from tickwork.truth.rules.effects import GOVERNED
from tickwork.truth.rules.laws import Timer
from tickwork.truth.state import ENDLESS, Truth
from tickwork.truth.storage.fact_store import count_at, dense_count, set_dense, spot_of
from tickwork.truth.storage.facts import change, count_of, write_fact, write_facts

_NONE = np.zeros(0, np.int64)
_NEEDS = {"start": "amount", "regrows": "amount", "every": "regrows", "from": "regrows"}


@kernel(inline=True)
def _regrown(count: int, gain: int, full: int) -> int:
    return max(count, min(count + gain, full))


@kernel
def regrow(
    truth: Truth, key: int, places: Array[np.int32], full: Array[np.int32], gain: int
) -> None:
    store, spot = truth.facts, spot_of(truth.facts, key)
    if spot.mask and not spot.echoes:
        for at in range(len(places)):
            count = dense_count(store, places[at], spot)
            set_dense(store, places[at], spot, count, _regrown(count, gain, full[at]))
        return
    for at in range(len(places)):
        count = count_at(store, places[at], spot)
        change(truth, places[at], spot, count, _regrown(count, gain, full[at]))


@kernel
def top_up(truth: Truth, literals: Array[np.int64]) -> None:
    """A `fact` with a count means "at least", whatever a stock or a kind's `:holds` has said."""
    for at in range(len(literals)):
        literal = int(literals[at])
        has_count = is_counted(literal) and not literal & DENIED
        if has_count and count_of(truth, subject_of(literal)) < count_in(literal):
            write_fact(truth, literal)


class Regrowth(NamedTuple):
    """Each place gains so many of a thing on a timer, until it is full."""

    timer: Timer
    key: int
    gain: int
    places: Any
    full: Any


class Stock:
    def __init__(
        self, stage: Stage, form: Form, earlier: Counter[int], facts: Sequence[Any]
    ) -> None:
        """`earlier` counts the stocks of each thing, so that each draws places of its own.

        `facts` has the columns of literals that the world starts with.
        """
        (thing,), options = form.parts(
            1, "at", "except", "amount", "start", "regrows", "every", "from"
        )
        for option, needed in _NEEDS.items():
            if option in options and needed not in options:
                raise options[option].mistake(f"a stock with :{option} needs :{needed}")
        self._stage, self._thing = stage, stage.vocabulary.atom(thing, "thing")
        self._use = f"stock {thing} {earlier[self._thing]}"
        earlier[self._thing] += 1
        self.places = self._read_places(form.required(options, "at"))
        for name in options["except"].form() if "except" in options else ():
            self.places = self.places[
                ~np.isin(self._literals_of(name), np.concatenate([_NONE, *facts]))
            ]
        self.full = self._read_amounts(options, "amount", np.full(len(self.places), ENDLESS))
        self.start = self._read_amounts(options, "start", self.full)
        self.gain = number(options, "regrows", 0, 0, limits.COUNT)
        self.timer = Timer.of(options)
        if "amount" not in options:
            warn_of_endless_counts(stage, thing.word())

    def _read_places(self, node: Node) -> Any:
        vocabulary = self._stage.vocabulary
        everywhere = np.arange(vocabulary.place_count)
        if node.is_word("everywhere") and "everywhere" not in vocabulary.sorts["place"]:
            return everywhere
        if node.is_word("random"):
            return self._draw(self._by_first_model()[0], 1)
        if node.is_form("share"):
            share = node.form().parts(1)[0][0].number(0, 1)
            if share and not round(share * len(everywhere)):
                cause = f"of {len(everywhere):,} places this share rounds to none"
                self._stage.mistakes.warn(node.mistake(f"{cause}, so the stock is nowhere"))
            drawn = [self._draw(own, round(share * len(own))) for own in self._by_first_model()]
            return np.sort(np.concatenate(drawn))
        places = atoms(self._stage, node, "place") - PLACE
        if len(places) > 1 and len(distinct(places)) < len(places):
            raise node.mistake("a stock may name each place only once")
        return places

    def _literals_of(self, name: Node) -> Any:
        """The fact of a predicate for each of its places."""
        vocabulary = self._stage.vocabulary
        predicate = vocabulary.predicate(name)
        if tuple(vocabulary.predicates[predicate].sorts) != ("place",):
            raise name.mistake(
                f"a stock keeps off facts of one place, such as (wall ?p), and '{name}' has none"
            )
        return vocabulary.pack(Term(predicate, ("?place",)), {"?place": PLACE + self.places})

    def _by_first_model(self) -> list[Any]:
        """The places that each patch brought are drawn from apart, and leave the rest as it was."""
        if not self._stage.firsts.patches or not len(self._keys):
            return [np.arange(len(self._keys))]
        models = self._keys >> MODEL_SHIFT
        return [np.flatnonzero(models == each) for each in distinct(models)]

    @functools.cached_property
    def _keys(self) -> Any:
        return self._stage.firsts.place_keys(self._stage.vocabulary)

    def _draw(self, places: Any, size: int) -> Any:
        """Those with the lowest lots, in order of place."""
        lots = draws(self._stage, self._use, self._keys[places])
        return np.sort(places[np.argpartition(lots, size)[:size]]) if size < len(places) else places

    def _read_amounts(self, options: Mapping[str, Node], name: str, default: Any) -> Any:
        if name not in options:
            return default
        amount, _ = amounts(
            self._stage, options[name], f"{self._use} {name}", len(self.places), "place"
        )
        by_name = self._stage.firsts.patches and not isinstance(amount, FirstAmount)
        return amount(self._keys[self.places] if by_name else self.places)

    def literals(self, places: Any) -> Any:
        term = Term(BuiltIn.AT_THING, (self._thing, "?place", NUMBER))
        return self._stage.vocabulary.pack(term, {"?place": places})

    def lay(self, truth: Truth) -> None:
        write_facts(truth, self.literals(self.places), self.start)


def regrowths(stocks: Iterable[Stock]) -> list[Regrowth]:
    """Stocks that regrow alike do so in one pass, however many forms they were written in."""
    alike = defaultdict(list)
    for stock in stocks:
        if stock.gain:
            alike[stock.timer, int(stock.literals(0)), stock.gain].append(stock)
    return [
        Regrowth(
            *rule,
            np.concatenate([stock.places for stock in each], dtype=np.int32),
            np.concatenate([stock.full for stock in each], dtype=np.int32),
        )
        for rule, each in alike.items()
    ]


def read_facts(stage: Stage, form: Form, agents: int) -> tuple[Any, bool]:
    """The literals of a `fact` form, which are many if it has columns, and if all know them."""
    (node,), options = form.parts(1, "known")
    term, columns = term_with_columns(stage, node.form(), stage.vocabulary.term)
    if term.predicate in stage.governed:
        raise node.mistake(GOVERNED)
    if term.predicate in (BuiltIn.AT_AGENT, BuiltIn.IS):
        raise node.mistake("an agent's place and kind are given by its :at and :kind")
    sorts = stage.vocabulary.predicates[term.predicate].sorts
    for argument, sort in zip(term.arguments, sorts, strict=True):
        if sort == "agent" and np.any(columns.get(argument, argument) >= FIRST_AGENT + agents):
            raise node.mistake(f"this names an agent beyond the {agents:,} of the start")
    literals = np.array(stage.vocabulary.pack(term, columns), np.int64, ndmin=1)
    return literals, flag(options, "known")
