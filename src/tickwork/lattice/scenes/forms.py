"""The forms of the world language that size a lattice, set its knobs and put things on it."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from tickwork.core import limits
from tickwork.core.errors import Mistake
from tickwork.core.forms import blaming, number
from tickwork.core.notation.syntax import Form, Node
from tickwork.lattice.knobs import KNOBS, SPELLINGS
from tickwork.lattice.lattice import Lattice
from tickwork.lattice.storage.geometry import CHANNELS, EDGES, VECTORS
from tickwork.lattice.storage.registers import FULL, MOST_CHARGE, MOST_PACKETS
from tickwork.lattice.torus import Torus


class Placement(NamedTuple):
    cells: Any
    place: Callable[[Lattice], None]


def read_torus(form: Form) -> Torus:
    form.options()
    sides = form.arguments(1, 3)
    for side in sides:
        with blaming(side):
            Torus.of(side.integer(-(2**62), 2**62))
    with blaming(form):
        return Torus.of([side.integer() for side in sides] if sides[1:] else sides[0].integer())


def read_knobs(given: Mapping[str, Node]) -> dict[str, int]:
    values = {}
    for spelling, node in given.items():
        _, low, high = KNOBS[SPELLINGS[spelling]]
        try:
            values[SPELLINGS[spelling]] = node.integer(low, high)
        except Mistake:
            raise node.expected(f"{spelling} to be a whole number from {low} to {high}") from None
    return values


def read_knobs_form(form: Form) -> dict[str, int]:
    return read_knobs(form.parts(0, *SPELLINGS)[1])


def _triple(node: Node) -> list[int]:
    if not isinstance(node, Form) or len(node.items) != 3:
        raise node.expected("a cell, as (x y z)")
    return [item.integer(-limits.LATTICE_SIDE, limits.LATTICE_SIDE) for item in node]


def _node(node: Node, torus: Torus) -> Any:
    with blaming(node):
        return torus.nodes(_triple(node))[0]


def _channel(node: Node, among: range = EDGES) -> int:
    """A channel's number, or the vector that it points along."""
    what = f"{'an edge' if among == EDGES else 'a'} channel, from {among[0]} to {among[-1]}"
    known = {f"({' '.join(map(str, VECTORS[c]))})": c for c in among} | {str(c): c for c in among}
    if str(node) not in known:
        raise node.expected(f"{what} or a direction such as (1 1 0)")
    return known[str(node)]


def _channels(node: Node) -> list[int]:
    """`all`, one edge channel, or a list of them."""
    if node.is_word("all"):
        return list(EDGES)
    if not isinstance(node, Form) or all(str(item) in ("-1", "0", "1") for item in node):
        return [_channel(node)]
    return [_channel(item) for item in node]


def _packets(form: Form, options: Mapping[str, Node]) -> tuple[int, int, int]:
    count = number(options, "count", 1, 1, MOST_PACKETS)
    return count, form.required(options, "nu").integer(1, 255), number(options, "parity", 0, -1, 1)


def read_box(form: Form, options: Mapping[str, Node], torus: Torus) -> Any:
    corners = {}
    for name in {"from", "to"} & set(options):
        with blaming(options[name]):
            corners[name] = torus.cells(_triple(options[name]))
    with blaming(form):
        return torus.box(corners.get("from"), corners.get("to"))


@functools.cache
def _ball(radius: int) -> Any:
    """The offsets of the nodes that are at most so many hops away."""
    offsets = np.indices((2 * radius + 1,) * 3).reshape(3, -1).T - radius
    return offsets[(offsets.sum(axis=1) % 2 == 0) & (abs(offsets).sum(axis=1) <= 2 * radius)]


def read_body(form: Form, torus: Torus) -> Placement:
    options = form.options("radius", "faces", "edges", "corners", "mass", "charge", "heat")
    ball = _ball(number(options, "radius", 0, 0, limits.BODY_RADIUS))
    centres = [_node(node, torus) for node in form.arguments(1)]
    cells = _covered(torus, centres, ball)
    defaults = {"faces": 120, "edges": 96, "corners": 64}
    winding = np.repeat([number(options, *each, 0, FULL) for each in defaults.items()], (6, 12, 8))
    ranges = {"mass": (0, FULL), "heat": (0, FULL), "charge": (-MOST_CHARGE, MOST_CHARGE)}
    parked: dict[str, Any] = {n: options[n].integer(*ranges[n]) for n in ranges if n in options}

    def place(lattice: Lattice) -> None:
        lattice.add_winding(cells, winding)
        lattice.write(cells, **parked)

    return Placement(cells, place)


def _covered(torus: Torus, centres: list[Any], ball: Any) -> Any:
    """The cells of a ball around each centre, each once however the balls overlap or wrap."""
    numbers: set[int] = set()
    for centre in centres:
        numbers.update(np.ravel_multi_index((centre + ball).T, torus, mode="wrap").tolist())
    return np.column_stack(np.unravel_index(sorted(numbers), torus))


def _winding_on(cells: Any, channels: Any, amount: int) -> Placement:
    """`channels` has a row for each cell, or one for all."""
    winding = np.eye(CHANNELS, dtype=np.int64)[channels].sum(axis=-2) * amount
    return Placement(cells, lambda lattice: lattice.add_winding(cells, winding))


def read_winding(form: Form, torus: Torus) -> Placement:
    options = form.options("along", "amount")
    cells = np.array([_node(node, torus) for node in form.arguments(1)])
    channel = _channel(form.required(options, "along"), range(CHANNELS))
    return _winding_on(cells, [channel], form.required(options, "amount").integer(0, FULL))


def read_string(form: Form, torus: Torus) -> Placement:
    (start,), options = form.parts(1, "along", "length", "winding")
    channel = _channel(form.required(options, "along"))
    length = form.required(options, "length").integer(1, limits.LATTICE_SIDE)
    cells = torus.walk(_node(start, torus), [channel] * length)
    return _winding_on(cells, [channel, channel ^ 1], number(options, "winding", 160, 0, FULL))


def read_beam(form: Form, torus: Torus) -> Placement:
    (start,), options = form.parts(1, "along", "length", "count", "nu", "parity")
    length, packets = number(options, "length", 1, 1, limits.LATTICE_SIDE), _packets(form, options)
    channels = _channels(form.required(options, "along"))
    rays = {c: torus.walk(_node(start, torus), [c] * length) for c in channels}

    def place(lattice: Lattice) -> None:
        for channel, cells in rays.items():
            lattice.add_packets(cells, channel, *packets)

    return Placement(np.concatenate(list(rays.values())), place)


def read_rail(form: Form, torus: Torus) -> Placement:
    (start,), options = form.parts(1, "along", "winding", "count", "nu", "parity")
    channels = np.array(_channels(form.required(options, "along")))
    cells = torus.walk(_node(start, torus), channels.tolist())
    track = _winding_on(cells, channels[:, None], number(options, "winding", 96, 0, FULL))
    packets = _packets(form, options) if {"count", "nu", "parity"} & set(options) else None

    def place(lattice: Lattice) -> None:
        track.place(lattice)
        if packets:
            for channel in EDGES:
                lattice.add_packets(cells[channels == channel], channel, *packets)

    return Placement(cells, place)


PLACEMENTS = {
    "body": read_body,
    "winding": read_winding,
    "string": read_string,
    "beam": read_beam,
    "rail": read_rail,
}
