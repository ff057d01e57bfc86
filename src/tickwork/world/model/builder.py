"""Making a world in Python. The builder writes the forms of a file, with arrays beside them."""

import functools
import json
from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar

import numpy as np

from tickwork.core.errors import BadInput, Source, unknown
from tickwork.core.notation.reader import fold, read
from tickwork.world.load import load
from tickwork.world.model.graph_import import Map, from_graph, from_matrix, from_terrain
from tickwork.world.model.model import Model, Plugin, written
from tickwork.world.plugins.plugins import as_plugin, as_plugins, daemon, percept_filter, redefines
from tickwork.world.substrates import known_heads
from tickwork.world.world import World

F = TypeVar("F", bound=Callable[..., Any])


class Builder:
    """Each form of the language is a method: `b.stock("fish", at="river", amount=20)`.

    A string is world-language text, a list or tuple is a list in brackets, and an array is a
    column of data. In a keyword, `_` stands for `-`, and a last one is dropped: `one_way`, `if_`.
    """

    def __init__(self, name: str = "world", **settings: Any) -> None:
        self._lines: list[str] = []
        self._arrays: dict[str, Any] = {}
        self._plugins: list[Plugin] = []
        self._has_a_map = False
        self.form("world", name, **settings)

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Start from the text of a world file, with its own `(world …)` form."""
        builder = cls()
        builder._lines = [text]
        return builder

    @property
    def text(self) -> str:
        """The forms so far. The line numbers of mistakes refer to this."""
        return "\n".join(self._lines) + "\n"

    @property
    def model(self) -> Model:
        source = Source("<builder>", self.text)
        for node in read(source) if self._has_a_map else ():
            if node.is_form("grid"):
                raise node.mistake("a world with a network or a terrain cannot also have a grid")
        return Model(source, arrays=dict(self._arrays), plugins=as_plugins(self._plugins))

    def build(self, **options: Any) -> World:
        """Check the model and make tick 0. It takes the options of `load`."""
        return load(self.model, **options)

    def add(self, text: str) -> Self:
        """Any number of forms, as a file would have them."""
        self._lines.append(text)
        return self

    def form(self, head: str, /, *arguments: Any, **options: Any) -> Self:
        words = [head, *map(self._written, arguments)]
        for name, value in options.items():
            if value is not None:
                words += [f":{name.removesuffix('_').replace('_', '-')}", self._written(value)]
        return self.add(f"({' '.join(words)})")

    def __getattr__(self, name: str) -> Callable[..., Self]:
        if name.startswith("_"):
            raise AttributeError(name)
        head = name.replace("_", "-")
        heads = known_heads(plugin.code for plugin in self._plugins)
        if head not in heads:
            raise AttributeError(unknown("form", head, sorted(heads)))
        return functools.partial(self.form, head)

    def emoji(self, **pictures: str) -> Self:
        pairs = ((name.replace("_", "-"), picture) for name, picture in pictures.items())
        return self.form("emoji", *(f"{n} {json.dumps(p, ensure_ascii=False)}" for n, p in pairs))

    def data(self, values: Any) -> str:
        """Keep a copy of an array, and return the `(data name)` that stands for it."""
        if np.ma.is_masked(values):
            raise BadInput("data cannot have masked values; fill them in, or leave them out")
        array = np.array(values, order="C")
        if array.dtype.kind in "OT" and all(isinstance(each, str) for each in array.flat):
            array = np.array(array.tolist(), str)
        if array.dtype.kind not in "biufU":
            raise BadInput(f"data must be all numbers or all names, not {array.dtype}")
        array = array.astype(array.dtype.newbyteorder("="), copy=False)
        array.flags.writeable = False
        name = f"column-{len(self._arrays) + 1}"
        self._arrays[name] = array
        return f"(data {name})"

    def network(self, graph: Any, length: str | None = None) -> Any:
        """The map of a NetworkX graph, or of an adjacency matrix. Returns the places' names.

        Place `i` is the graph's node `i`, in its own order. `length` names an edge attribute.
        """
        found = from_graph(graph, length) if hasattr(graph, "edges") else from_matrix(graph)
        self._lay(found)
        return found.names

    def terrain(self, costs: Any, neighbours: int = 4) -> Any:
        """The map of an array `[y, x]`, with 0 for a wall. Returns each cell's place, or -1."""
        found, places = from_terrain(costs, neighbours)
        self._lay(found)
        return places

    def tiles(self, rows: Any, legend: Mapping[Any, Any], **options: Any) -> Self:
        """Facts for the cells of the grid, from rows of text or from an array `[y, x]`.

        The legend gives, for a character or a number, one fact about `?p` or a list of them.
        """
        marks = (
            json.dumps(mark, ensure_ascii=False) if isinstance(mark, str) else mark
            for mark in legend
        )
        entries = dict(zip(marks, legend.values(), strict=True))
        return self.form("tiles", rows=self.data(rows), legend=entries, **options)

    def _lay(self, found: Map) -> None:
        """Its places are declared before all others, so that their numbers are known."""
        if self._has_a_map:
            raise BadInput(
                "a world can have one network or terrain; add to it with places and path"
            )
        self._has_a_map = True
        self._lines.insert(0, f"(places {self.data(found.names)})")
        ends = found.sources.astype(np.int32), found.targets.astype(np.int32)
        self.form("paths", *ends, length=found.lengths, one_way=found.one_way)

    def population(self, kind: str, table: Any = None, **options: Any) -> Self:
        """An agent for each row of a dict of columns, a data frame or an Arrow table.

        A column is an option, such as `at` or `pace`. One called `holds.coin` is part of `holds`.
        """
        if not (table is None or hasattr(table, "keys") or hasattr(table, "column_names")):
            raise BadInput(f"a population takes a table of named columns, not {table!r:.80}")
        for name in () if table is None else getattr(table, "column_names", table):
            option, _, key = str(name).partition(".")
            if option == "kind" or (key and not isinstance(options.get(option, {}), dict)):
                raise BadInput(f"'{option}' is given both as an argument and as a column")
            column = np.asanyarray(table[name])
            options[option] = {**options.get(option, {}), key: column} if key else column
        values = [v for o in options.values() for v in (o.values() if isinstance(o, dict) else [o])]
        lengths = {len(value) for value in values if _is_column(value)}
        if not lengths:
            raise BadInput("a population needs a table, or an option that is a NumPy array")
        if len(lengths) > 1:
            raise BadInput(f"a population needs columns of one length, not {sorted(lengths)}")
        return self.form("agents", lengths.pop(), kind=kind, **options)

    def component(self, name: str, first: Any, per_agent: bool = False) -> Self:
        """An array of the user's own. With `per_agent`, `first` is each agent's first value."""
        return self.form("component", name, self.data(first), per="agent" if per_agent else None)

    def use(self, *plugins: Any) -> Self:
        """Add systems, which run on each tick in this order, or `Substrate` classes.

        One that is defined again takes the place of the old.
        """
        earlier = len(self._plugins)
        for new in map(as_plugin, plugins):
            olds = enumerate(self._plugins[:earlier])
            at = next((at for at, old in olds if redefines(new, old)), len(self._plugins))
            self._plugins[at : at + 1] = [new]
        return self

    def system(self, function: F) -> F:
        """A decorator for `use`."""
        self.use(function)
        return function

    def daemon(self, function: F) -> F:
        """A decorator for a function that gives minds percepts. It is handed `Senses`."""
        self.use(daemon(function))
        return function

    def percept_filter(self, function: F) -> F:
        """A decorator for a function that drops or rewrites percepts. It is handed `Senses`."""
        self.use(percept_filter(function))
        return function

    def metric(self, name: str, measure: str | Callable[..., float]) -> Self:
        """A measure of the language, or a function that is handed a `View`."""
        if callable(measure):
            return self.use(Plugin("metric", fold(name), measure))
        return self.form("metric", name, measure)

    def _written(self, value: Any) -> str:
        if isinstance(value, dict):
            value = [each for pair in value.items() for each in pair]
        if isinstance(value, list | tuple):
            return f"({' '.join(map(self._written, value))})"
        return self.data(value) if _is_column(value) else written(value)


def _is_column(value: Any) -> bool:
    return hasattr(value, "__array__") and np.ndim(value) > 0
