"""What a sweep runs: every combination of some values, or each row of a table, with each seed."""

import functools
import inspect
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

from tickwork.core import limits
from tickwork.core.errors import BadInput, LimitExceeded
from tickwork.core.notation.reader import fold
from tickwork.core.release import VERSION
from tickwork.core.threads import Threads
from tickwork.flow.columns import whole
from tickwork.world.load import start_of
from tickwork.world.model.model import Model, written
from tickwork.world.model.recipes import Recipe
from tickwork.world.model.sources import PythonModel, Typed, python_value
from tickwork.world.simulation import Simulation

OWN_COLUMNS = ("seed", "tick", "digest", "error")

_NUMBER = r"\s*([-+]?\d{1,18}(?:\.\d{1,18})?|[-+]?\.\d{1,18})\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?::{_NUMBER})?")

_GROUPED = r"\d{1,2}(?:,\d{3})+"

_MOST_SAMPLED = 100


def _spelling(name: str) -> str:
    return fold(name).replace("_", "-")


class Run(NamedTuple):
    number: int
    values: dict[str, Any]
    seed: int


@dataclass(frozen=True)
class Design:
    """Runs are numbered with the seed changing fastest, then the last parameter."""

    recipe: Recipe
    vary: dict[str, list[Any]]
    fixed: dict[str, Any]
    seeds: list[int]
    ticks: int | None
    record_every: int
    is_table: bool = False
    """Whether the lists of `vary` are columns, so that each row is one combination."""

    def __post_init__(self) -> None:
        for name, values in {**self.vary, "the seeds": self.seeds}.items():
            if fold(name) in OWN_COLUMNS:
                raise BadInput(f"'{name}' is a column of the results, so it cannot be varied")
            may_repeat = self.is_table and name in self.vary
            if not values or (not may_repeat and len(set(map(written, values))) < len(values)):
                raise BadInput(f"{name} must have at least one value, and none twice")
        varied = list(map(_spelling, self.vary))
        if both := set(varied) & set(map(_spelling, self.fixed)):
            raise BadInput(f"'{min(both)}' is both set and varied")
        if twice := [name for name in varied if varied.count(name) > 1]:
            raise BadInput(f"'{twice[0]}' is varied twice; list all its values at once")
        for seed in self.seeds:
            whole(seed, "a seed", 0, limits.SEED + 1)
        whole(self.ticks or 0, "ticks", 0, limits.TICKS + 1)
        whole(self.record_every, "record_every", 1)
        if self.size > limits.SWEEP_RUNS:
            raise LimitExceeded(f"a sweep may have {limits.SWEEP_RUNS:,} runs, not {self.size:,}")

    @property
    def size(self) -> int:
        """The number of runs, which until it is checked may be more than `len` can return."""
        lengths = list(map(len, self.vary.values()))
        return len(self.seeds) * (max(lengths) if self.is_table else math.prod(lengths))

    def combinations(self) -> Iterator[dict[str, Any]]:
        rows = (zip if self.is_table else itertools.product)(*self.vary.values())
        return (dict(zip(self.vary, values, strict=True)) for values in rows)

    def runs(self) -> Iterator[Run]:
        pairs = ((values, seed) for values in self.combinations() for seed in self.seeds)
        return (Run(number, *pair) for number, pair in enumerate(pairs))

    def column(self, name: str) -> dict[str, Any]:
        """A parameter's values by their spelling, all of one type: numbers if they all are."""
        cells = {written(value): python_value(Typed(written(value))) for value in self.vary[name]}
        kinds = {type(v) if type(v) is not int or abs(v) < 2**63 else str for v in cells.values()}
        if kinds == {int, float}:
            return {text: float(value) for text, value in cells.items()}
        return cells if len(kinds) == 1 and kinds != {str} else {text: text for text in cells}

    def sample(self) -> Simulation:
        """The first combination that can be built, compiled here so that no worker need be.

        If none can, the fault is the world's or the request's, and the first is raised.
        """
        faults = []
        for values in itertools.islice(self.combinations(), _MOST_SAMPLED):
            try:
                model = start_of(self.recipe, self.fixed | values, self.seeds[0]).model
                return Simulation(model, Threads(1)).prepare()
            except Exception as fault:
                faults.append(fault)
        raise faults[0]

    def identity(self, sample: Model) -> dict[str, Any]:
        """All that decides the results. A folder that holds another sweep's is not touched."""
        code = [self.recipe, *(plugin.code for plugin in sample.plugins)]
        text = "\n".join([sample.fingerprint(), *map(_text_of, code)])
        return {
            "version of Tickwork": engine_version(),
            "choice of rows or combinations": self.is_table,
            "parameters": [
                [name, list(map(written, values))] for name, values in self.vary.items()
            ],
            "settings": {name: written(value) for name, value in self.fixed.items()},
            "seeds": self.seeds,
            "ticks": self.ticks,
            "recording": self.record_every,
            "world": xxhash.xxh3_128_hexdigest(text.encode()),
        }


@functools.cache
def engine_version() -> str:
    """With a hash of the code, since two installs from git can differ under one number."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"), key=Path.as_posix)
    code = "".join(file.read_text("utf-8") for file in files)
    return f"{VERSION}+{xxhash.xxh32_hexdigest(code.encode())}"


def columns_of(table: Any) -> dict[str, list[Any]]:
    """Of a data frame, an Arrow table or a list of dicts."""
    import pyarrow as pa

    if hasattr(table, "__arrow_c_stream__"):
        names = list(map(str, getattr(table, "column_names", None) or table.columns))
        table = pa.table(table).select(names).to_pylist()
    rows = at_most_a_sweep(table)
    if not (rows and all(isinstance(row, Mapping) and row for row in rows)):
        raise BadInput("vary a dict of lists, or a table of rows: a data frame or a list of dicts")
    names = list(dict.fromkeys(name for row in rows for name in row))
    for (index, row), name in itertools.product(enumerate(rows), names):
        if row.get(name) is None:
            raise BadInput(f"row {index} of the table has no value for '{name}'")
    return {name: [row[name] for row in rows] for name in names}


def _text_of(code: Any) -> str:
    """The source of the user's Python, as far as it can be found."""
    if isinstance(code, PythonModel):
        return f"{code.function} {code.source.text}"
    try:
        return inspect.getsource(code)
    except (OSError, TypeError):
        return ""


def at_most_a_sweep(values: Iterable[Any]) -> list[Any]:
    """A list that stops just past the limit, since a range may be of any length."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [values]
    return list(itertools.islice(values, limits.SWEEP_RUNS + 1))


def spread(text: str) -> list[Typed]:
    """The values of `a,b,c`, of which each may be a range: `1..5`, or `0..1:0.25` with a step."""
    items = [item.strip() for item in text.removesuffix(",").split(",")]
    if not all(items):
        raise BadInput(f"a value is missing in '{text}'")
    if _has_thousands(text):
        cause = f"'{text}' may have commas between thousands"
        raise BadInput(f"{cause}; write 1000, or put a space after each comma between values")
    return at_most_a_sweep(Typed(value) for item in items for value in _expand(item))


def _has_thousands(text: str) -> bool:
    """`1,000` has, and so has `1,500,2,750`, which as four values goes up and down."""
    return bool(
        re.search(r"\d,0\d\d\b", text) or re.fullmatch(rf"{_GROUPED}(,\s*{_GROUPED})+", text)
    )


def _expand(item: str) -> Iterable[str]:
    if ".." not in item:
        return [item]
    span = _RANGE.fullmatch(item)
    first, last, step = (Decimal(each or 1) for each in span.groups()) if span else (0, 0, 0)
    if step <= 0 or last < first:
        raise BadInput(f"a range is LOW..HIGH or LOW..HIGH:STEP, not '{item}'")
    if span and not span[3] and (first % 1 or last % 1):
        raise BadInput(f"the range '{item}' needs a step, as in {item}:0.1")
    return (f"{first + step * index:f}" for index in range(int((last - first) / step) + 1))
