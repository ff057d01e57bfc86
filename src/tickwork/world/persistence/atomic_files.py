"""Writing files so that a kill or a full disk loses nothing that was whole."""

import contextlib
import os
import secrets
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from tickwork.core.errors import BadInput


class CannotWrite(BadInput, OSError):
    """A file that was asked for could not be written."""


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Name the file in any failure of the system's to write it."""
    try:
        yield
    except CannotWrite:
        raise
    except OSError as error:
        raise CannotWrite(f"cannot write {path}: {error.strerror or error}") from None


def is_stream(path: Path) -> bool:
    """Whether this is a device or a pipe, which must be written to and never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


def check_writable(path: Path) -> None:
    """Fail now rather than at the end of a long run."""
    with writing(path):
        if path.is_dir():
            raise CannotWrite(f"cannot write {path}: it is a folder")
        outputs = (os.fstat(each.fileno()) for each in (sys.__stdout__, sys.__stderr__) if each)
        if path.is_file() and any(os.path.samestat(path.stat(), each) for each in outputs):
            raise CannotWrite(
                f"cannot write {path}: output is redirected to the same file; "
                "name a file of its own, or use a pipe"
            )
        if not is_stream(path):
            probe = _beside(path.resolve())
            probe.touch()
            probe.unlink()


@contextlib.contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and on disk."""
    path = Path(path)
    with writing(path):
        if is_stream(path):
            with path.open("wb") as file:
                yield file
            return
        target = path.resolve()
        draft = _beside(target)
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def is_draft(path: Path) -> bool:
    """Whether this is what a kill in the middle of `replacing` leaves behind."""
    return path.name.startswith(".") and path.suffix == ".draft"


def remove_drafts(path: Path) -> None:
    """Clear away what kills have left of earlier attempts to write this file."""
    target = path.resolve()
    with writing(path):
        for each in filter(is_draft, target.parent.iterdir()):
            if each.name.startswith(_draft_prefix(target)):
                each.unlink()


def _beside(path: Path) -> Path:
    return path.with_name(f"{_draft_prefix(path)}{secrets.token_hex(4)}.draft")


def _draft_prefix(path: Path) -> str:
    """Short enough for any file system, and another for each name."""
    return f".{path.name[:40]}.{zlib.crc32(os.fsencode(path.name)):08x}"


class LineFile:
    """A file that grows by whole lines. Opening it drops a last line that was cut short."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with writing(path):
            self._file = path.open("ab", buffering=0)
            self._length = sum(map(len, whole_lines(path)))
            self._trim()

    def append(self, lines: bytes) -> None:
        """Add all of the lines, or none of them."""
        with writing(self.path):
            try:
                rest = memoryview(lines)
                while rest:
                    rest = rest[self._file.write(rest) :]
            except OSError:
                self._trim()
                raise
        self._length += len(lines)

    def sync(self) -> None:
        if self.path.is_file():
            with writing(self.path):
                os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()

    def _trim(self) -> None:
        if self.path.is_file():
            self._file.truncate(self._length)


def whole_lines(path: Path) -> Iterator[bytes]:
    if path.is_file():
        with path.open("rb") as file:
            yield from (line for line in file if line.endswith(b"\n"))


_JSON = msgspec.json.Encoder(enc_hook=lambda numpy_value: numpy_value.tolist())


def json_lines(values: Iterable[Any]) -> bytes:
    """Strict JSON, one value a line: NumPy's values become plain ones, and NaN becomes null."""
    return b"".join(msgspec.json.format(_JSON.encode(value), indent=0) + b"\n" for value in values)
