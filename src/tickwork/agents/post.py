"""What crosses between minds and the flow domains: speech over channels, and feeds from afar."""

from typing import Any

import numpy as np

from tickwork.agents.border import Border, Stir, Utterance
from tickwork.core.kernel import kernel
from tickwork.core.ragged import cells, delete, insert
from tickwork.core.substrate import Feed, Stage
from tickwork.core.terms import FIRST_AGENT, INDEX
from tickwork.flow.graph import add_subscription, drop_subscription
from tickwork.minds.scripts import ANYONE, EVERYONE
from tickwork.minds.state import SENSE_BITS
from tickwork.minds.traits import NONE
from tickwork.truth.facts import row_of
from tickwork.truth.state import NOBODY


def receive(stage: Stage, border: Border) -> None:
    for hearsay in stage.hearsay:
        said = np.zeros(len(hearsay.hearers), Utterance)
        said["hearer"], said["speaker"], said["literal"], said["observed"] = hearsay
        border.heard.extend(said)


def send(stage: Stage, border: Border) -> None:
    """Hand what was said over channels to the messages domain."""
    messages, posted = stage.substrates["messages"], np.array(border.posted.values)
    for channel in np.unique(posted["channel"]).tolist():
        said = posted[posted["channel"] == channel]
        anyone, draws = said["hearer"] == ANYONE, border.draws ^ stage.tick
        if anyone.any():
            said["hearer"][anyone] = messages.pick_contacts(said["speaker"][anyone], channel, draws)
        said = _to_each_contact(messages, said, channel)
        said = said[said["hearer"] >= FIRST_AGENT]
        columns = (
            said[name].astype(np.int64) for name in ("speaker", "hearer", "literal", "observed")
        )
        speakers, hearers, literals, observed = columns
        messages.post(speakers, hearers, channel, literals, observed)


def _to_each_contact(messages: Any, said: Any, channel: int) -> Any:
    everyone = said["hearer"] == EVERYONE
    if not everyone.any():
        return said
    counts, contacts = messages.all_contacts(said["speaker"][everyone], channel)
    copies = np.repeat(said[everyone], counts)
    copies["hearer"] = contacts
    return np.concatenate([said[~everyone], copies])


def connect(border: Border, feed: Feed, sense: int) -> None:
    switch_feed(
        border, feed.agent - FIRST_AGENT, (feed.place & INDEX) << SENSE_BITS | sense, feed.live
    )


@kernel
def switch_feed(border: Border, agent: int, view: int, live: bool) -> None:
    row = row_of(border.truth, agent)
    if row == NOBODY or border.slots[row] == NONE:
        return
    slot, place, graph = border.slots[row], view >> SENSE_BITS, border.truth.places.graph
    for at in range(len(cells(border.feeds, slot)) - 1, -1, -1):
        if cells(border.feeds, slot)[at] == view:
            delete(border.feeds, slot, at)
    if live:
        insert(border.feeds, slot, 0)[0] = view
    drop_subscription(graph, place, len(border.marks) + slot)
    for other in cells(border.feeds, slot):
        if other >> SENSE_BITS == place:
            add_subscription(graph, place, len(border.marks) + slot)
    border.has_feeds = True
    border.stirs[slot] |= Stir.LOOK
