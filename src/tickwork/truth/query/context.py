"""What the compiled conditions and effects of one world share."""

import functools
from collections.abc import Callable
from typing import Any

from tickwork.core.errors import LimitExceeded
from tickwork.core.notation.attribute import Attribute
from tickwork.core.notation.symbols import Term
from tickwork.core.notation.syntax import Node
from tickwork.core.substrate import Batch, Stage
from tickwork.language.machine import Programs
from tickwork.language.programs import programs_for
from tickwork.truth.load.kinds import Kind
from tickwork.truth.query.bindings import Bindings
from tickwork.truth.rules.claims import Claims
from tickwork.truth.state import Truth

Step = Callable[[Bindings], object]


class Questions:
    """What observers may ask of minds. The minds replace these answers, which are for no minds."""

    believes: Callable[[Term, Batch], Any] = staticmethod(lambda term, batch: False)
    knows: Callable[[Node], Callable[[Batch], Any]] = staticmethod(lambda name: lambda batch: False)


class Context:
    def __init__(self, stage: Stage, truth: Truth, minds: Questions) -> None:
        self.minds = minds
        self.stage, self.vocabulary, self.truth = stage, stage.vocabulary, truth
        self.claims = Claims()
        self.kinds: list[Kind] = []
        self.give_values: Callable[[int, Any, list[Attribute]], None] = lambda *_: None
        """Starts the attributes of the newborn of a kind, given their rows, but for some."""
        self.refresh_terrain: Callable[[], None] = lambda: None
        """Brings the flags of blocked and opaque cells up to date."""
        self.follow_paths: Callable[[], None] = lambda: None
        """Makes the map's ways follow what `connect` and `disconnect` have written."""
        self.anyone_is_bounded = False
        """Whether any agent has `:carries`."""
        self.kernels: dict[Callable[..., Any], None] = {}
        """Those that the world's forms need. Only these are compiled."""

    @functools.cached_property
    def programs(self) -> Programs:
        """The code of the conditions and numbers that kernels evaluate."""
        return programs_for(self.vocabulary)

    def set_tick(self) -> None:
        """Kernels read it from truth, for their draws."""
        self.truth.tick = self.stage.tick

    def stopped(self, title: str, node: Node, cause: str) -> LimitExceeded:
        """The error for a number that a run cannot go on with."""
        where = f"{node.source.name}:{node.mistake(cause).line}"
        return LimitExceeded(f"at tick {self.stage.tick}, in {title} ({where}), {cause}")

    def needs(self, *kernels: Callable[..., Any]) -> None:
        self.kernels.update(dict.fromkeys(kernels))

    def step(self, kernel: Callable[..., Any], *arguments: Any) -> Step:
        """A kernel of truth and a table, with the rest of its arguments filled in."""
        self.needs(kernel)
        truth = self.truth
        return lambda table: kernel(truth, table, *arguments)

    def kind_of(self, atom: int) -> int:
        return [kind.atom for kind in self.kinds].index(atom)
