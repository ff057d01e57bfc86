"""A model's classes, ready to run: the adopted copies, with their fields, and the way in."""

import functools
import sys
import traceback
from collections.abc import Callable
from typing import Any

from tickwork.classes import api
from tickwork.classes.access import FieldAccess
from tickwork.classes.adoption import Adoption
from tickwork.classes.errors import ClassError
from tickwork.classes.fields import Field
from tickwork.classes.handles import Handle, handle, made
from tickwork.classes.layout import ClassLayout
from tickwork.classes.runtime.state import ANY_KIND, NO_AGENT, UNGUARDED, Callback, ClassRun
from tickwork.classes.tasks import LINE_BITS, enter
from tickwork.core.jit.fingerprint import fingerprint
from tickwork.core.kernel import COMPILED

KNOWN: dict[str, "Classes"] = {}
"""By identity. A world replays with the code that it ran, though its classes have since changed."""
_ENTRIES: dict[tuple[str, str], Callable[[ClassRun, int, int], None]] = {}
"""Each run of a sweep makes its classes anew, and machine code once loaded is never freed."""


@functools.lru_cache(maxsize=64)
def _latest(layout: ClassLayout, is_continuous: bool) -> "list[Classes]":
    return [Classes(layout, is_continuous)]


def classes_of(layout: ClassLayout, is_continuous: bool) -> "Classes":
    latest = _latest(layout, is_continuous)
    if not latest[0].adoption.is_current():
        latest[0] = Classes(layout, is_continuous)
    return latest[0]


class Classes:
    def __init__(self, layout: ClassLayout, is_continuous: bool) -> None:
        self.layout = layout
        own = {"_classes": self, "__module__": api.__name__}
        agent = type("Agent", (api.AgentInPlane if is_continuous else api.Agent,), own)
        place = type("Place", (api.PlaceInPlane if is_continuous else api.Place,), own)
        model = type("Model", (api.Model,), own)
        self.group, self.vector = type("Group", (api.Group,), own), type("list", (api.Vector,), own)
        adoption = self.adoption = Adoption({api.Agent: agent, api.Place: place, api.Model: model})
        self.model = adoption.of_class(layout.model)
        self.place = adoption.of_class(layout.place)
        if not issubclass(self.place, place):
            self.place = type("Place", (self.place, place), {})
        self.kinds = tuple(map(adoption.of_class, layout.kinds))
        other = type("Agent", (agent,), {"step": api.Model.setup, "__module__": api.__name__})
        self.agents = self.kinds + (other,) * (bool(layout.model.world) or not self.kinds)
        """With one more class for the kinds that the world language declares. Its step is empty."""
        for field in layout.fields.values():
            if field.is_reference:
                adoption.of_class(field.cell)
        adoption.finish(*layout.metrics)
        for cls, starts in layout.starts.items():
            for field in starts:
                holder = self.place if cls is layout.place else adoption.of_class(cls)
                setattr(holder, field.name, FieldAccess(field))
                shape = field.column, field.length, field.vector, field.cell.__name__
                is_plain = field.is_reference or field.cell in (int, float, bool)
                adoption.parts.append((cls.__name__, field.name, shape, is_plain or field.cell))
        adoption.parts.append(
            ([each.__name__ for each in self.agents], layout.metrics, is_continuous)
        )
        words = [list(each.values()) for each in layout.starts.values()]
        self.identity = fingerprint(*adoption.parts, repr(words))
        KNOWN[self.identity] = self

    def matching(self, kind: Any) -> tuple[Any, ...]:
        """The classes that something may have, if it is known to be of a class or like a handle."""
        kind = api.Agent if kind is None else type(kind) if isinstance(kind, Handle) else kind
        if not isinstance(kind, type):
            raise TypeError(f"expected a class of agents, not {kind!r:.60}")
        every = (*self.agents, self.place, self.model)
        if found := tuple(each for each in every if issubclass(each, kind)):
            return found
        raise TypeError(f"{kind.__name__} is not among the model's `kinds`")

    def mask_of(self, kind: Any) -> int:
        found = self.matching(kind)
        if found[0] not in self.agents:
            raise TypeError(f"{kind.__name__} is not a class of agents")
        return ANY_KIND if found == self.agents else sum(1 << self.kinds.index(k) for k in found)

    def number_of(self, kind: Any) -> int:
        if kind not in self.kinds:
            raise TypeError(f"{getattr(kind, '__name__', kind)} is not among the model's `kinds`")
        return self.kinds.index(kind)

    def store(self, run: ClassRun, field: Field, at: int, index: int, word: int | float) -> None:
        if run.guarded != UNGUARDED:
            row = index if field.owner == "agent" else NO_AGENT
            api.announce(run, Callback.WRITE + field.column + at, row)
        run._views[field.column + at][index] = word

    @functools.cached_property
    def entry(self) -> Callable[[ClassRun, int, int], None]:
        """`tasks.enter`, for this model."""
        if not COMPILED:
            return self._interpret
        from tickwork.classes.compiler.entry import compile_entry

        key = self.identity, repr(self.adoption.lines)
        if key not in _ENTRIES:
            _ENTRIES[key] = compile_entry(self)
        return _ENTRIES[key]

    def _interpret(self, run: ClassRun, task: int, ticks: int) -> None:
        run._handles = {}
        enter(handle(made(self.model, run), self.model, 0), task, ticks)

    def spot(self, run: ClassRun, error: BaseException | None = None) -> tuple[str, int]:
        """The user's file and line that raised an error, or that is making a change."""
        files = self.adoption.files
        if COMPILED:
            file, line = divmod(run.spot, 1 << LINE_BITS)
            return (files[file - 1], line) if file else (self.layout.model.__name__, 0)
        frames = (
            reversed(list(traceback.walk_tb(error.__traceback__)))
            if error
            else traceback.walk_stack(sys._getframe())
        )
        spots = ((frame.f_code.co_filename, line) for frame, line in frames)
        return next((each for each in spots if each[0] in files), (self.layout.model.__name__, 0))

    def blame(self, run: ClassRun, error: Exception) -> ClassError:
        cause = f"{type(error).__name__}: {error}" if str(error) else type(error).__name__
        if str(error).endswith(", got None") or "'NoneType' object has no" in cause:
            cause = "a value here is None; test it with `is not None` first"
        when = f"at tick {run.tick:,}" if run.tick else "in setup"
        return ClassError(f"{when}, {cause}", *self.spot(run, error))
