"""Making a world in Python. The builder writes the forms of a file, with arrays beside them."""

import contextlib
import copy
import functools
import json
from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar

import numpy as np

from tickwork.core import arguments
from tickwork.core.errors import BadInput, Mistakes, Source, unknown
from tickwork.core.notation.labels import NODE_NUMBERS
from tickwork.core.notation.reader import fold, read
from tickwork.core.notation.syntax import Form
from tickwork.world.load import load
from tickwork.world.model.graph_import import Map, from_graph, from_matrix, from_terrain
from tickwork.world.model.model import Model, Plugin, outline, written
from tickwork.world.model.population import Declarations, PopulationRequest
from tickwork.world.plugins.now import as_array
from tickwork.world.plugins.plugins import (
    as_plugin,
    as_plugins,
    check_function,
    daemon,
    percept_filter,
    redefines,
)
from tickwork.world.substrates import known_heads
from tickwork.world.world import World

F = TypeVar("F", bound=Callable[..., Any])


class Builder:
    """Each form of the language is a method: `b.stock("fish", at="river", amount=20)`.

    A string is world-language text, a list or tuple is a list in brackets, and an array is a
    column of data. In a keyword, `_` stands for `-`, and a last one is dropped: `one_way`, `if_`.
    """

    def __init__(self, name: str = "world", **settings: Any) -> None:
        self._lines: list[str | Callable[[Declarations], str]] = []
        """A function writes a form whose meaning depends on the others."""
        self._arrays: dict[str, Any] = {}
        self._plugins: list[Plugin] = []
        self._has_a_map = False
        self._rows = 0
        """Of all the populations."""
        self._components: list[str] = []
        """A bare form for each that is yet to be written, so that populations know its name."""
        self.form("world", name, **settings)

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Start from the text of a world file, with its own `(world …)` form."""
        builder = cls()
        builder._lines.clear()
        return builder.add(text)

    @property
    def text(self) -> str:
        """The forms so far. The line numbers of mistakes refer to this."""
        return self._expanded()._joined()

    def _joined(self) -> str:
        return "".join(f"{line if isinstance(line, str) else ''}\n" for line in self._lines)

    def _expanded(self) -> Self:
        """A copy that has only text, and the arrays which that refers to."""
        twin = copy.copy(self)
        twin._lines, twin._arrays = list(self._lines), dict(self._arrays)
        if not all(isinstance(line, str) for line in self._lines):
            forms: list[Form] = []
            # Whatever is wrong with the text is reported when the world is built.
            with contextlib.suppress(BadInput):
                source = Source("<builder>", "".join([self._joined(), *self._components]))
                forms = outline(Model(source), Mistakes()).forms
            declared = Declarations(forms, twin._form, twin.data, self._rows)
            twin._lines = [
                line if isinstance(line, str) else line(declared) for line in self._lines
            ]
        return twin

    @property
    def model(self) -> Model:
        whole = self._expanded()
        source = Source("<builder>", whole._joined())
        for node in read(source) if self._has_a_map else ():
            if node.is_form("grid"):
                raise node.mistake("a world with a network or a terrain cannot also have a grid")
        return Model(source, arrays=whole._arrays, plugins=as_plugins(self._plugins))

    def build(self, **options: Any) -> World:
        """Check the model and make tick 0. It takes the options of `load`."""
        return load(self.model, **options)

    def add(self, text: str) -> Self:
        """Any number of forms, as a file would have them."""
        self._lines.append(arguments.text(text, "what is added"))
        return self

    def form(self, head: str, /, *values: Any, **options: Any) -> Self:
        return self.add(self._form(head, *values, **options))

    def _form(self, head: str, /, *values: Any, **options: Any) -> str:
        words = [arguments.text(head, "the head of a form"), *map(self._written, values)]
        for name, value in options.items():
            if value is not None:
                words += [f":{name.removesuffix('_').replace('_', '-')}", self._written(value)]
        return f"({' '.join(words)})"

    def __getattr__(self, name: str) -> Callable[..., Self]:
        if name.startswith("_"):
            raise AttributeError(name)
        head = name.replace("_", "-")
        heads = known_heads(plugin.code for plugin in self._plugins)
        if head not in heads:
            raise AttributeError(unknown("form", head, sorted(heads)))
        return functools.partial(self.form, head)

    def emoji(self, **pictures: str) -> Self:
        pairs = ((n.replace("_", "-"), arguments.text(p, "a picture")) for n, p in pictures.items())
        return self.form("emoji", *(f"{n} {json.dumps(p, ensure_ascii=False)}" for n, p in pairs))

    def data(self, values: Any) -> str:
        """Keep a copy of an array, and return the `(data name)` that stands for it."""
        array = _copy_of(values)
        if array.dtype.kind in "OT" and all(isinstance(each, str) for each in array.flat):
            array = np.array(array.tolist(), str)
        if array.dtype.kind not in "biufU":
            odd = next((each for each in array.flat if not isinstance(each, str)), array.dtype)
            raise BadInput(f"data must be all numbers or all names, but this has {odd!r:.80}")
        array = array.astype(array.dtype.newbyteorder("="), copy=False)
        array.flags.writeable = False
        name = f"column-{len(self._arrays) + 1}"
        self._arrays[name] = array
        return f"(data {name})"

    def network(self, graph: Any, length: str | None = None) -> Any:
        """The map of a NetworkX graph, or of an adjacency matrix. Returns the places' names.

        A node's integer label is its place's number. `length` names an edge attribute.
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
        if not isinstance(legend, Mapping):
            raise BadInput(f"a legend is a dict of facts by character, not {legend!r:.80}")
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
        if found.numbers is not None:
            self._arrays[NODE_NUMBERS] = found.numbers
            ends = found.numbers[ends[0]], found.numbers[ends[1]]
        self.form("paths", *ends, length=found.lengths, one_way=found.one_way)

    def population(self, kind: str, table: Any = None, **options: Any) -> Self:
        """An agent for each row of a dict of columns, a data frame or an Arrow table.

        A column is an option, such as `at` or `pace`. One called `holds.coin` is part of `holds`.
        One named after an attribute, a component or a predicate gives that, and `x` and `y` a cell.
        """
        is_named = isinstance(table, Mapping) or hasattr(table, "columns")
        if not (table is None or is_named):
            raise BadInput(f"a population takes a table of named columns, not {table!r:.80}")
        for name in (
            ()
            if table is None
            else getattr(table, "column_names", None) or getattr(table, "columns", table)
        ):
            option, _, key = str(name).partition(".")
            if option == "kind" or (key and not isinstance(options.get(option, {}), dict)):
                raise BadInput(f"'{option}' is given both as an argument and as a column")
            column = _copy_of(table[name])
            options[option] = {**options.get(option, {}), key: column} if key else column
        values = [v for o in options.values() for v in (o.values() if isinstance(o, dict) else [o])]
        lengths = {len(value) for value in values if _is_column(value)}
        if not lengths:
            raise BadInput("a population needs a table, or an option that is a NumPy array")
        if len(lengths) > 1:
            raise BadInput(f"a population needs columns of one length, not {sorted(lengths)}")
        kept = {n: _copy_of(o) if _is_column(o) else copy.deepcopy(o) for n, o in options.items()}
        population = PopulationRequest(arguments.text(kind, "a kind"), lengths.pop(), kept)
        self._rows += population.size
        self._lines.append(population.forms)
        return self

    def component(
        self, name: str, first: Any, per_agent: bool = False, is_column: bool | None = None
    ) -> Self:
        """An array of the user's own, or with `per_agent` each agent's first value.

        A column has one for each agent of the start. Unless `is_column` says, a data frame's column
        is one, and so is an array with as many rows as there are agents.
        """
        data, values = self.data(first), _copy_of(first)
        if not arguments.truth_value(per_agent, "per_agent"):
            return self.form("component", name, data)
        if is_column is None and _is_column(first) and not isinstance(first, np.ndarray):
            is_column = True

        def form(declared: Declarations) -> str:
            says = declared.is_a_column(name, values) if is_column is None else is_column
            return declared.write("component", name, data, per="agent", column=says or None)

        arguments.truth_value(is_column, "is_column")
        self._components.append(self._form("component", name))
        self._lines.append(form)
        return self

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
            check_function(arguments.text(name, "a name"), measure)
            return self.use(Plugin("metric", fold(name), measure))
        return self.form("metric", name, measure)

    def _written(self, value: Any) -> str:
        if isinstance(value, dict):
            value = [each for pair in value.items() for each in pair]
        if isinstance(value, list | tuple):
            return f"({' '.join(map(self._written, value))})"
        return self.data(value) if _is_column(value) else written(value)


def _copy_of(values: Any) -> Any:
    if np.ma.isMaskedArray(values) and np.ma.is_masked(values):
        raise BadInput("data cannot have masked values; fill them in, or leave them out")
    return np.array(as_array(values), order="C")


def _is_column(value: Any) -> bool:
    return hasattr(value, "__array__") and np.ndim(value) > 0
