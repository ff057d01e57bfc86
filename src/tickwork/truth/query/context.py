"""What the compiled conditions and effects of one world share."""

from collections.abc import Callable
from typing import Any

from tickwork.core.notation.symbols import Term
from tickwork.core.notation.syntax import Node
from tickwork.core.substrate import Batch, Stage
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
        self.give_values: Callable[[int, Any], None] = lambda kind, rows: None
        """Starts the attributes of the newborn of a kind, given their rows."""
        self.anyone_is_bounded = False
        """Whether any agent has `:carries`."""
        self.kernels: dict[Callable[..., Any], None] = {}
        """Those that the world's forms need. Only these are compiled."""

    def needs(self, *kernels: Callable[..., Any]) -> None:
        self.kernels.update(dict.fromkeys(kernels))

    def step(self, kernel: Callable[..., Any], *arguments: Any) -> Step:
        """A kernel of truth and a table, with the rest of its arguments filled in."""
        self.needs(kernel)
        truth = self.truth
        return lambda table: kernel(truth, table, *arguments)

    def kind_of(self, atom: int) -> int:
        return [kind.atom for kind in self.kinds].index(atom)
