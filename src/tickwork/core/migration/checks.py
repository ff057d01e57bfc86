"""The checks of a save that follow from the marks on its fields. Kernels check no index."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tickwork.core.marks import Refers
from tickwork.core.migration.fields import SavedField, Shape, fields_of, owners_of
from tickwork.core.migration.legend import Legend
from tickwork.core.notation.soundness import require_literals
from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.notation.terms import AGENT, PLACE
from tickwork.core.state import Tables, require, require_within, stored

Check = Callable[[Any, Callable[[], Any]], None]
"""Takes the values of a field, and a way to find the owner of each. Raises `DamagedSave`."""


class FieldChecks:
    """What the values of marked fields may be, in one world."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        legend: Legend,
        sizes: Mapping[str, int] = {},
        checks: Mapping[str, Check] = {},
    ) -> None:
        """`sizes` and `checks` are for what the legend cannot say, such as the number of rows."""
        self._vocabulary, self._legend = vocabulary, legend
        self._sizes, self._checks = sizes, checks

    def check(self, tables: Tables, snapshot: Mapping[str, Any]) -> None:
        fields = list(fields_of(tables))
        self.check_shapes(fields, snapshot)
        self.check_references(fields, snapshot)

    def check_shapes(self, fields: list[SavedField], snapshot: Mapping[str, Any]) -> None:
        for field in fields:
            if field.shape is not Shape.OPAQUE:
                self._check_shape(field, snapshot)

    def check_references(self, fields: list[SavedField], snapshot: Mapping[str, Any]) -> None:
        """All shapes must have been checked, since a check of values may rely on any of them."""
        for field in (each for each in fields if each.shape is not Shape.OPAQUE):
            cells, lengths = snapshot[field.cells], snapshot.get(f"{field.name}.lengths")
            for column, refers in field.references():
                values = cells[column] if column else cells
                if refers.to in self._checks:
                    self._checks[refers.to](values, lambda: owners_of(values.shape, lengths))  # noqa: B023
                else:
                    self.check_values(refers, values, ".".join(filter(None, (field.name, column))))

    def _check_shape(self, field: SavedField, snapshot: Mapping[str, Any]) -> None:
        cells = stored(snapshot, field.cells, field.blank.dtype, field.blank.ndim)
        sizes = tuple(map(self._size, field.marks.axes))
        if field.shape is Shape.LISTS:
            lengths = stored(snapshot, f"{field.name}.lengths", np.int32, 1)
            require((lengths >= 0).all() and lengths.sum() == len(cells), field.name)
            require(
                not sizes or len(lengths) in (sizes[0], *[0] * field.marks.optional), field.name
            )
        elif sizes and not (field.marks.optional and len(cells) == 0):
            require(cells.shape == (*sizes, *field.blank.shape[len(sizes) :]), field.name)

    def check_values(self, refers: Refers, values: Any, what: str) -> None:
        if refers.to == "literal":
            require((values >= 0) | (values == refers.least), what)
            require_literals(self._vocabulary, values[values >= 0])
        elif refers.to == "atom":
            atoms = np.ascontiguousarray(values)
            is_word = (atoms >= refers.least) & (atoms < len(self._legend.words))
            is_place = (atoms >= PLACE) & (atoms < PLACE + self._size("place"))
            require(is_word | is_place | (atoms >= AGENT), what)
        else:
            # A row that is not in use is all zero, even where there is nothing to refer to.
            require_within(values, refers.least, max(self._size(refers.to), 1), what)

    def _size(self, numbering: str) -> int:
        return self._sizes[numbering] if numbering in self._sizes else self._legend.size(numbering)
