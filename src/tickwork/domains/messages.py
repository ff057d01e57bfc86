"""Messages: people, the channels between them, and the blocks of time in which they read."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.hashmap import HashMap
from tickwork.core.containers.vector import Vector
from tickwork.core.kernel import Code, prepare
from tickwork.core.state import require, require_within
from tickwork.domains.access import Refused
from tickwork.domains.batches import (
    NOBODY,
    joined,
    known,
    moment,
    one,
    schedule_rows,
    table,
    waiting_rows,
)
from tickwork.domains.post import (
    Carrier,
    Mailbox,
    Message,
    Post,
    address,
    check_contacts,
    list_contacts,
    overhear,
    pick_contacts,
)
from tickwork.flow import Schedule
from tickwork.flow.columns import aligned, column, distinct, whole

_NO_MESSAGES = np.zeros(0, Message)


class Channel(Code):
    EMAIL = 0
    PHONE = 1
    IN_PERSON = 2
    FILING = 3


class Delivery(NamedTuple):
    read: Any
    overheard: Any
    """A copy for each tap, with the one who taps as its `reader`."""


class Messages(Post):
    """A message travels for its channel's delay, and is read in its reader's next block.

    Most arguments may be single values or columns. What a message says is an int64.
    """

    schedule: Schedule[Any]
    sent_count: int
    read_count: int
    numba_type = Post.numba_type

    def __init__(self, people: int = 0, channels: int = len(Channel)) -> None:
        super().__init__()
        channels = whole(channels, "the number of channels", 1, limits.CHANNELS + 1)
        self.carriers = np.repeat(table(Carrier, delay=1), channels)
        self.wiretaps.ensure_nodes(channels)
        self.add_people(people)

    @staticmethod
    def prepare() -> None:
        prepare(address, check_contacts, list_contacts, overhear, pick_contacts)

    @property
    def people(self) -> int:
        return self.graph.node_count

    def add_people(self, count: int) -> range:
        """They read every channel on every tick, until `set_blocks` says otherwise."""
        first, channels = self.people, len(self.carriers)
        count = whole(count, "the number of people", high=limits.NODES // channels - first)
        self.graph.ensure_nodes(first + count)
        fresh = table(Mailbox, every=1, length=1, forward=NOBODY)
        self.mailboxes.extend(np.repeat(fresh, count * channels))
        return range(first, first + count)

    def set_channel(self, channel: int, delay: int = 1, is_open: bool = False) -> None:
        """An open channel needs no edges. Its delay is fixed while messages travel on it."""
        channel, delay = self._channel(channel), whole(delay, "a delay", 1, limits.TICKS)
        if channel in self.in_transit()["channel"]:
            raise Refused("messages are still travelling by {channel}", channel=channel)
        self.carriers[channel] = (delay, bool(is_open))

    def connect(self, sender: Any, recipient: Any, channel: int) -> None:
        self.graph.connect_all(
            self._people(sender), self._people(recipient), self._channel(channel)
        )

    def link(self, a: Any, b: Any, channel: int) -> None:
        self.graph.link_all(self._people(a), self._people(b), self._channel(channel))

    def unlink(self, a: int, b: int, channel: int) -> None:
        self.graph.unlink(self._person(a), self._person(b), self._channel(channel))
        self.hubs = HashMap()

    def contacts(self, person: int, channel: int) -> list[int]:
        return self.all_contacts(self._person(person), channel)[1].tolist()

    def all_contacts(self, people: Any, channel: int) -> tuple[Any, Any]:
        """How many distinct contacts each person has, and all of those in turn, ascending."""
        people, found = self._people(people), Vector[np.int64]()
        list_contacts(self, people, self._channel(channel), found)
        rows, contacts = np.divmod(distinct(np.asarray(found.values)), limits.NODES)
        return np.bincount(rows, minlength=len(people)), contacts

    def pick_contacts(self, people: Any, channel: int, seed: int) -> Any:
        """One contact for each person, or NOBODY: a pure function of the seed and the person."""
        people, seed = self._people(people).copy(), whole(seed, "a seed", -(2**63), 2**63)
        pick_contacts(self, people, self._channel(channel), seed)
        return people

    def set_blocks(
        self, person: Any, channel: int, every: Any, start: Any = 0, length: Any = 1
    ) -> None:
        """Read for `length` ticks in `every`, in step with the tick `start`."""
        boxes, *blocks = aligned(
            self._mailboxes(person, channel),
            column(every, "a period", 1, limits.TICKS),
            column(start, "the start of a block", 0, limits.TICKS),
            column(length, "the length of a block", 1, limits.TICKS),
        )
        for field, values in zip(("every", "start", "length"), blocks, strict=True):
            self.mailboxes.cells[field][boxes] = values
        self.repost(self.in_transit())

    def can_send(self, sender: Any, recipient: Any, channel: int) -> Any:
        return self._have_edges(self._drafts(sender, recipient, channel))

    def send(
        self, sender: Any, recipient: Any, channel: int, content: Any = 0, observed: Any = None
    ) -> range:
        """Send every row or none, and return their ids. `observed` dates the content."""
        return self.forge(sender, sender, recipient, channel, content, observed)

    def forge(
        self,
        author: Any,
        sender: Any,
        recipient: Any,
        channel: int,
        content: Any = 0,
        observed: Any = None,
    ) -> range:
        """Send in the name of `sender`, along the sender's edge."""
        drafts = self._drafts(
            sender,
            recipient,
            channel,
            author=self._people(author),
            content=column(content, "the content", -(2**63), 2**63),
            observed=column(self.now if observed is None else observed, "a tick", -(2**63), 2**63),
            sent=self.now,
        )
        for stray in drafts[~self._have_edges(drafts)]:
            raise no_edge(stray["sender"], stray["recipient"], channel)
        first = self.sent_count
        self.sent_count += len(drafts)
        drafts["id"] = np.arange(first, self.sent_count)
        self._post(drafts)
        return range(first, self.sent_count)

    def redirect(self, person: int, channel: int, to: int | None) -> None:
        """Have another read what is sent to a person, or is on its way. None undoes it."""
        reader = NOBODY if to is None else self._person(to)
        self.mailboxes.cells["forward"][self._mailboxes(self._person(person), channel)] = reader
        self.repost(self.in_transit())

    def cancel(self, message: Any) -> int:
        """Withdraw messages by id, and return how many of them were still unread."""
        waiting = self.in_transit()
        kept = waiting[~np.isin(waiting["id"], known(message, "message", self.sent_count))]
        self.repost(kept)
        return len(waiting) - len(kept)

    def tap(self, who: int, channel: int, person: int | None = None) -> None:
        """Overhear a whole channel, or only what is sent to one person by it."""
        self.wiretaps.subscribe(self._carrier(channel, person), self._person(who))

    def untap(self, who: int, channel: int, person: int | None = None) -> None:
        self.wiretaps.unsubscribe(self._carrier(channel, person), self._person(who))

    def in_transit(self) -> Any:
        """The unread messages, in the order in which they will be read."""
        return waiting_rows(self.schedule, Message)

    def advance(self, now: int) -> Delivery:
        """The messages that are read by `now`: by tick, and then in the order of sending."""
        self.now = self.read_through = moment(now, self.now)
        if not (batches := self.schedule.due(now)):
            return Delivery(_NO_MESSAGES, _NO_MESSAGES)
        read, copies = joined(batches, Message), Vector[Message]()
        self.read_count += len(read)
        overhear(self, read, copies)
        return Delivery(read, np.asarray(copies.values))

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        super().restore(snapshot)
        self.hubs = HashMap()
        channels, boxes, waiting = len(self.carriers), self.mailboxes.values, self.in_transit()
        require(0 < channels <= min(limits.CHANNELS, self.wiretaps.node_count), "channels")
        require(len(boxes) == self.people * channels and (boxes["every"] > 0).all(), "mailboxes")
        require_within([self.sent_count, self.read_count], 0, 2**62, "counts")
        require_within(boxes["forward"], NOBODY, self.people, "mailboxes")
        require_within(self.wiretaps.subscriptions()[1], 0, self.people, "taps")
        require_within(waiting["channel"], 0, channels, "channels")
        for role in "author", "sender", "recipient", "reader":
            require_within(waiting[role], 0, self.people, "messages")

    def _people(self, people: Any) -> Any:
        return known(people, "person", self.people)

    def _person(self, person: int) -> int:
        return one(person, "person", self.people)

    def _channel(self, channel: int) -> int:
        return one(channel, "channel", len(self.carriers))

    def _mailboxes(self, people: Any, channel: int) -> Any:
        return self._people(people) * len(self.carriers) + self._channel(channel)

    def _carrier(self, channel: int, person: int | None) -> int:
        line = 0 if person is None else self._person(person) + 1
        return line * len(self.carriers) + self._channel(channel)

    def _drafts(self, sender: Any, recipient: Any, channel: int, **more: Any) -> Any:
        ends = {"sender": self._people(sender), "recipient": self._people(recipient)}
        return table(Message, channel=self._channel(channel), **ends, **more)

    def _have_edges(self, drafts: Any) -> Any:
        found = np.empty(len(drafts), bool)
        check_contacts(self, drafts, found)
        return found

    def _post(self, messages: Any) -> None:
        address(self, messages)
        schedule_rows(self.schedule, messages["read"], messages)

    def repost(self, messages: Any) -> None:
        """Have these on their way, and no others."""
        self.schedule.retain(lambda _: False)
        self._post(messages.take(np.argsort(messages["id"])))


def no_edge(sender: int, recipient: int, channel: int) -> Refused:
    ids = {"person": int(sender), "person_2": int(recipient), "channel": int(channel)}
    return Refused("{person} has no way to {person_2} by {channel}", **ids)
