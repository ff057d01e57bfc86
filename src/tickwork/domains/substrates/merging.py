"""How the state of each built-in domain goes over to a new model.

Each function changes `after`, the state that the new model starts with, to take in `saved`.
`before` is what the old model starts with. What no verb can change is the new model's.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tickwork.core.migration.literals import GONE
from tickwork.core.migration.merge import are_among, merged_rows, merged_values
from tickwork.core.migration.migration import Migration
from tickwork.domains.batches import NOBODY, schedule_rows, waiting_rows
from tickwork.domains.detection import Detection, Filing
from tickwork.domains.machine_work import Token, WorkGrid
from tickwork.domains.messages import Messages
from tickwork.domains.reach import Reach
from tickwork.flow import FlowGraph
from tickwork.flow.topology import REMOVED

Sorts = Sequence[str | None]
"""That of each column, or None where its numbers stay as they are, as ids do."""


def translated(rows: Any, sorts: Sorts, migration: Migration, what: str | None) -> Any:
    """The rows of a matrix in the new numbering, but for those that mention a lost name."""
    rows = np.array(rows, np.int64)
    for position, sort in enumerate(sorts):
        if sort:
            rows[:, position], is_lost = migration.translate(sort, rows[:, position], what)
            rows = rows[~is_lost]
    return rows


def _merged(versions: Sequence[Any], sorts: Sorts, migration: Migration, what: str) -> Any:
    """Only a row that the run added is a loss. The rest were the old file's, and go with it."""
    before, saved, after = versions
    translated(saved[~are_among(saved, before)], sorts, migration, what)
    before, saved = (translated(each, sorts, migration, None) for each in (before, saved))
    return merged_rows(before, saved, after)


def _edges(graph: FlowGraph) -> Any:
    edges = np.asarray(graph.edges.values)
    columns = [edges[name] for name in ("source", "target", "kind", "gate")]
    return np.column_stack(columns)[edges["source"] != REMOVED]


def _merged_graph(
    graphs: Sequence[FlowGraph], sorts: Sorts, migration: Migration, what: str
) -> FlowGraph:
    merged = FlowGraph(graphs[-1].node_count)
    merged.connect_all(*_merged(list(map(_edges, graphs)), sorts, migration, what).T)
    return merged


def _matched(sort: str, migration: Migration) -> tuple[Any, Any]:
    """The old numbers and the new numbers of the names that both models have."""
    numbers = migration.numbers(sort)
    return np.flatnonzero(numbers != GONE), numbers[numbers != GONE]


def merge_reach(before: Reach, saved: Reach, after: Reach, migration: Migration) -> None:
    states, (old, new) = (before, saved, after), _matched("device", migration)
    taps = [np.column_stack(each.graph.subscriptions()) for each in states]
    sorts = "device", "device", None, "gate"
    after.graph = _merged_graph([each.graph for each in states], sorts, migration, "cable")
    devices = np.asarray(after.devices.values)
    first, owners = (each.devices.values["owner"][old] for each in (before, saved))
    devices["owner"][new] = merged_values(first, owners, devices["owner"][new])
    devices["owner"][~devices["is_sensor"]] = NOBODY
    for device, agent in _merged(taps, ("device", None), migration, "tap").tolist():
        if devices["is_sensor"][device]:
            after.graph.subscribe(device, agent)
        else:
            migration.abandon("tap", 1)
    for name, sort, what in ("controlled", "device", "control"), ("keys", "gate", "key"):
        pairs = [getattr(each, name).columns().T for each in states]
        getattr(after, name).restore({"pairs": _merged(pairs, (None, sort), migration, what)})
    residents = np.array(saved.residents.values)
    for sort in "device", "automation":
        residents[sort], is_lost = migration.translate(sort, residents[sort], "installation")
        residents = residents[~is_lost]
    after.residents.extend(residents)
    after.cycles_spent = saved.cycles_spent


def merge_messages(
    before: Messages, saved: Messages, after: Messages, migration: Migration
) -> None:
    graphs, (old, new) = (
        [each.graph for each in (before, saved, after)],
        _matched("channel", migration),
    )
    after.graph = _merged_graph(graphs, (None, None, "channel", None), migration, "contact")
    forwards = np.asarray(saved.mailboxes.values["forward"]).reshape(saved.people, -1)
    migration.translate("channel", np.nonzero(forwards != NOBODY)[1], "rerouting")
    boxes = np.asarray(after.mailboxes.values["forward"]).reshape(after.people, -1)
    boxes[: saved.people, new] = forwards[:, old]
    carriers, listeners = saved.wiretaps.subscriptions()
    taps = np.column_stack([listeners, *np.divmod(carriers, len(saved.carriers))])
    for who, line, channel in translated(
        taps, (None, None, "channel"), migration, "wiretap"
    ).tolist():
        after.tap(who, channel, line - 1 if line else None)
    after.read_through = saved.read_through
    after.sent_count, after.read_count = saved.sent_count, saved.read_count
    waiting = saved.in_transit()
    waiting["channel"], is_lost = migration.translate("channel", waiting["channel"], "message")
    after.repost(waiting[~is_lost])


def merge_work(before: WorkGrid, saved: WorkGrid, after: WorkGrid, migration: Migration) -> None:
    """Tokens that are dropped count as consumed, so that the books still balance."""
    graphs, (old, new) = (
        [each.graph for each in (before, saved, after)],
        _matched("machine", migration),
    )
    after.graph = _merged_graph(graphs, ("machine", "machine", None, None), migration, "wire")
    first, rows, machines = (np.asarray(each.machines.values) for each in (before, saved, after))
    for rate in "makes", "serves":
        machines[rate][new] = merged_values(first[rate][old], rows[rate][old], machines[rate][new])
    machines["queued"][new] = rows["queued"][old]
    for machine in np.flatnonzero(migration.numbers("machine") == GONE).tolist():
        name, queued = migration.old.name("machine", machine), rows["queued"][machine].sum()
        migration.lose("machine", name, "queued token", int(queued))
    shared = tuple(map(slice, np.minimum(saved.floor.shape, after.floor.shape)))
    after.floor[shared] = saved.floor[shared]
    cut_off = saved.queued(Token.EXPOSURE) - after.queued(Token.EXPOSURE)
    migration.lose("cells of the", "floor", "token of exposure", cut_off)
    after.made = np.array(saved.made)
    after.consumed = after.made - np.array(list(map(after.queued, Token)), np.int64)


def merge_detection(_: Detection, saved: Detection, after: Detection, migration: Migration) -> None:
    """Each case stands as it does now, and decays at its new rate from here."""
    cases = saved.levels()
    migration.translate("observer", cases["observer"][cases["level"] > 0], "case")
    cases["observer"], is_lost = migration.translate("observer", cases["observer"])
    after.cases.extend(cases[~is_lost])
    filings = waiting_rows(saved.schedule, Filing)
    ticks = np.repeat(
        *np.array([(t, len(rows)) for t, rows in saved.schedule], np.int64).reshape(-1, 2).T
    )
    for sort in "desk", "topic":
        filings[sort], is_lost = migration.translate(sort, filings[sort], "filing")
        filings, ticks = filings[~is_lost], ticks[~is_lost]
    schedule_rows(after.schedule, ticks, filings)
    after.delivered_count, after.alarm_count = saved.delivered_count, saved.alarm_count
