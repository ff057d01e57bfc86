"""Columns for analysis: Arrow's types for metrics, and CSV that a spreadsheet takes as it is."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from typing import Any

_NOT_TEXT_TO_A_SPREADSHEET = re.compile(r"\s*[=+\-@]|[\t\r]|\d[\d\s.,:/%e+-]*$")


def schema_of(sample: Mapping[str, Any]) -> Any:
    """A metric always gives an int or always a float, so one row settles the types."""
    import pyarrow as pa

    types = {int: pa.int64(), float: pa.float64(), str: pa.string()}
    return pa.schema([(name, types[type(value)]) for name, value in sample.items()])


def csv_lines(rows: Iterable[Iterable[Any]]) -> bytes:
    """Text that would be run as a formula, or read as a number or date, gets a leading `'`."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def _cell(value: Any) -> Any:
    is_at_risk = isinstance(value, str) and _NOT_TEXT_TO_A_SPREADSHEET.match(value)
    return f"'{value}" if is_at_risk else value
