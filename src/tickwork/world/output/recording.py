"""Traces and metrics, streamed to disk as a run goes.

Lines gather in a file beside the one that was asked for, and take its place when the run ends. So
a run that is killed leaves the old file as it was, and all its own whole lines in the partial one.
"""

import contextlib
import itertools
import math
import time
from collections.abc import Generator, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO, Self

import xxhash

from tickwork.core.errors import BadInput
from tickwork.core.substrate import Event
from tickwork.world.output.tables import as_csv_file, csv_lines, schema_of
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
    """Given the `mark` of an earlier run, it keeps what that run had written by then."""

    def __init__(self, path: Path, mark: str | None, heading: bytes = b"") -> None:
        self.path = path if is_stream(path) else path.resolve()
        self._waiting: list[Any] = []
        self._flushed = time.monotonic()
        self._length, self._hash = 0, xxhash.xxh3_64()
        self.partial = path if is_stream(path) else self.path.with_name(self._partial_name())
        with replacing(self.partial) as file:
            if mark is None or not (self.partial.is_file() or self.path.is_file()):
                self._start(file, [heading])
            elif not any(self._continues(file, lines, mark) for lines in self._earlier_files()):
                cause = "it does not hold what the saved run wrote there"
                raise BadInput(
                    f"cannot go on with {self.path}: {cause}; move it, or give another name"
                )
        self._journal = LineFile(self.partial)

    def mark(self) -> str:
        """Stands for all that has been added. That is now on disk, so no save is ahead of it."""
        self._flush()
        self._journal.sync()
        return self._mark

    @property
    def _mark(self) -> str:
        return f"{self._length} {self._hash.hexdigest()}"

    def _start(self, file: BinaryIO, lines: Iterable[bytes], length: float = math.inf) -> None:
        for line in itertools.takewhile(lambda _: self._length < length, lines):
            file.write(self._counted(line))

    def _continues(self, file: BinaryIO, lines: Generator[bytes, None, None], mark: str) -> bool:
        """Windows will not replace a file that is open, so the lines are closed before that."""
        file.seek(0)
        file.truncate()
        self._length, self._hash = 0, xxhash.xxh3_64()
        with contextlib.closing(lines), contextlib.suppress(ValueError):
            self._start(file, lines, int(mark.partition(" ")[0]))
        return self._mark == mark

    def _earlier_files(self) -> Iterator[Generator[bytes, None, None]]:
        yield whole_lines(self.partial)
        yield self._published_lines()

    def _counted(self, lines: bytes) -> bytes:
        self._length += len(lines)
        self._hash.update(lines)
        return lines

    def add(self, rows: list[Any]) -> None:
        self._waiting += rows
        if len(self._waiting) >= _FLUSH_ROWS or time.monotonic() > self._flushed + _FLUSH_SECONDS:
            self._flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            self.mark()
        finally:
            self._journal.close()
        if failure is None and self.partial != self.path:
            with writing(self.path):
                self._publish()

    def _flush(self) -> None:
        rows, self._waiting, self._flushed = self._waiting, [], time.monotonic()
        for start in range(0, len(rows), _FLUSH_ROWS):
            self._journal.append(self._counted(self._encode(rows[start : start + _FLUSH_ROWS])))

    def _partial_name(self) -> str:
        return f"{self.path.name}.partial"

    def _published_lines(self) -> Generator[bytes, None, None]:
        return whole_lines(self.path)

    def _publish(self) -> None:
        publish(self.partial, self.path)

    def _encode(self, rows: list[Any]) -> bytes:
        raise NotImplementedError


class Trace(Stream):
    """One JSON object for each event."""

    def _encode(self, rows: list[Event]) -> bytes:
        return json_lines(rows)


class CsvRecord(Stream):
    """A row for each tick: the tick, then the metrics in the order of `sample`."""

    def __init__(self, path: Path, mark: str | None, sample: Mapping[str, Any]) -> None:
        self._sample = {"tick": 0, **sample}
        super().__init__(path, mark, self._heading(self._sample))

    def _heading(self, names: Iterable[str]) -> bytes:
        return as_csv_file(csv_lines([names]))

    def _encode(self, rows: list[Any]) -> bytes:
        return csv_lines(rows)


class ParquetRecord(CsvRecord):
    """Parquet cannot be read until its last byte is written, so the rows wait as CSV."""

    def _partial_name(self) -> str:
        return f"{self.path.name}.partial.csv"

    def _published_lines(self) -> Generator[bytes, None, None]:
        import pyarrow.parquet as pq

        if self.path.exists():
            with pq.ParquetFile(self.path) as file:
                yield self._heading(file.schema_arrow.names)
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
