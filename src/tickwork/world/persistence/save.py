"""The `.tick` file: magic, version, a JSON manifest, raw arrays, and a checksum of all of it."""

import ast
import contextlib
import math
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, BinaryIO, NamedTuple

import msgspec
import numpy as np
import xxhash
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from tickwork.core import limits
from tickwork.core.errors import BadInput, DamagedSave, Source, refusing_damage
from tickwork.core.migration.firsts import Firsts
from tickwork.core.migration.legend import Legend
from tickwork.core.release import VERSION
from tickwork.core.sections import bytes_of
from tickwork.core.state import nest, part, require
from tickwork.core.substrate import Roster
from tickwork.world.model.model import Model, Plugin
from tickwork.world.persistence.history import History, Log, Origin, Reload

MAGIC = b"\x89TICK\r\n\x1a"
"""Like PNG's, it does not survive being taken for text."""
FORMAT = 2

_PREAMBLE = struct.Struct("<8sQQ")
"""The magic, the format, and the length of the manifest."""
_CHECKSUM_BYTES = 16
_ALIGNMENT = 64
_BLOCK = 2**20
"""Small enough to be in the processor's cache still when it is written after being hashed."""

_Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
_Seed = Annotated[int, msgspec.Meta(ge=0, le=limits.SEED)]


class _Array(msgspec.Struct, array_like=True):
    name: str
    dtype: str
    shape: tuple[Annotated[int, msgspec.Meta(ge=0)], ...]


class _Model(msgspec.Struct):
    """Models share texts and data, since most reloads change neither."""

    source: _Count
    values: dict[str, str]
    seed: _Seed | None
    plugins: list[tuple[str, str]]
    data: dict[str, str]
    """For each name that forms use, that of its array in the file."""
    first_seed: _Seed | None = None
    roster: tuple[tuple[tuple[_Count, _Count], ...], _Count, Firsts] | None = None


class _Reload(msgspec.Struct):
    tick: _Count
    renames: dict[str, str]
    drop: tuple[str, ...]


class _Manifest(msgspec.Struct):
    release: str
    sources: list[Source]
    models: list[_Model]
    """The first, and then that of each reload."""
    reloads: list[_Reload]
    commands: Log
    legend: Legend | None
    origin: tuple[_Count, _Count, str] | None
    notes: dict[str, str]
    arrays: list[_Array]


class _Format1(msgspec.Struct):
    source: Source
    values: dict[str, str]
    seed: _Seed | None
    plugins: list[tuple[str, str]]
    commands: Log
    arrays: list[_Array]

    def as_today(self) -> _Manifest:
        names = (each.name for each in self.arrays if each.name.startswith("model."))
        data = {name.removeprefix("model."): name for name in names}
        model = _Model(0, self.values, self.seed, self.plugins, data)
        return _Manifest(
            "0.1", [self.source], [model], [], self.commands, None, None, {}, self.arrays
        )


class Save(NamedTuple):
    model: Model
    """Its plugins, and those of the reloads, have names but no code."""
    history: History
    state: dict[str, Any]
    """A snapshot. One that is to be written may be `Sections`."""
    legend: Legend | None
    """Format 1 has none."""
    release: str = VERSION
    notes: Mapping[str, str] = {}
    """Whatever the program that saved it wished to remember."""


def write_save(file: BinaryIO, save: Save) -> None:
    history, sources, data = save.history, dict[Source, int](), dict[int, tuple[str, Any]]()

    def listed(model: Model) -> _Model:
        names = {
            name: data.setdefault(id(values), (f"data.{len(data)}", values))[0]
            for name, values in model.arrays.items()
        }
        plugins = [(plugin.role, plugin.name) for plugin in model.plugins]
        source = sources.setdefault(model.source, len(sources))
        rest = model.first_seed, model.roster
        return _Model(source, dict(model.values), model.seed, plugins, names, *rest)

    models = [listed(each) for each in (*(r.before for r in history.reloads), save.model)]
    origin = history.origin if history.origin and not history.origin.is_reachable else None
    arrays = dict(data.values()) | nest("state", save.state)
    arrays |= nest("origin", origin.state) if origin else {}
    manifest = _Manifest(
        save.release,
        list(sources),
        models,
        [_Reload(each.tick, dict(each.renames), each.drop) for each in history.reloads],
        history.log,
        save.legend,
        (origin.tick, origin.reloads, origin.release) if origin else None,
        dict(save.notes),
        [_Array(n, repr(dtype_to_descr(v.dtype)), v.shape) for n, v in arrays.items()],
    )
    text = msgspec.json.encode(manifest)
    head = _PREAMBLE.pack(MAGIC, FORMAT, len(text)) + text
    checksum = xxhash.xxh3_128()
    for section in ([head], *map(bytes_of, arrays.values())):
        for block in _aligned_blocks(section):
            checksum.update(block)
            file.write(block)
    file.write(checksum.digest())


def _aligned_blocks(pieces: Iterable[Any]) -> Iterator[Any]:
    length = 0
    for piece in pieces:
        yield from (piece[start : start + _BLOCK] for start in range(0, len(piece), _BLOCK))
        length += len(piece)
    yield bytes(-length % _ALIGNMENT)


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
        if not 1 <= version <= FORMAT:
            raise BadInput(f"{path} has format {version}, and this Tickwork reads 1 to {FORMAT}")
        body, checksum = data[:-_CHECKSUM_BYTES], data[-_CHECKSUM_BYTES:]
        if xxhash.xxh3_128_digest(body.data) != checksum.tobytes():
            raise DamagedSave("its checksum does not match, so it was cut short or changed")
        text = body[_PREAMBLE.size : _PREAMBLE.size + length].data
        if version == 1:
            manifest = msgspec.json.decode(text, type=_Format1).as_today()
        else:
            manifest = msgspec.json.decode(text, type=_Manifest)
        return _assembled(manifest, _arrays(body, _PREAMBLE.size + length, manifest.arrays))


def _assembled(manifest: _Manifest, arrays: Mapping[str, Any]) -> Save:
    models, state = _models(manifest, arrays), part("state", arrays)
    changes = zip(manifest.reloads, models[:-1], models[1:], strict=True)
    reloads = [Reload(r.tick, old, new, r.renames, r.drop) for r, old, new in changes]
    ticks, origin = [each.tick for each in reloads], None
    if manifest.origin:
        tick, applied, release = manifest.origin
        own = {name: values.copy() for name, values in part("origin", arrays).items()}
        origin = Origin(tick, applied, release, own)
        require(applied <= len(ticks) and own["tick"] == tick, "reloads")
        ticks.insert(applied, tick)
    require(np.diff([*ticks, state.get("tick", 0)]) >= 0, "reloads")
    history = History(manifest.commands, reloads=reloads, origin=origin)
    return Save(models[-1], history, state, manifest.legend, manifest.release, manifest.notes)


def _models(manifest: _Manifest, arrays: Mapping[str, Any]) -> Sequence[Model]:
    data = {
        key: arrays[key].copy() for key in {k for m in manifest.models for k in m.data.values()}
    }
    return [
        Model(
            manifest.sources[each.source],
            each.values,
            each.seed,
            {name: data[key] for name, key in each.data.items()},
            tuple(Plugin(role, name, None) for role, name in each.plugins),
            each.first_seed,
            Roster(*each.roster) if each.roster else None,
        )
        for each in manifest.models
    ]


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
