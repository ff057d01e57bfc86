"""The `.tick` file: magic, version, a JSON manifest, raw arrays, and a checksum of all of it."""

import ast
import contextlib
import math
import struct
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, BinaryIO, NamedTuple

import msgspec
import numpy as np
import xxhash
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from tickwork.core import limits
from tickwork.core.errors import BadInput, DamagedSave, Source
from tickwork.core.state import Snapshot, nest, part, raw_bytes
from tickwork.world.model.model import Model
from tickwork.world.persistence.history import Log

MAGIC = b"\x89TICK\r\n\x1a"
"""Like PNG's, it does not survive being taken for text."""
VERSION = 1

_PREAMBLE = struct.Struct("<8sQQ")
"""The magic, the version, and the length of the manifest."""
_CHECKSUM_BYTES = 16
_ALIGNMENT = 64
_BLOCK = 2**20
"""Small enough to be in the processor's cache still when it is written after being hashed."""


class _Array(msgspec.Struct, array_like=True):
    name: str
    dtype: str
    shape: tuple[Annotated[int, msgspec.Meta(ge=0)], ...]


class _Manifest(msgspec.Struct):
    source: Source
    values: dict[str, str]
    seed: Annotated[int, msgspec.Meta(ge=0, le=limits.SEED)] | None
    plugins: list[tuple[str, str]]
    commands: Log
    arrays: list[_Array]


class Save(NamedTuple):
    model: Model
    """Without its plugins, which a file cannot hold."""
    plugins: list[tuple[str, str]]
    """The role and the name of each."""
    log: Log
    state: Snapshot


def write_save(file: BinaryIO, model: Model, log: Log, state: Snapshot) -> None:
    arrays = nest("model", model.arrays) | nest("state", state)
    listed = [_Array(n, repr(dtype_to_descr(v.dtype)), v.shape) for n, v in arrays.items()]
    plugins = [(plugin.role, plugin.name) for plugin in model.plugins]
    manifest = _Manifest(model.source, dict(model.values), model.seed, plugins, log, listed)
    text = msgspec.json.encode(manifest)
    head = _PREAMBLE.pack(MAGIC, VERSION, len(text)) + text
    checksum = xxhash.xxh3_128()
    for section in (head, *map(raw_bytes, arrays.values())):
        blocks = (section[start : start + _BLOCK] for start in range(0, len(section), _BLOCK))
        for block in (*blocks, bytes(-len(section) % _ALIGNMENT)):
            checksum.update(block)
            file.write(block)
    file.write(checksum.digest())


def is_save(path: Path) -> bool:
    """By its name, or failing that by how it starts."""
    if path.suffix.lower() == ".tick" or not path.is_file():
        return path.suffix.lower() == ".tick"
    with contextlib.suppress(OSError), path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC
    return False


def read_save(path: Path) -> Save:
    """A save whose bytes are as they were written. What they mean is for substrates to check."""
    with refusing_damage(path):
        try:
            if path.stat().st_size < _PREAMBLE.size + _CHECKSUM_BYTES:
                raise DamagedSave("it is cut short")
            data = np.asarray(np.memmap(path, np.uint8, mode="c"))
        except OSError as error:
            raise BadInput(f"cannot read {path}: {error.strerror}") from None
        magic, version, length = _PREAMBLE.unpack_from(data.data)
        if magic != MAGIC:
            raise BadInput(f"{path} is not a Tickwork save")
        if version != VERSION:
            raise BadInput(f"{path} has format {version}, and this Tickwork reads format {VERSION}")
        body, checksum = data[:-_CHECKSUM_BYTES], data[-_CHECKSUM_BYTES:]
        if xxhash.xxh3_128_digest(body.data) != checksum.tobytes():
            raise DamagedSave("its checksum does not match, so it was cut short or changed")
        end = _PREAMBLE.size + length
        manifest = msgspec.json.decode(body[_PREAMBLE.size : end].data, type=_Manifest)
        arrays = _arrays(body, end, manifest.arrays)
    data_of_model = {name: values.copy() for name, values in part("model", arrays).items()}
    model = Model(manifest.source, manifest.values, manifest.seed, data_of_model)
    return Save(model, manifest.plugins, manifest.commands, part("state", arrays))


def _arrays(body: Any, offset: int, listed: list[_Array]) -> Mapping[str, Any]:
    arrays = {}
    for each in listed:
        offset += -offset % _ALIGNMENT
        dtype = descr_to_dtype(ast.literal_eval(each.dtype))
        if dtype.hasobject or not dtype.itemsize:
            raise DamagedSave(f"its field {each.name!r} is not plain data")
        size = math.prod(each.shape) * dtype.itemsize
        arrays[each.name] = body[offset : offset + size].view(dtype).reshape(each.shape)
        offset += size
    return arrays


@contextlib.contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    """Contents that cannot even be checked, such as arrays of unequal length, are damage too."""
    try:
        yield
    except DamagedSave as error:
        raise DamagedSave(f"{path} is damaged: {error}") from None
    except BadInput:
        raise
    except (
        ValueError,
        TypeError,
        LookupError,
        ArithmeticError,
        SyntaxError,
        RecursionError,
    ) as error:
        raise DamagedSave(f"{path} is damaged: {error}") from error
