"""What crosses between minds and the flow domains: speech over channels, and feeds from afar."""

from typing import Any

import numpy as np

from tickwork.core.containers.ragged import cells, delete, insert
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import FIRST_AGENT, INDEX
from tickwork.core.substrate import Feed, Stage
from tickwork.domains.substrates.messages import MessagesSubstrate
from tickwork.embodiment.state import Bodies, Pending, Utterance
from tickwork.flow.graph import add_subscription, drop_subscription
from tickwork.minds.acting.reactions import ANYONE, EVERYONE
from tickwork.minds.state import SENSE_BITS
from tickwork.minds.traits import NONE
from tickwork.truth.state import NOBODY
from tickwork.truth.storage.facts import row_of


def receive(stage: Stage, bodies: Bodies) -> None:
    for hearsay in stage.hearsay:
        said = np.zeros(len(hearsay.hearers), Utterance)
        said["hearer"], said["speaker"], said["literal"], said["observed"] = hearsay
        bodies.heard.extend(said)


def send(stage: Stage, bodies: Bodies) -> None:
    """Hand what was said over channels to the messages domain."""
    messages, posted = stage.get(MessagesSubstrate), np.array(bodies.posted.values)
    for channel in np.unique(posted["channel"]).tolist():
        said = posted[posted["channel"] == channel]
        anyone, draws = said["hearer"] == ANYONE, bodies.draws ^ stage.tick
        if anyone.any():
            said["hearer"][anyone] = messages.pick_contacts(said["speaker"][anyone], channel, draws)
        said = _to_each_contact(messages, said, channel)
        said = said[said["hearer"] >= FIRST_AGENT]
        columns = (
            said[name].astype(np.int64) for name in ("speaker", "hearer", "literal", "observed")
        )
        speakers, hearers, literals, observed = columns
        messages.post(speakers, hearers, channel, literals, observed)


def _to_each_contact(messages: MessagesSubstrate, said: Any, channel: int) -> Any:
    everyone = said["hearer"] == EVERYONE
    if not everyone.any():
        return said
    counts, contacts = messages.all_contacts(said["speaker"][everyone], channel)
    copies = np.repeat(said[everyone], counts)
    copies["hearer"] = contacts
    return np.concatenate([said[~everyone], copies])


def connect(bodies: Bodies, feed: Feed, sense: int) -> None:
    switch_feed(
        bodies, feed.agent - FIRST_AGENT, (feed.place & INDEX) << SENSE_BITS | sense, feed.live
    )


@kernel
def switch_feed(bodies: Bodies, agent: int, view: int, live: bool) -> None:
    row = row_of(bodies.truth, agent)
    if row == NOBODY or bodies.slots[row] == NONE:
        return
    slot, place, graph = bodies.slots[row], view >> SENSE_BITS, bodies.truth.places.graph
    for at in range(len(cells(bodies.feeds, slot)) - 1, -1, -1):
        if cells(bodies.feeds, slot)[at] == view:
            delete(bodies.feeds, slot, at)
    if live:
        insert(bodies.feeds, slot, 0)[0] = view
    drop_subscription(graph, place, len(bodies.marks) + slot)
    for other in cells(bodies.feeds, slot):
        if other >> SENSE_BITS == place:
            add_subscription(graph, place, len(bodies.marks) + slot)
    bodies.has_feeds = True
    bodies.pending[slot] |= Pending.LOOK
