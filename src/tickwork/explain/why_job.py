"""What a mind has on hand beside its plan: reservations, waiting triggers and unfinished work."""

from collections.abc import Iterator

import numpy as np

from tickwork.core.notation.symbols import Term
from tickwork.core.notation.terms import FIRST_AGENT
from tickwork.explain.mind_view import MindView, records
from tickwork.explain.outcomes import Outcomes
from tickwork.explain.tree import Reason, ticks
from tickwork.planning.schemas import Step

MOST_LISTED = 5

_CAUSES = {
    "reaction": "for a reaction",
    "need": "for a need that interrupts",
    "futile": "on seeing that a precondition was gone",
    "reserved": "since another had reserved what it needed",
    "cancelled": "since it was cancelled",
}


def on_hand(mind: MindView, outcomes: Outcomes, first: int) -> Iterator[Reason]:
    """`outcomes` has watched the agent since the tick `first`."""
    name, show = mind.vocabulary.name, mind.vocabulary.show
    board = records(mind.substrate.state.reservations.values)
    if held := [name(row["what"]) for row in board if row["holder"] == mind.row["id"]]:
        yield Reason("reservations", f"it has reserved {', '.join(held)}", reserved=held)
    triggers = records(mind.minds.triggers[mind.slot])
    if waiting := [show(row["literal"]) for row in triggers if not row["is_running"]]:
        yield Reason("triggers", f"it has yet to react to {' '.join(waiting)}", triggers=waiting)
    for work in records(mind.minds.unfinished[mind.slot]):
        step = mind.wording.step(np.array([(work["action"], work["arguments"])], Step)[0])
        text = f"it left {step} unfinished, with {ticks(work['left'])} of work to go"
        yield Reason("unfinished", text, step=step, left=work["left"])
    if stop := outcomes.since("stop", first):
        text = f"it broke off {stop['term']} at tick {stop['tick']}, {_CAUSES[stop['cause']]}"
        yield Reason("stop", text, term=stop["term"], tick=stop["tick"], cause=stop["cause"])
    if lost := outcomes.since("outbid", first):
        text = f"it wanted {lost['term']} at tick {lost['tick']}, but {lost['holder']} reserved it"
        yield Reason("outbid", text, term=lost["term"], tick=lost["tick"], holder=lost["holder"])


def awaited(mind: MindView, lacked: Term) -> Reason | None:
    """Who holds the thing, if what is lacked is that it be free."""
    name, board = mind.vocabulary.name, records(mind.substrate.state.reservations.values)
    for row in board if mind.minds.traits.is_spoken_for[lacked.predicate] else ():
        if row["what"] == lacked.arguments[0]:
            what, holder = name(row["what"]), name(FIRST_AGENT + row["holder"])
            text = f"it must wait for {what}, which {holder} has reserved"
            return Reason("awaits", text, term=what, holder=holder)
    return None


def reserved_by_others(mind: MindView) -> Reason | None:
    """Any of these may be what a shelved goal waits for."""
    name, board = mind.vocabulary.name, records(mind.substrate.state.reservations.values)
    held = {name(row["what"]): name(FIRST_AGENT + row["holder"]) for row in board}
    held = {what: who for what, who in held.items() if who != mind.name}
    listed = [f"{who} has {what}" for what, who in held.items()][:MOST_LISTED]
    more = f", and {len(held) - MOST_LISTED:,} more" * (len(held) > MOST_LISTED)
    text = f"it plans around what others have reserved: {', '.join(listed)}{more}"
    return Reason("reserved", text, reserved=held) if held else None
