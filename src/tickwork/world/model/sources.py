"""Where a model comes from: a built-in name, a `.world` file, or a function in a Python file."""

import importlib.util
import inspect
import re
import sys
import traceback
import types
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tickwork.core.errors import BadInput, Source, unknown
from tickwork.core.notation.reader import fold, read_one, read_source
from tickwork.core.notation.syntax import Number
from tickwork.world.model.classes import is_model_class

_BUILT_IN = Path(__file__).parents[2] / "worlds"
_FUNCTION_IN_FILE = re.compile(r"(.+\.py)(?::(\w+))?", re.IGNORECASE)
_IS_MODEL = "__tickwork_model__"


def built_in_worlds() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_BUILT_IN.glob("*.world"))}


class PythonModel(NamedTuple):
    """A function in a file. It carries the text, so it can be sent to where the file is not."""

    source: Source
    function: str

    def resolve(self) -> Callable[..., Any]:
        """Run the file afresh, so that one run cannot leave anything in it for the next."""
        path = Path(self.source.name)
        module = types.ModuleType(_module_name(path))
        module.__file__, vars(module)[_IS_MODEL] = str(path.absolute()), True
        sys.modules[module.__name__] = module
        if (folder := str(path.absolute().parent)) not in sys.path:
            sys.path.append(folder)
        try:
            code = compile(self.source.text, module.__file__, "exec", dont_inherit=True)
        except (SyntaxError, ValueError) as error:
            raise BadInput(f"{path} is not valid Python: {error}") from None
        exec(code, vars(module))
        functions = {name: value for name, value in vars(module).items() if callable(value)}
        models = [each for each in functions.values() if is_model_class(each)]
        models = [each for each in models if each.__module__ == module.__name__]
        if self.function == "build" and "build" not in functions and len(models) == 1:
            return models[0]
        if self.function not in functions:
            raise BadInput(f"{path}: {unknown('function', self.function, functions)}")
        return functions[self.function]


def _module_name(path: Path) -> str:
    """The name under which `import` would find the file, unless another module has it.

    Numba's `cache=True`, pickle and dataclasses record that name, and later import it.
    """
    name = path.stem.replace(".", "_")
    taken = sys.modules.get(name)
    spec = None if taken else importlib.util.find_spec(name)
    file = getattr(taken, "__file__", None) or (spec and spec.origin)
    is_this_file = bool(file) and Path(str(file)).resolve() == path.resolve()
    is_free = not (taken or spec) or hasattr(taken, _IS_MODEL)
    return name if is_free or is_this_file else f"tickwork_model_{name}"


def find(world: str | Path) -> Source | PythonModel:
    """A built-in name wins over a file of that name, which `./name` still reaches."""
    built_in, path = built_in_worlds(), Path(world).expanduser()
    if isinstance(world, str) and fold(world) in built_in:
        return Source(f"{fold(world)}.world", read_source(built_in[fold(world)]).text)
    if in_file := _FUNCTION_IN_FILE.fullmatch(str(path)):
        return PythonModel(Source(in_file[1], read_source(in_file[1]).text), in_file[2] or "build")
    if re.fullmatch(r"[\w-]{1,200}", str(world)) and not path.is_file():
        path = Path(f"{world}.world")
        if not path.exists():
            raise BadInput(unknown("world", str(world), built_in) + " (see `tickwork worlds`)")
    return read_source(path)


def call_with(
    function: Callable[..., Any], values: Mapping[str, Any], seed: int | None
) -> tuple[Any, dict[str, Any]]:
    """Give a function the values that it takes. Return its result, and the values left over."""
    signature = inspect.signature(function)
    takes_any = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())
    keywords = {name: name.replace("-", "_") for name in values}
    taken = {name for name in values if takes_any or keywords[name] in signature.parameters}
    arguments = {keywords[name]: python_value(values[name]) for name in values if name in taken}
    if seed is not None and "seed" in signature.parameters:
        arguments["seed"] = seed
    try:
        signature.bind(**arguments)
    except TypeError as error:
        raise BadInput(f"cannot call the function that builds the world: {error}") from None
    return function(**arguments), {n: value for n, value in values.items() if n not in taken}


class Typed(str):
    """A value as it was typed on the command line. A world file reads the text itself."""


def python_value(value: Any) -> Any:
    """What was typed as a number or a truth value becomes one. Anything else is left as it is."""
    if not isinstance(value, Typed):
        return value
    node = read_one(value) if re.fullmatch(r"[\w.+-]+", value) else None
    if isinstance(node, Number):
        return int(value) if re.fullmatch(r"[-+]?\d+", value) else float(node.value)
    return node.flag() if node and node.is_word("true", "false") else str(value)


def spot_in_model(error: BaseException) -> str | None:
    """The last line of a user's Python file that an exception came through, if it did."""
    spots = [
        f"{frame.f_code.co_filename}:{line}: in {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if _IS_MODEL in frame.f_globals
    ]
    return spots[-1] if spots else None


def describe_failure(error: BaseException) -> str:
    kind = None if isinstance(error, BadInput) else type(error).__name__
    kind = "out of memory" if isinstance(error, MemoryError) else kind
    return ": ".join(filter(None, [spot_in_model(error), kind, str(error)]))
