"""VTK's XML formats, which ParaView opens: a cloud of nodes (.vtp), and a series of them (.pvd)."""

from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO
from xml.etree import ElementTree

import numpy as np

from tickwork.lattice.lattice import Lattice

USUAL = ("energy", "mass", "heat", "charge", "dd", "packet")


def write_points(file: BinaryIO, lattice: Lattice, registers: Sequence[str] = USUAL) -> None:
    """A point for each node at which any of the registers is not 0, so vacuum takes no room."""
    points, columns = _table(lattice, registers)
    arrays: list[Any] = []

    def declare(name: str, values: Any) -> str:
        kind = {"f4": "Float32", "i4": "Int32", "i8": "Int64"}[values.dtype.str[1:]]
        width = values.shape[1] if values.ndim > 1 else 1
        offset = sum(8 + earlier.nbytes for earlier in arrays)
        arrays.append(np.ascontiguousarray(values, values.dtype.newbyteorder("<")))
        where = f'format="appended" offset="{offset}"'
        return f'<DataArray type="{kind}" Name="{name}" NumberOfComponents="{width}" {where}/>'

    count, vertices = len(points), np.arange(len(points), dtype=np.int64)
    head = f"""<?xml version="1.0"?>
<VTKFile type="PolyData" version="1.0" byte_order="LittleEndian" header_type="UInt64">
<PolyData><Piece NumberOfPoints="{count}" NumberOfVerts="{count}">
<Points>{declare("cell", points.astype(np.float32))}</Points>
<Verts>{declare("connectivity", vertices)}{declare("offsets", vertices + 1)}</Verts>
<PointData Scalars="{registers[0]}">{"".join(map(declare, columns, columns.values()))}</PointData>
</Piece></PolyData>
<AppendedData encoding="raw">_"""
    file.write(head.encode())
    for values in arrays:
        file.write(values.nbytes.to_bytes(8, "little"))
        file.write(values.reshape(-1).data)
    file.write(b"\n</AppendedData>\n</VTKFile>\n")


def _table(lattice: Lattice, registers: Sequence[str]) -> tuple[Any, dict[str, Any]]:
    found = {name: lattice.nonzero(name) for name in registers}
    numbers = {n: np.ravel_multi_index(cells.T, lattice.torus) for n, (cells, _) in found.items()}
    listed, columns = np.unique(np.concatenate(list(numbers.values()))), {}
    for name, (_, values) in found.items():
        columns[name] = np.zeros((len(listed), *values.shape[1:]), np.int32)
        columns[name][np.searchsorted(listed, numbers[name])] = values
    return np.stack(np.unravel_index(listed, lattice.torus), axis=1), columns


def write_series(file: BinaryIO, frames: Mapping[int, str]) -> None:
    """An index of .vtp files by tick. Their names are relative to this file."""
    root = ElementTree.Element("VTKFile", type="Collection", version="1.0")
    collection = ElementTree.SubElement(root, "Collection")
    for tick, name in frames.items():
        ElementTree.SubElement(collection, "DataSet", timestep=str(tick), file=name)
    ElementTree.ElementTree(root).write(file, "utf-8", xml_declaration=True)
