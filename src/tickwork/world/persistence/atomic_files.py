"""Writing files so that a kill or a full disk loses nothing that was whole."""

import contextlib
import os
import secrets
import shutil
import sys
import zlib
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import filelock
import msgspec

from tickwork.core.errors import BadInput
from tickwork.world.persistence.save import is_save

_SOURCE_SUFFIXES = (".py", ".world")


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


def _protect(path: Path, with_a_save: bool) -> None:
    """No output replaces a source, and only a save replaces a save."""
    if any(each.suffix.lower() in _SOURCE_SUFFIXES for each in (path, path.resolve())):
        raise CannotWrite(f"cannot write {path}: a .py or .world file is never overwritten")
    if path.is_file() and is_save(path) and not with_a_save:
        raise CannotWrite(f"cannot write {path}: it is a save, and would be overwritten")


def publish(draft: Path, path: Path) -> None:
    """Put a finished file in the place of whatever is at `path`."""
    if path.exists():
        _protect(path, is_save(draft))
        shutil.copymode(path, draft)
    draft.replace(path.resolve())


@contextlib.contextmanager
def exclusively(path: Path) -> Iterator[None]:
    """Keep other runs from writing a file. The system frees the lock of a run that is killed."""
    target = path.resolve()
    marker = target.with_name(f"{_draft_prefix(target)}.lock")
    with writing(path):
        try:
            lock = filelock.FileLock(marker).acquire(blocking=False)
        except filelock.Timeout:
            raise CannotWrite(f"cannot write {path}: another run is writing it") from None
    with lock:
        try:
            yield
        finally:
            with contextlib.suppress(OSError):  # Windows deletes it only once it is released.
                marker.unlink()


def check_writable(path: Path, with_a_save: bool = False) -> None:
    """Fail now rather than at the end of a long run."""
    with writing(path):
        _protect(path, with_a_save)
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
        draft = _beside(path.resolve())
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            publish(draft, path)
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


def whole_lines(path: Path) -> Generator[bytes, None, None]:
    if path.is_file():
        with path.open("rb") as file:
            yield from (line for line in file if line.endswith(b"\n"))


_JSON = msgspec.json.Encoder(enc_hook=lambda numpy_value: numpy_value.tolist())


def json_lines(values: Iterable[Any]) -> bytes:
    """Strict JSON, one value a line: NumPy's values become plain ones, and NaN becomes null."""
    return b"".join(msgspec.json.format(_JSON.encode(value), indent=0) + b"\n" for value in values)
