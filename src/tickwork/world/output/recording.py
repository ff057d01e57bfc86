"""Traces and metrics, streamed to disk as a run goes.

Lines gather in a file beside the one that was asked for, and take its place when the run ends. So
a run that is killed leaves the old file as it was, and all its own whole lines in the partial one.
"""

import itertools
import json
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from tickwork.core.errors import BadInput
from tickwork.core.substrate import Event
from tickwork.world.output.tables import csv_lines, schema_of
from tickwork.world.persistence.atomic_files import (
    LineFile,
    is_stream,
    json_lines,
    publish,
    replacing,
    whole_lines,
    writing,
)

_FLUSH_SECONDS = 0.5
_FLUSH_ROWS = 4096


class Stream:
    """With `resume_at`, it keeps what an earlier run wrote up to that tick."""

    def __init__(self, path: Path, resume_at: int | None, heading: bytes = b"") -> None:
        self.path = path if is_stream(path) else path.resolve()
        self._waiting: list[Any] = []
        self._flushed = time.monotonic()
        self.partial = path if is_stream(path) else self.path.with_name(self._partial_name())
        with replacing(self.partial) as file:
            file.write(heading)
            if resume_at is not None:
                earlier = self._earlier_lines(heading)
                file.writelines(itertools.takewhile(lambda s: self._tick(s) <= resume_at, earlier))
        self._journal = LineFile(self.partial)

    def add(self, rows: list[Any]) -> None:
        self._waiting += rows
        if len(self._waiting) >= _FLUSH_ROWS or time.monotonic() > self._flushed + _FLUSH_SECONDS:
            self._flush()

    def sync(self) -> None:
        """Put all so far on disk, so that a save made next is never ahead of it."""
        self._flush()
        self._journal.sync()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            self.sync()
        finally:
            self._journal.close()
        if failure is None and self.partial != self.path:
            with writing(self.path):
                self._publish()

    def _flush(self) -> None:
        rows, self._waiting, self._flushed = self._waiting, [], time.monotonic()
        for start in range(0, len(rows), _FLUSH_ROWS):
            self._journal.append(self._encode(rows[start : start + _FLUSH_ROWS]))

    def _earlier_lines(self, heading: bytes) -> Iterator[bytes]:
        lines = whole_lines(self.partial) if self.partial.exists() else self._published_lines()
        try:
            if heading and next(lines, heading) != heading:
                raise ValueError("its columns are not this world's metrics")
            for line in lines:
                self._tick(line)
                yield line
        except (ValueError, LookupError, TypeError) as error:
            raise BadInput(f"cannot go on with {self.path}: {error}") from None

    def _partial_name(self) -> str:
        return f"{self.path.name}.partial"

    def _published_lines(self) -> Iterator[bytes]:
        return whole_lines(self.path)

    def _publish(self) -> None:
        publish(self.partial, self.path)

    def _encode(self, rows: list[Any]) -> bytes:
        raise NotImplementedError

    def _tick(self, line: bytes) -> int:
        raise NotImplementedError


class Trace(Stream):
    """One JSON object for each event."""

    def _encode(self, rows: list[Event]) -> bytes:
        return json_lines(rows)

    def _tick(self, line: bytes) -> int:
        return int(json.loads(line)["tick"])


class CsvRecord(Stream):
    """A row for each tick: the tick, then the metrics in the order of `sample`."""

    def __init__(self, path: Path, resume_at: int | None, sample: Mapping[str, Any]) -> None:
        self._sample = {"tick": 0, **sample}
        super().__init__(path, resume_at, csv_lines([self._sample]))

    def _encode(self, rows: list[Any]) -> bytes:
        return csv_lines(rows)

    def _tick(self, line: bytes) -> int:
        return int(line.split(b",")[0])


class ParquetRecord(CsvRecord):
    """Parquet cannot be read until its last byte is written, so the rows wait as CSV."""

    def _partial_name(self) -> str:
        return f"{self.path.name}.partial.csv"

    def _published_lines(self) -> Iterator[bytes]:
        import pyarrow.parquet as pq

        if self.path.exists():
            with pq.ParquetFile(self.path) as file:
                yield csv_lines([file.schema_arrow.names])
                for batch in file.iter_batches():
                    rows = zip(*batch.to_pydict().values(), strict=True)
                    yield from csv_lines(rows).splitlines(keepends=True)

    def _publish(self) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        schema, readers = schema_of(self._sample), list(map(type, self._sample.values()))
        lines = itertools.islice(whole_lines(self.partial), 1, None)
        with replacing(self.path) as file, pq.ParquetWriter(file, schema) as writer:
            while rows := [line.split(b",") for line in itertools.islice(lines, 8 * _FLUSH_ROWS)]:
                columns = zip(readers, zip(*rows, strict=True), strict=True)
                writer.write_table(pa.table([list(map(*each)) for each in columns], schema=schema))
        self.partial.unlink()


def record_format(path: Path) -> type[CsvRecord]:
    formats = {".csv": CsvRecord, ".parquet": ParquetRecord}
    kind = CsvRecord if is_stream(path) else formats.get(path.suffix.lower())
    if kind is None:
        raise BadInput(f"cannot record to {path}: its name must end in .csv or .parquet")
    return kind
