"""Columns for analysis: Arrow's types for metrics, and CSV that a spreadsheet takes as it is."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Mapping
from typing import Any

_MONTH = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    "|oct(ober)?|nov(ember)?|dec(ember)?"
)
_FIGURES = r"[\d\s.,:/%()$€£¥+-]"
_NOT_KEPT_AS_TEXT = re.compile(
    rf"""\s*[=+\-@] | [\t\r]                                     # a formula
    | (?=.*\d) {_FIGURES}*                                     # a number, a date or a time
      (({_MONTH}|(?<=\d)[et]){_FIGURES}*)? ((?<=[\d\s])[ap]m?)? $
    | \s*(true|false)\s*$ | \#[a-z/0]+[!?]$ | \#n/a$              # a constant""",
    re.IGNORECASE | re.VERBOSE,
)
_SHOWN_AS_WRITTEN = re.compile(r"(0|[1-9]\d{0,8})(\.\d{0,5}[1-9])?")


def schema_of(sample: Mapping[str, Any]) -> Any:
    """A metric always gives an int or always a float, so one row settles the types."""
    import pyarrow as pa

    types = {bool: pa.bool_(), int: pa.int64(), float: pa.float64(), str: pa.string()}
    return pa.schema([(name, types[type(value)]) for name, value in sample.items()])


def csv_lines(rows: Iterable[Iterable[Any]]) -> bytes:
    """Text that would be run as a formula, or turned into a number or date, gets a leading `'`."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def as_csv_file(lines: bytes) -> bytes:
    """Without a byte-order mark, Excel reads any letter beyond ASCII in the local code page."""
    return lines if lines.isascii() else codecs.BOM_UTF8 + lines


def _cell(value: Any) -> Any:
    is_at_risk = isinstance(value, str) and _NOT_KEPT_AS_TEXT.match(value)
    return f"'{value}" if is_at_risk and not _SHOWN_AS_WRITTEN.fullmatch(value) else value
