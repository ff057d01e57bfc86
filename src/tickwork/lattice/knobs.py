"""The sixteen knobs."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, NamedTuple

from tickwork.core.errors import BadInput, unknown
from tickwork.core.state import Tables


class Knobs(Tables):
    dir_bias: int
    chain_share: int
    vol_share: int
    commit_min: int
    catch_gate: int
    confirm_cap: int
    fusion_wall: int
    dd_shift: int
    bend_shift: int
    rad_shift: int
    phase_gate: int
    res_emit: int
    ground_floor: int
    deflect_align: int
    rail_gate: int
    par_flip: int


class Knob(NamedTuple):
    default: int
    low: int
    high: int


KNOBS = {
    "dir_bias": Knob(-256, -256, 256),
    "chain_share": Knob(0, 0, 256),
    "vol_share": Knob(0, 0, 256),
    "commit_min": Knob(32, 1, 255),
    "catch_gate": Knob(8, 1, 255),
    "confirm_cap": Knob(16, 1, 48),
    "fusion_wall": Knob(256, 2, 511),
    "dd_shift": Knob(2, 0, 15),
    "bend_shift": Knob(7, 0, 15),
    "rad_shift": Knob(6, 0, 15),
    "phase_gate": Knob(64, 0, 128),
    "res_emit": Knob(0, 0, 1),
    "ground_floor": Knob(512, 0, 65535),
    "deflect_align": Knob(128, 0, 256),
    "rail_gate": Knob(0, 0, 65535),
    "par_flip": Knob(0, 0, 255),
}
DEFAULTS = {name: knob.default for name, knob in KNOBS.items()}
SPELLINGS = {spelling: name for name in KNOBS for spelling in (name, name.replace("_", "-"))}


def checked(values: Mapping[str, Any]) -> dict[str, int]:
    for name, value in values.items():
        if name not in KNOBS:
            raise BadInput(unknown("knob", name, KNOBS))
        _, low, high = KNOBS[name]
        if not isinstance(value, Integral) or not low <= int(value) <= high:
            raise BadInput(f"{name} must be a whole number from {low} to {high}, not {value}")
    return {name: int(value) for name, value in values.items()}
