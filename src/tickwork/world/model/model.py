"""The model: all that it takes to make tick 0 of a world, whether from a file or the builder."""

import dataclasses
import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tickwork.core import limits
from tickwork.core.errors import BadInput, Mistake, Mistakes, Source, unknown
from tickwork.core.forms import words_in
from tickwork.core.notation.reader import fold, read, read_one
from tickwork.core.notation.syntax import Form, Node, Word
from tickwork.core.state import digest, nest
from tickwork.core.substrate import Roster
from tickwork.flow.columns import whole
from tickwork.language.options import with_options_worked_out
from tickwork.language.space import implied_by
from tickwork.world.substrates import knobs_for

_read_again = functools.lru_cache(maxsize=1)(read)
"""Forks, rewinds and the runs of a sweep all read one text."""


class Plugin(NamedTuple):
    """A piece of the user's Python, and the part that it plays in a world."""

    role: str
    """`system`, `daemon`, `filter`, `metric` or `substrate`."""
    name: str
    code: Any


@dataclass(frozen=True)
class Model:
    source: Source
    values: Mapping[str, str] = field(default_factory=dict)
    """What parameters were set to, as it would be written in the file."""
    seed: int | None = None
    """Overrides the file's."""
    arrays: Mapping[str, Any] = field(default_factory=dict)
    """What forms refer to as `(data name)`."""
    plugins: tuple[Plugin, ...] = ()
    """The user's Python. A save holds only its names."""
    first_seed: int | None = None
    """If the seed was changed in mid-run, the one that drew traits, stocks and networks."""
    roster: Roster | None = None
    """If it took over a running world, the ids that its agents have there."""

    def fingerprint(self) -> str:
        """Equal for models that are the same, wherever their files lie."""
        plugins = [(plugin.role, plugin.name) for plugin in self.plugins]
        later = [each for each in (self.first_seed, self.roster) if each is not None]
        said = repr((self.source.text, sorted(self.values.items()), self.seed, plugins, *later))
        return digest({"text": np.frombuffer(said.encode(), np.uint8), **nest("data", self.arrays)})

    def varied(self, values: Mapping[str, Any], seed: int | None = None) -> "Model":
        """The same model with other values for some parameters, and perhaps another seed.

        It is one to start from tick 0, whatever world this one took over.
        """
        changed = {fold(name): written(value) for name, value in values.items()}
        seed = self.seed if seed is None else whole(seed, "the seed", 0, limits.SEED + 1)
        kept = {name: value for name, value in self.values.items() if name not in changed}
        return dataclasses.replace(
            self, values=kept | changed, seed=seed, first_seed=None, roster=None
        )


def written(value: Any) -> str:
    """A Python value in the world language. A string is taken to be in it already."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return f"({' '.join(map(written, value))})"
    return str(value).lower() if isinstance(value, bool) else str(value)


class Header(NamedTuple):
    """What the `(world …)` form says."""

    name: str = "world"
    seed: int = 1
    ticks: int = 100
    settings: Mapping[str, Node] = {}


class ModelOutline(NamedTuple):
    """A model as it was read, before any substrate has looked at it."""

    header: Header
    parameters: dict[str, Node]
    forms: list[Form]
    """With parameters filled in."""

    @property
    def knobs(self) -> dict[str, str]:
        """The parameters that a substrate reads for itself, and that no form need mention."""
        names = knobs_for(self.forms) if self.parameters else []
        return {name: str(value) for name, value in self.parameters.items() if name in names}


def outline(model: Model, mistakes: Mistakes) -> ModelOutline:
    forms = []
    for node in _read_again(model.source):
        with mistakes.gather():
            if node.form().head:
                forms.append(node.form())
    parameters = _parameters(forms, model.values, mistakes)
    forms = [form for form in forms if form.head != "param"]
    if "$" in fold(model.source.text):
        spelt = {f"${name}": value for name, value in parameters.items()}
        forms = [_filled(form, spelt, mistakes).form() for form in forms]
    forms = list(map(with_options_worked_out, forms))
    for space in [form for form in forms if form.head == "space"][:1]:
        with mistakes.gather():
            forms = [*implied_by(space, forms), *forms]
        mistakes.check()
    return ModelOutline(_header(model, forms, mistakes), parameters, forms)


def parameter_names(model: Model) -> list[str]:
    """Those that can be set."""
    _, declared, forms = outline(dataclasses.replace(model, values={}), Mistakes())
    return [*declared, *knobs_for(forms)]


def _parameters(
    forms: list[Form], values: Mapping[str, str], mistakes: Mistakes
) -> dict[str, Node]:
    parameters: dict[str, Node] = {}
    for form in forms:
        if form.head == "param":
            with mistakes.gather():
                (name, default), _ = form.parts(2)
                if name.name() in parameters:
                    raise name.mistake(f"the parameter '{name}' is declared twice")
                parameters[name.name()] = default
    knobs = knobs_for(forms) if values else []
    for given, text in values.items():
        spelling = given if given in parameters else given.replace("_", "-")
        if spelling not in parameters and given in knobs:
            spelling = given
        elif spelling not in parameters:
            mistakes.check()
            raise BadInput(unknown("parameter", given, [*parameters, *knobs]))
        parameters[spelling] = read_one(text, f"<{spelling}>")
    for word in words_in(parameters.values()):
        with mistakes.gather():
            if word.value[0] == "$":
                raise word.mistake("the value of a parameter cannot use another parameter")
    return parameters


def _filled(node: Node, spelt: Mapping[str, Node], mistakes: Mistakes) -> Node:
    if isinstance(node, Form):
        items = tuple(_filled(item, spelt, mistakes) for item in node.items)
        return Form(node.source, node.offset, items)
    if isinstance(node, Word) and node.value[0] == "$":
        with mistakes.gather():
            return node.lookup("parameter", spelt)
    return node


def _header(model: Model, forms: list[Form], mistakes: Mistakes) -> Header:
    headers = [form for form in forms if form.head == "world"]
    header = Header()
    with mistakes.gather():
        if not headers:
            raise Mistake("a world needs a (world name) form", model.source, 0)
        (name,), settings = headers[0].parts(1, *_SETTINGS)
        header = Header(name.name(), settings=settings)
        if headers[1:]:
            raise headers[1].mistake("a file has one (world …) form, and this is a second")
    read_settings = {}
    for option, node in header.settings.items():
        with mistakes.gather():
            read_settings[option] = _SETTINGS[option](node)
    seed = read_settings.get("seed", header.seed) if model.seed is None else model.seed
    return header._replace(seed=seed, ticks=read_settings.get("ticks", header.ticks))


def _budget(node: Node) -> object:
    if isinstance(node, Word):
        return node.one_of("budget", ("default", "unlimited"))
    return node.integer(0, 2**62)


_SETTINGS: dict[str, Any] = {
    "seed": lambda node: node.integer(0, limits.SEED),
    "ticks": lambda node: node.integer(0, limits.TICKS),
    "budget": _budget,
    "slice": lambda node: node.integer(1),
    "until": Node.form,
}
