"""A table of agents as an `agents` form. What a column means depends on what the world declares."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from tickwork.core.errors import BadInput, Mistake
from tickwork.core.notation.labels import hyphenated
from tickwork.core.notation.reader import read_one, read_word
from tickwork.core.notation.syntax import Form, Number

_FEW = 4
"""So many equal values are a vector, such as a position, even if there are as many agents."""
_MANY = 64
"""More values than this, but not one for each agent, are likely a column of the wrong length."""


class Declarations:
    """The forms of a world by head and name, as far as they can be told without checking them."""

    def __init__(
        self,
        forms: Iterable[Form],
        write: Callable[..., str],
        data: Callable[[Any], str],
        rows: int,
    ) -> None:
        """`write` and `data` are the builder's, and `rows` counts the agents of its populations."""
        self.write, self.data = write, data
        whole = [each for each in forms if each.items[1:]]
        counts = (each.items[1] for each in whole if each.is_form("agents"))
        self._agents = rows + sum(each.is_form("agent") for each in whole)
        self._agents += sum(int(each.value) for each in counts if isinstance(each, Number))
        self._forms = {(str(each.items[0]), str(each.items[1])): each for each in whole}
        self.heads = {head for head, _ in self._forms}

    def find(self, head: str, name: str) -> Form | None:
        """As in a keyword, `_` may stand for `-`."""
        spellings = hyphenated(name), hyphenated(name).replace("_", "-")
        return next(filter(None, (self._forms.get((head, each)) for each in spellings)), None)

    def is_a_column(self, name: str, first: Any) -> bool:
        """Whether a component's first value is one for each agent, or one that they all share."""
        if not first.ndim or (len(first) <= _FEW and (first == first[:1]).all()):
            return False
        if first.ndim == 1 and len(first) != self._agents and len(first) > _MANY:
            raise BadInput(
                f"the component '{name}' has {len(first):,} values, for {self._agents:,} agents. "
                "If each agent is to have them all, pass is_column=False"
            )
        return len(first) == self._agents

    def facts_of(self, kind: str) -> list[str]:
        items = form.items if (form := self.find("kind", kind)) else ()
        lists = (items[at + 1] for at, each in enumerate(items[:-1]) if each.is_word(":facts"))
        return [str(fact) for facts in lists if isinstance(facts, Form) for fact in facts]


class PopulationRequest(NamedTuple):
    kind: str
    size: int
    options: Mapping[str, Any]
    """As they were given, with a copy of each column."""

    def forms(self, declared: Declarations) -> str:
        """All on one line, so that the lines after it keep their numbers."""
        options, symbols = dict(self.options), list[str]()
        for name, column in self.options.items():
            if not isinstance(column, np.ndarray) or name in ("at", "carries"):
                continue
            is_an_axis = name in ("x", "y") and "space" in declared.heads
            if (form := declared.find("attribute", name)) or is_an_axis:
                _add(options, "values", str(form.items[1]) if form else name, options.pop(name))
            elif form := declared.find("component", name):
                _add(options, "components", str(form.items[1]), options.pop(name))
            elif form := declared.find("predicate", name):
                facts = options.get("facts") or declared.facts_of(self.kind)
                listed = list(map(str, read_one(facts).form())) if isinstance(facts, str) else facts
                options["facts"] = [*listed, _fact(form, options.pop(name), declared.data, symbols)]
        if "x" in options and "y" in options and "at" not in options:
            options["at"] = ["cell", options.pop("x"), options.pop("y")]
        declaration = f"(symbols {' '.join(symbols)}) " * bool(symbols)
        return declaration + declared.write("agents", self.size, kind=self.kind, **options)


def _add(options: dict[str, Any], option: str, name: str, column: Any) -> None:
    earlier = options.get(option, {})
    if not isinstance(earlier, dict) or name in earlier:
        raise BadInput(f"'{name}' is given both in {option} and as a column")
    options[option] = {**earlier, name: column}


def _fact(form: Form, column: Any, data: Callable[[Any], str], symbols: list[str]) -> str:
    """A column of Booleans says of whom a fact is true. Any other gives its second argument."""
    name, sorts = form.items[1], [str(s) for each in form.items[2:3] for s in each.form()]
    if sorts == ["agent"]:
        return f"(if {data(column)} ({name} self))"
    if len(sorts) != 2 or sorts[0] != "agent":
        raise BadInput(f"a column fits a predicate of an agent and one more argument, not {form}")
    is_given = _is_given(column)
    if not is_given.all():
        column = np.where(is_given, column, column[is_given][0] if is_given.any() else 0)
        column = np.array(column.tolist())
    if sorts[1] == "symbol" and column.dtype.kind in "OUT":
        for text in dict.fromkeys(column.tolist()):
            # One that cannot be a name is reported with its column, when that is read.
            with contextlib.suppress(Mistake):
                symbols.append(str(read_word(hyphenated(str(text)), form)))
    return f"(if {data(is_given)} ({name} self {data(column)}))" if is_given.any() else ""


def _is_given(column: Any) -> Any:
    """Data frames have None, NaN or NA where a cell is empty."""
    if column.dtype.kind == "f":
        return ~np.isnan(column)
    if column.dtype.kind != "O":
        return column != "" if column.dtype.kind in "UT" else np.ones(len(column), bool)
    return np.array([isinstance(v, str | int | np.integer) and v != "" for v in column], bool)
