"""The user's own Python: components that are state like any other, and functions."""

import functools
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from tickwork.core.errors import BadInput, NoSuchKey, unknown
from tickwork.core.forms import flag, pairs
from tickwork.core.kernel import prepare
from tickwork.core.lots import draw_with
from tickwork.core.migration.literals import GONE
from tickwork.core.migration.migration import Migration
from tickwork.core.notation.reader import fold
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.state import Snapshot, Tables, require, stored
from tickwork.core.substrate import Stage, Substrate
from tickwork.world.model.classes import MODEL, is_model_class, substrate_for
from tickwork.world.model.model import Plugin
from tickwork.world.plugins.now import Now, View, as_array
from tickwork.world.plugins.senses import Senses
from tickwork.world.queries import truth_of
from tickwork.world.substrates import REGISTRY

if TYPE_CHECKING:
    from tickwork.truth.load.kinds import Cohort


def as_plugin(code: Any) -> Plugin:
    """A `Substrate` class plays that part, and a bare function is a system."""
    if isinstance(code, Plugin):
        return code
    if not callable(code):
        raise BadInput(f"a plugin is a function or a Substrate class, not {code!r}")
    if is_model_class(code):
        return Plugin(MODEL, code.__name__, code)
    is_substrate = isinstance(code, type) and issubclass(code, Substrate)
    name = getattr(code, "__name__", type(code).__name__)
    if not is_substrate:
        check_function(name, code)
    return Plugin("substrate" if is_substrate else "system", name, code)


def check_function(name: str, code: Callable[..., Any]) -> None:
    if inspect.isfunction(code):
        try:
            inspect.signature(code, follow_wrapped=False).bind(None)
        except TypeError:
            raise BadInput(f"'{name}' must take one argument, such as now") from None
    tests = inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction
    if any(test(code) for test in tests):
        raise _never_runs(name)


def _never_runs(name: str) -> BadInput:
    return BadInput(
        f"'{name}' is a generator or async, so its body would never run. Write a plain function "
        "that does one tick's work, and keep what it must remember in a component"
    )


def _call(name: str, code: Callable[[Any], Any], view: View) -> Any:
    with view:
        result = code(view)
    # A decorator can hide these from `check_function`.
    if inspect.isgenerator(result) or inspect.iscoroutine(result) or inspect.isasyncgen(result):
        raise _never_runs(name)
    return result


def daemon(function: Callable[[Senses], object]) -> Plugin:
    """Runs after the senses of each tick. Its name is the source of the percepts that it shows."""
    return as_plugin(function)._replace(role="daemon")


def percept_filter(function: Callable[[Senses], object]) -> Plugin:
    """Runs after the `(filter …)` forms of each tick, on the percepts that they leave."""
    return as_plugin(function)._replace(role="filter")


def as_plugins(given: Iterable[Any]) -> tuple[Plugin, ...]:
    """Lambdas are numbered in order, since they have no names of their own."""
    if not isinstance(given, Iterable):
        raise BadInput(f"plugins are a list of functions or Substrate classes, not {given!r:.80}")
    listed = list(map(as_plugin, given))
    lambdas = [at for at, plugin in enumerate(listed) if plugin.name.startswith("<lambda")]
    for number, at in enumerate(lambdas[1:], 2):
        listed[at] = listed[at]._replace(name=f"<lambda-{number}>")
    plugins = tuple(listed)
    names = [plugin.name.lower() for plugin in plugins]
    if twice := [name for name in names if names.count(name) > 1]:
        raise BadInput(f"two plugins are named '{twice[0]}', so a save could not tell them apart")
    return plugins


def redefines(new: Plugin, old: Plugin) -> bool:
    """As when a notebook's cell is run again. Two closures from one `def` are both meant."""
    codes = [getattr(plugin.code, "__code__", None) for plugin in (new, old)]
    is_defined = inspect.isfunction(new.code) or inspect.isclass(new.code)
    is_a_sibling = new.code is not old.code and codes[0] is not None and codes[0] is codes[1]
    has_its_name = (new.role, new.name) == (old.role, old.name) and new.name != "<lambda>"
    return has_its_name and is_defined and not is_a_sibling


def matching(needed: Sequence[tuple[str, str]], given: Iterable[Any]) -> tuple[Plugin, ...]:
    """The plugins that a save names, in its order and roles."""
    offered = {plugin.name: plugin.code for plugin in as_plugins(given)}
    if missing := [f"the {role} '{name}'" for role, name in needed if name not in offered]:
        raise BadInput(
            f"this save needs Python that it cannot hold: {', '.join(missing)}. "
            "Pass plugins=[…] to load, or --using model.py:build on the command line"
            + ". A class of a model can also be given as model=…"
            * any(r == MODEL for r, _ in needed)
        )
    if spare := offered.keys() - {name for _, name in needed}:
        raise BadInput(f"this save was made without '{min(spare)}', so its past would change")
    return tuple(Plugin(role, name, offered[name]) for role, name in needed)


def substrates_of(plugins: Sequence[Plugin], forms: Sequence[Form]) -> dict[str, Any]:
    """What makes each of the user's substrates from a stage, by name."""
    own = {plugin.name.lower(): plugin.code for plugin in plugins if plugin.role == "substrate"}
    if taken := own.keys() & {"python", "script", "classes", *(entry.name for entry in REGISTRY)}:
        raise BadInput(f"a built-in substrate is named '{min(taken)}'; rename your class")
    functions = [plugin for plugin in plugins if plugin.role not in ("substrate", MODEL)]
    if classes := [each.code for each in plugins if each.role == MODEL]:
        if classes[1:] or not any(form.head == "code" for form in forms):
            raise BadInput(f"{classes[-1].__name__} is a whole model, and not a plugin of another")
        own = {"classes": substrate_for(classes[0]), **own}
    if functions or any(form.head == "component" for form in forms):
        own["python"] = functools.partial(Python, functions=functions)
    return own


class Components(Mapping[str, Any]):
    """Arrays by name. Each keeps its type and its number of dimensions, but may change length."""

    def __init__(self) -> None:
        self.arrays: Snapshot = {}
        self.per_agent: list[str] = []

    def __getitem__(self, name: str) -> Any:
        if not isinstance(name, str) or name not in self.arrays:
            raise NoSuchKey(unknown("component", str(name), self.arrays))
        return self.arrays[name]

    def __setitem__(self, name: str, values: Any) -> None:
        old = self[name]
        if values is old:
            return
        given = as_array(values)
        if given.ndim != old.ndim:
            raise BadInput(f"the component '{name}' has {old.ndim} dimensions, not {given.ndim}")
        if name in self.per_agent and given.shape != old.shape:
            raise BadInput(
                f"the component '{name}' has a row for every id, living or dead, "
                f"so its shape is {old.shape}, not {given.shape}"
            )
        if given.size and not _keeps_its_values(given, old.dtype):
            raise BadInput(f"the component '{name}' is {old.dtype}, too narrow for these values")
        self.arrays[name] = given.astype(old.dtype, order="C")

    def __iter__(self) -> Iterator[str]:
        return iter(self.arrays)

    def __len__(self) -> int:
        return len(self.arrays)


def _keeps_its_values(given: Any, dtype: Any) -> bool:
    """Floats may be rounded, but no integer may wrap round and no text be cut short."""
    if {given.dtype.kind, dtype.kind} in ({"i"}, {"u"}, {"i", "u"}, {"U"}):
        return given.dtype == dtype or np.array_equal(given.astype(dtype), given)
    return dtype.kind != "U" and np.can_cast(given.dtype, dtype, "same_kind")


class Python(Substrate):
    """Reads `(component name (data first) :per agent)`, and calls the user's functions."""

    def __init__(self, stage: Stage, functions: Sequence[Plugin]) -> None:
        super().__init__(stage)
        self.state = Tables()
        self.components = Components()
        self._first: Snapshot = {}
        self._columns: list[tuple[str, Node, Cohort | None, Any]] = []
        """First values of a component: for one cohort, or else for all the agents of the start."""
        self.per_agent = self.components.per_agent
        self._functions = functions
        self._systems = [each for each in functions if each.role == "system"]

    def declare(self) -> None:
        self.stage.read_each("component", self._read_component)
        self.stage.agent_options += ["components"] * bool(self.per_agent)
        for role, name, code in self._functions:
            if role == "metric":
                declared = (form.arguments(1)[0].word() for form in self.stage.each("metric"))
                if name in ("tick", *declared):
                    raise BadInput(f"a record has a column '{name}' already; rename the metric")
                self.stage.metrics[name] = functools.partial(self._measure, name, code)
            elif role in ("daemon", "filter"):
                self._install(role, name, code)

    def _install(self, role: str, name: str, code: Callable[[Senses], object]) -> None:
        stage = self.stage
        if "minds" not in stage.substrates:
            raise BadInput(f"the {role} '{name}' needs a world with minds")
        source = stage.vocabulary.add_word(fold(name).strip("<>").replace("_", "-"))
        from tickwork.embodiment.substrate import MindsSubstrate

        stage.get(MindsSubstrate).hooks[role].append(
            lambda queue: _call(name, code, Senses(stage, self.components, queue, source))
        )

    def _read_component(self, form: Form) -> None:
        (name, data), options = form.parts(2, "per", "column")
        if name.name() in self._first:
            raise name.mistake(f"the component '{name}' is declared twice")
        if not data.is_form("data"):
            raise data.expected("(data name)")
        self._first[name.name()] = data.form().parts(1)[0][0].lookup("data", self.stage.arrays)
        if "per" in options:
            if "truth" not in self.stage.substrates:
                raise options["per"].mistake("this world has no agents")
            options["per"].one_of("owner", ["agent"])
            self.per_agent.append(name.name())
            if flag(options, "column"):
                column = self._first[name.name()]
                if not column.ndim:
                    raise data.expected("a column")
                self._columns.append((name.name(), data, None, column))
                self._first[name.name()] = np.zeros(column.shape[1:], column.dtype)

    def build(self) -> None:
        cohorts = truth_of(self.stage).cohorts if self.per_agent else []
        for cohort in cohorts:
            options = cohort.form.options(*self.stage.agent_options)
            for word, node in pairs(options.get("components")):
                name = word.one_of("component", self.per_agent)
                column = node.form().parts(1)[0][0].lookup("data", self.stage.arrays)
                self._columns.append((name, node, cohort, column))
        for name, node, owner, column in self._columns:
            first, rows = self._first[name], owner.count if owner else sum(c.count for c in cohorts)
            if column.shape != (rows, *first.shape):
                cause = f"the component '{name}' needs the shape {(rows, *first.shape)}"
                raise node.mistake(f"{cause}, with a row for each agent, and not {column.shape}")
            if column.size and not _keeps_its_values(column, first.dtype):
                raise node.mistake(f"the component '{name}' is {first.dtype}, too narrow for this")

    def prepare(self) -> None:
        prepare(*[draw_with] * bool(self._systems))

    def begin(self) -> None:
        arrays = self.components.arrays
        arrays |= {name: np.array(first) for name, first in self._first.items()}
        arrays |= {name: arrays[name][np.newaxis][:0] for name in self.per_agent}
        self._welcome_the_born()
        for name, _, owner, column in self._columns:
            cohorts = [owner] if owner else truth_of(self.stage).cohorts
            ids = [np.arange(each.first, each.first + each.count) for each in cohorts]
            arrays[name][np.concatenate([np.zeros(0, int), *ids])] = column

    def step(self) -> None:
        for system in self._systems:
            self._welcome_the_born()
            _call(system.name, system.code, Now(self.stage, self.components))
        self._welcome_the_born()

    def of_agents(self) -> dict[str, Any]:
        """The components that are indexed by id."""
        return {name: self.components[name] for name in self.per_agent}

    def _welcome_the_born(self) -> None:
        """A component per agent is indexed by id, and each new agent gets its first value."""
        for name in self.per_agent:
            values, first = self.components[name], self._first[name]
            born = truth_of(self.stage).state.population.born - len(values)
            if born > 0:
                fresh = np.broadcast_to(first, (born, *first.shape))
                self.components.arrays[name] = np.concatenate([values, fresh])

    def _measure(self, name: str, metric: Any) -> float:
        frozen = {key: values.view() for key, values in self.components.items()}
        for values in frozen.values():
            values.flags.writeable = False
        value = _call(name, metric, View(self.stage, frozen))
        try:
            return float(value)
        except (TypeError, ValueError):
            raise BadInput(f"the metric '{name}' gave {value!r:.80}, not a number") from None

    def snapshot(self) -> Snapshot:
        return dict(self.components.arrays)

    def migrate(self, saved: Snapshot, migration: Migration, earlier: Self) -> None:
        """A component whose type or whose owner has changed is another one."""
        self.begin()
        arrays, names = self.components.arrays, list(self._first)
        found = migration.match(saved, {name: at for at, name in enumerate(names)})
        migration.refuse_merges("component", list(saved), found)
        carried = {}
        for (name, values), at in zip(saved.items(), found, strict=True):
            if at != GONE and earlier._form_of(name) == self._form_of(names[at]):
                carried[names[at]] = values
            else:
                migration.lose("component", name, "value", values.size)
        if fresh := [name for name in names if name not in carried]:
            migration.report.added["component"] = fresh
        self.restore(arrays | carried)
        self._welcome_the_born()

    def _form_of(self, name: str) -> object:
        first = self._first[name]
        return first.dtype, first.shape if name in self.per_agent else first.ndim

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        for name, first in self._first.items():
            dimensions = first.ndim + (name in self.per_agent)
            values = stored(snapshot, name, first.dtype, dimensions)
            require(name not in self.per_agent or values.shape[1:] == first.shape, name)
            self.components.arrays[name] = values.copy()
