import ast
import dataclasses
import enum
import pathlib
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tickwork.flow
from tickwork.core.errors import BadInput, DamagedSave
from tickwork.core.state import digest
from tickwork.flow import Schedule

PLAIN = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary(),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.integers(), inner),
    max_leaves=6,
)


class Size(enum.Enum):
    LARGE = "large"


class Order(NamedTuple):
    size: Size
    rows: np.ndarray


@dataclasses.dataclass(frozen=True)
class Refund:
    amount: int


def reopened(schedule):
    copy = type(schedule)()
    copy.restore(schedule.snapshot())
    return copy


@given(st.lists(st.tuples(st.sampled_from(["at", "at", "due", "retain"]), st.integers(0, 9))))
def test_events_fire_in_order_of_tick_and_seq_across_saves(steps):
    schedule, waiting = Schedule(), []
    for seq, (step, tick) in enumerate(steps):
        if step == "at":
            schedule.at(tick, seq)
            waiting = sorted([*waiting, (tick, seq)])
        elif step == "due":
            assert schedule.due(tick) == [event for when, event in waiting if when <= tick]
            waiting = [entry for entry in waiting if entry[0] > tick]
        else:
            schedule.retain(lambda event: event % 3)
            waiting = [entry for entry in waiting if entry[1] % 3]
        schedule = reopened(schedule) if tick % 2 else schedule
        assert (list(schedule), len(schedule)) == (waiting, len(waiting))
        assert schedule.next_tick() == (waiting[0][0] if waiting else None)
    assert schedule.seq == sum(step == "at" for step, _ in steps)


def test_a_recurring_event_reschedules_itself():
    schedule, fired = Schedule[str](), []
    schedule.after(0, 3, "payroll")
    for now in range(10):
        for event in schedule.due(now):
            fired.append(now)
            schedule.after(now, 3, event)
    assert fired == [3, 6, 9]


@given(PLAIN)
def test_plain_data_round_trips_exactly(event):
    schedule = Schedule()
    schedule.at(1, event)
    copy = reopened(schedule)
    assert digest(copy.snapshot()) == digest(schedule.snapshot())
    assert repr(copy.due(1)) == repr([event])


def test_records_named_in_the_subscript_round_trip():
    schedule = Schedule[Order | Refund | Size]()
    events = [Order(Size.LARGE, np.arange(3, dtype=np.int16)), Refund(np.int64(4))]
    for event in events:
        schedule.at(2, event)
    assert repr(reopened(schedule).due(2)) == repr(events)


def holding_itself():
    event = []
    event.append(event)
    return event


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        (lambda: None, "function cannot be saved"),
        (("fine", {"key": {1, 2}}), "set cannot be saved"),
        (np.array([print]), "ndarray cannot be saved"),
        (Refund(1), r"name it as in Schedule\[Refund\]"),
        (holding_itself(), "holds itself"),
    ],
)
def test_an_event_that_cannot_be_saved_is_refused_at_the_call(event, cause):
    schedule = Schedule()
    with pytest.raises(BadInput, match=cause):
        schedule.at(1, event)
    assert (schedule.seq, schedule.next_tick()) == (0, None)


def test_a_damaged_snapshot_is_refused():
    schedule = Schedule()
    schedule.at(1, ("a", 2))
    snapshot = schedule.snapshot()
    with pytest.raises(DamagedSave):
        Schedule().restore(snapshot | {"events": snapshot["events"][:-2]})
    with pytest.raises(DamagedSave):
        Schedule().restore(snapshot | {"seq": snapshot["seq"] + (2**63 - 2)})


def test_a_tick_is_a_whole_number_and_a_delay_is_not_negative():
    with pytest.raises(BadInput, match="whole number"):
        Schedule().at(1.5, "event")
    with pytest.raises(BadInput, match="a delay"):
        Schedule().after(5, -1, "event")


def test_the_package_uses_no_clock_and_no_generator():
    for path in pathlib.Path(tickwork.flow.__file__).parent.glob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        names = [getattr(n, field, None) for n in nodes for field in ("name", "module", "attr")]
        words = {word for name in names if name for word in name.split(".")}
        assert not words & {"time", "datetime", "random", "secrets", "uuid", "os"}, path.name
