"""What a user's daemon or percept filter is handed: the percepts of this tick, in batches."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tickwork.core.errors import BadInput
from tickwork.core.notation.symbols import Scope, Term
from tickwork.core.substrate import Batch, Stage
from tickwork.world.plugins.now import Binder, Rows
from tickwork.world.queries import read_text

if TYPE_CHECKING:
    from tickwork.embodiment.sensing.python_hooks import PythonHooks


class Senses(Binder):
    """In a term, `self` is whoever perceives it."""

    def __init__(
        self, stage: Stage, components: Mapping[str, Any], queue: "PythonHooks", source: int
    ) -> None:
        super().__init__(stage, components)
        self._queue, self._source = queue, source

    def show(self, who: str, term: str, rows: Rows | None = None) -> None:
        """For each of the rows, give a percept to an agent, who is a variable or a name."""
        batch, scope = self._given(rows)
        agent = self._stage.vocabulary.bound_argument(read_text(who, "agent"), "agent", scope)
        batch = Batch(batch.rows, {**batch.columns, "self": batch.column(agent)})
        self._queue.invent(batch, self._term(term, scope), self._source)

    def perceived(self, pattern: str) -> Rows:
        """The percepts that fit, with their perceivers in `?self`. Their endings are among them."""
        scope = {"self": "agent", "?self": "agent"}
        term = self._stage.vocabulary.term(read_text(pattern, "percept"), scope)
        batch = self._queue.matching(term)
        perceivers = batch.column("self")
        batch = batch.select(batch.columns.get("?self", perceivers) == perceivers)
        del scope["self"]
        columns = {**batch.columns, "?self": batch.column("self")}
        return Perceived(self._stage, Batch(batch.rows, columns), scope, self)

    def drop(self, rows: Rows) -> None:
        self._queue.drop(self._own(rows))

    def rewrite(self, rows: Rows, term: str) -> None:
        """Replace each of these percepts. Do it twice to replace one by two."""
        self._queue.rewrite(self._own(rows), self._term(term, rows.scope))

    def _own(self, rows: Rows) -> Batch:
        if not isinstance(rows, Perceived) or rows.senses is not self:
            raise BadInput("only rows that 'perceived' gave in this call can be changed")
        return self._given(rows)[0]

    def _term(self, text: str, scope: Scope) -> Term:
        node = read_text(text, "percept")
        return self._stage.vocabulary.bound_term(node, {**scope, "self": "agent"})


class Perceived(Rows):
    def __init__(self, stage: Stage, batch: Batch, scope: Scope, senses: Senses) -> None:
        super().__init__(stage, batch, scope)
        self.senses = senses

    @property
    def ended(self) -> Any:
        """Which rows say that the fact is no longer so."""
        return self.batch.columns["ended"]
