"""A sweep's folder. Runs go into a journal as they finish, and the tables are made from that."""

import contextlib
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from tickwork.core.errors import BadInput
from tickwork.experiments.design import OWN_COLUMNS, Design, Run
from tickwork.experiments.workers import RunResult
from tickwork.world.model.model import written
from tickwork.world.output.tables import as_csv_file, csv_lines, schema_of
from tickwork.world.persistence.atomic_files import (
    LineFile,
    is_draft,
    json_lines,
    replacing,
    whole_lines,
    writing,
)

JOURNAL = "journal.jsonl"

_ROW_GROUP = 2**16
_DECODER = msgspec.json.Decoder(RunResult)


def claim(folder: Path, identity: dict[str, Any]) -> None:
    """Take an empty folder, or one that holds this very sweep."""
    path = folder / "sweep.json"
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        if not all(map(is_draft, folder.iterdir())):
            raise BadInput(f"{folder} holds other files; give an empty or a new folder")
        with replacing(path) as file:
            file.write(json_lines([identity]))
    try:
        found = msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
    except msgspec.DecodeError as error:
        raise BadInput(f"{path} is not a sweep's: {error}") from None
    for what, value in json.loads(json_lines([identity])).items():
        if found.get(what) != value:
            raise BadInput(
                f"{folder} holds a sweep that differs in its {what}; give another folder"
            )


class Results:
    def __init__(self, folder: Path, design: Design) -> None:
        self.folder, self.design = folder, design
        self._path = folder / JOURNAL
        self._journal = LineFile(self._path)
        self._columns = {name: design.column(name) for name in design.vary}

    def add(self, outcome: RunResult) -> None:
        self._journal.append(msgspec.json.encode(outcome) + b"\n")

    def close(self) -> None:
        self._journal.sync()
        self._journal.close()

    def succeeded(self) -> set[int]:
        return {outcome.number for _, outcome in self._entries() if outcome.error is None}

    def outcomes(self) -> Iterator[tuple[Run, RunResult]]:
        """The latest outcome of each run that has one, in the order of the design."""
        offsets = {outcome.number: offset for offset, outcome in self._entries()}
        with self._path.open("rb") as file:
            for run in self.design.runs():
                if run.number in offsets:
                    file.seek(offsets[run.number])
                    yield run, _DECODER.decode(file.readline())

    def _entries(self) -> Iterator[tuple[int, RunResult]]:
        """A line that a power cut has spoilt is passed over, and its run is done again."""
        offset = 0
        for line in whole_lines(self._path):
            with contextlib.suppress(msgspec.DecodeError, UnicodeDecodeError):
                yield offset, _DECODER.decode(line)
            offset += len(line)

    def key(self, run: Run) -> dict[str, Any]:
        """The cells that name a run's combination."""
        return {name: self._columns[name][written(value)] for name, value in run.values.items()}

    def write_tables(self) -> Any:
        """Write `runs.parquet`, `runs.csv` and `series.parquet`, and return the first."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        rows, metrics = [], dict[str, int | float]()
        for run, outcome in self.outcomes():
            own = (run.seed, outcome.tick, outcome.digest, outcome.error)
            own_cells = dict(zip(OWN_COLUMNS, own, strict=True))
            rows.append(self.key(run) | own_cells | self._renamed(outcome.metrics))
            for name, value in self._renamed(outcome.metrics).items():
                metrics[name] = metrics.get(name, 0) + (0 if isinstance(value, int) else 0.0)
        keys = {name: next(iter(cells.values())) for name, cells in self._columns.items()}
        keys |= {"seed": 0, "tick": 0}
        cells = keys | {"digest": ""} | metrics | {"error": ""}
        runs = pa.Table.from_pylist(rows, schema_of(cells))
        with replacing(self.folder / "runs.parquet") as file:
            pq.write_table(runs, file)
        with replacing(self.folder / "runs.csv") as file:
            lines = csv_lines([runs.column_names, *map(dict.values, runs.to_pylist())])
            file.write(as_csv_file(lines))
        schema = schema_of(keys | metrics)
        with (
            replacing(self.folder / "series.parquet") as file,
            pq.ParquetWriter(file, schema) as writer,
        ):
            for columns in self._series(schema.names):
                writer.write_table(pa.table(columns, schema))
        return runs

    def _series(self, names: list[str]) -> Iterator[dict[str, list[Any]]]:
        """Columns with a row for each recorded tick of each run, a row group at a time."""
        columns: dict[str, list[Any]] = {name: [] for name in names}
        for run, outcome in self.outcomes():
            ticks = outcome.series.pop("tick", [])
            varying = {"tick": ticks} | self._renamed(outcome.series)
            constant = self.key(run) | {"seed": run.seed}
            for name, column in columns.items():
                column += varying.get(name) or itertools.repeat(constant.get(name), len(ticks))
            if len(columns["tick"]) >= _ROW_GROUP:
                yield columns
                columns = {name: [] for name in names}
        yield columns

    def _renamed(self, metrics: dict[str, Any]) -> dict[str, Any]:
        """A metric gives way to a parameter, or a fixed column, of the same name."""
        taken = (*OWN_COLUMNS, *self.design.vary)
        return {f"metric.{n}" if n in taken else n: value for n, value in metrics.items()}
