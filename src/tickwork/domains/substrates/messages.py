"""Messages in a world. People are agents, and what a message says reaches its reader as hearsay."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, ClassVar, Self

import numpy as np

from tickwork.core import limits
from tickwork.core.forms import flag, number
from tickwork.core.migration.migration import Migration
from tickwork.core.notation.soundness import require_literals
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.random import odds, purpose
from tickwork.core.state import Snapshot, require
from tickwork.core.substrate import Hearsay
from tickwork.domains.access import Refusals, Refused
from tickwork.domains.batches import NOBODY, runs
from tickwork.domains.messages import Channel, Messages, no_edge
from tickwork.domains.post import Message
from tickwork.domains.substrates.domain import Domain
from tickwork.domains.substrates.merging import merge_messages
from tickwork.domains.substrates.names import flattened
from tickwork.domains.substrates.networks import small_world
from tickwork.domains.substrates.picture import MOST_NODES, MOST_ROWS, picture
from tickwork.domains.substrates.reach import ReachSubstrate
from tickwork.domains.substrates.verbs import checking, each_row, rows_of
from tickwork.flow.columns import distinct
from tickwork.flow.topology import REMOVED

_BUILT_IN = [channel.name.lower().replace("_", "-") for channel in Channel]


def says_something(messages: Any) -> Any:
    """Whether each holds a plain literal. A question's content means something only to minds."""
    return (messages["observed"] >= 0) & (messages["content"] >= 0)


def _by_channel(channels: Any) -> Iterator[tuple[int, Any]]:
    order, groups = runs(channels)
    return ((channel, order[start:stop]) for channel, start, stop in groups)


class MessagesSubstrate(Domain[Messages]):
    """`post`, `all_contacts` and `pick_contacts` take agents and a channel as atoms."""

    predicates: ClassVar = {
        "can-send": "agent agent channel",
        "wiretaps": "agent channel",
        "intercepts": "agent agent channel",
    }
    crowd_predicate = "can-send"

    def declare(self) -> None:
        super().declare()
        self._declared: set[str] = set()
        for name in _BUILT_IN:
            self.stage.vocabulary.add_word(name, "channel")
        self.stage.read_each("channel", self._declare_channel)
        self.state = Messages(channels=self.names.count("channel"))
        self.just_read = np.zeros(0, Message)
        """The messages that were read on this tick."""
        self._carriers: dict[int, int] = {}
        self._declare_verbs()
        self.measure("messages-sent", "", lambda: self.state.sent_count)
        self.measure("messages-unread", "", lambda: sum(len(m) for _, m in self.state.schedule))
        self.stage.tallies["read"] = lambda: self.state.read_count

    def _declare_channel(self, form: Form) -> None:
        name = form.arguments(1)[0]
        if name.name() not in _BUILT_IN or name.name() in self._declared:
            if self.names.count("channel") == limits.CHANNELS:
                raise form.mistake(f"a world may have {limits.CHANNELS} channels at most")
            self.stage.vocabulary.declare(name, "channel")
        self._declared.add(name.name())

    def _declare_verbs(self) -> None:
        state, to_carrier = self.state, checking(self._require_carrier)
        self.verb("send", "agent agent channel term", self._send, self._unconnected)
        self.verb("forge", "agent agent agent channel term", self._forge, self._unforgeable)
        self.verb("introduce", "agent agent channel", self._introduce, late=True)
        self.verb("estrange", "agent agent channel", each_row(state.unlink), late=True)
        tap = each_row(lambda who, by, whose: state.tap(who, by, _somebody(whose)))
        untap = each_row(lambda who, by, whose: state.untap(who, by, _somebody(whose)))
        reroute = each_row(lambda _, by, whose, to: state.redirect(whose, by, _somebody(to)))
        self.verb("wiretap", "agent channel agent", tap, to_carrier, defaults=[NOBODY])
        self.verb("drop-wiretap", "agent channel agent", untap, defaults=[NOBODY])
        self.verb("reroute", "agent channel agent agent", reroute, to_carrier, defaults=[NOBODY])

    def post(
        self, senders: Any, recipients: Any, channel: int, literals: Any, observed: Any
    ) -> Any:
        """Send the rows that have an edge, and return a mask of them."""
        self.welcome()
        senders, recipients = (self.names.indices("agent", each) for each in (senders, recipients))
        by, sent = self._channel(channel), (senders != NOBODY) & (recipients != NOBODY)
        sent[sent] = self.state.can_send(senders[sent], recipients[sent], by)
        self.state.now = self.stage.tick
        self.state.send(senders[sent], recipients[sent], by, literals[sent], observed[sent])
        return sent

    def all_contacts(self, agents: Any, channel: int) -> tuple[Any, Any]:
        """How many contacts each agent has, and all of those in turn."""
        self.welcome()
        people = self.names.indices("agent", agents)
        counts, contacts = self.state.all_contacts(people, self._channel(channel))
        return counts, self.names.atoms("agent", contacts)

    def pick_contacts(self, agents: Any, channel: int, draws: int) -> Any:
        """A contact for each agent, or -1. `draws` is a `random.stream`."""
        self.welcome()
        people = self.names.indices("agent", agents)
        picked = self.state.pick_contacts(people, self._channel(channel), draws)
        return np.where(picked == NOBODY, NOBODY, self.names.atoms("agent", picked))

    def name(self, sort: str, index: int) -> str:
        return super().name("agent" if sort == "person" else sort, index)

    def _channel(self, atom: int) -> int:
        return int(self.names.indices("channel", atom))

    def _send(self, senders: Any, *rest: Any) -> None:
        self._forge(senders, senders, *rest)

    def _forge(
        self, authors: Any, senders: Any, recipients: Any, channels: Any, terms: Any
    ) -> None:
        for channel, rows in _by_channel(channels):
            self.state.forge(authors[rows], senders[rows], recipients[rows], channel, terms[rows])

    def _introduce(self, a: Any, b: Any, channels: Any) -> None:
        for one, other, channel in rows_of([a, b, channels]):
            for sender, recipient in (one, other), (other, one):
                if not self.state.graph.edges_between(sender, recipient, channel):
                    self.state.graph.connect(sender, recipient, channel)

    def _unconnected(
        self, senders: Any, recipients: Any, channels: Any, _: Any
    ) -> Refusals[Refused]:
        connected = np.empty(len(senders), bool)
        for channel, rows in _by_channel(channels):
            connected[rows] = self.state.can_send(senders[rows], recipients[rows], channel)
        strays = np.flatnonzero(~connected).tolist()
        return Refusals(strays, lambda row: no_edge(senders[row], recipients[row], channels[row]))

    def _unforgeable(self, authors: Any, *message: Any) -> dict[int, Refused]:
        out_of_reach = checking(self._require_carrier)(authors, message[2])
        return {**self._unconnected(*message), **out_of_reach}

    def _require_carrier(self, agent: int, channel: int, *_: int) -> None:
        if channel in self._carriers:
            self.stage.get(ReachSubstrate).state.require_reach(agent, self._carriers[channel])

    def build(self) -> None:
        self.welcome()
        self.read_each("channel", self._read_channel)
        self.read_each("contact", self._read_contact)
        self.read_each("network", self._read_network)
        self.read_each("reads", self._read_blocks)

    def welcome(self) -> None:
        if self.names.agents_born > self.state.people:
            self.state.add_people(self.names.agents_born - self.state.people)

    def _read_channel(self, form: Form) -> None:
        (name,), options = form.parts(1, "delay", "open", "carrier")
        channel = self.read(name, "channel")
        delay = number(options, "delay", 1, 1, limits.TICKS - 1)
        self.state.set_channel(channel, delay, flag(options, "open"))
        if "carrier" in options:
            self._carriers[channel] = self.read(options["carrier"], "device")

    def _read_contact(self, form: Form) -> None:
        ends, options = form.parts(2, "by", "one-way", "when")
        a, b = map(self.names.read_agents, ends)
        if not all(end.is_form("data") for end in ends):
            a, b = _every_pair(a, b, form, both_ways=not flag(options, "one-way"))
        join = self.state.connect if flag(options, "one-way") else self.state.link
        for channel in self.names.read_all(form.required(options, "by"), "channel"):
            if flag(options, "when", True):
                join(a, b, channel)

    def _read_network(self, form: Form) -> None:
        (name,), options = form.parts(1, "among", "degree", "rewire")
        channel, among = self.read(name, "channel"), form.required(options, "among")
        people = distinct(self.names.read_agents(among))
        degree = number(options, "degree", 4, 0, limits.CONTACTS // max(len(people), 1))
        if degree % 2:
            raise options["degree"].expected("an even number, since a contact has two ends")
        rewire = odds(options["rewire"].number(0, 1) if "rewire" in options else Fraction(1, 10))
        use = purpose(f"network {name} {among}")
        a, b = small_world(len(people), degree, rewire, self.stage.first_seed, use)
        self.state.link(people[a], people[b], channel)

    def _read_blocks(self, form: Form) -> None:
        (who, channels), options = form.parts(2, "every", "from", "for", "stagger")
        people = self.names.read_agents(who)
        every = form.required(options, "every").integer(1, limits.TICKS - 1)
        start = number(options, "from", 0, 0, limits.TICKS)
        starts = (start + np.arange(len(people)) * flag(options, "stagger")) % every
        length = number(options, "for", 1, 1, every)
        for channel in self.names.read_all(channels, "channel"):
            self.state.set_blocks(people, channel, every, starts, length)

    def prepare(self) -> None:
        super().prepare()
        Messages.prepare()

    def advance(self) -> bool:
        self.just_read, overheard = self.state.advance(self.stage.tick)
        if len(self.just_read):
            self._deliver("read", self.just_read)
            self._deliver("overhear", overheard[overheard["observed"] >= 0])
        return False

    def release(self) -> None:
        self.drop_taps_of_the_dead(self.state.wiretaps)

    def _deliver(self, event: str, messages: Any) -> None:
        if not len(messages):
            return
        hearers, speakers = (self.names.atoms("agent", messages[f]) for f in ("reader", "sender"))
        said = messages["content"].copy(), messages["observed"].copy()
        self.stage.hearsay.append(Hearsay(hearers, speakers, *said))
        for message in messages[self.watched(messages["reader"])]:
            people = {f: self.name("agent", message[f]) for f in ("sender", "author", "recipient")}
            by = self.name("channel", message["channel"])
            self.stage.tell(event, message["reader"], self._show(message), channel=by, **people)

    def _show(self, message: Any) -> str:
        plain = says_something(message)
        return self.stage.vocabulary.show(int(message["content"])) if plain else "?"

    def facts(self) -> Iterator[Any]:
        state, literals = self.state, self.names.literals
        named = list(self.stage.vocabulary.agents)
        links = list(map(state.graph.edges_from, named))
        senders, targets = flattened(named, [each["target"] for each in links])
        _, kinds = flattened(named, [each["kind"] for each in links])
        is_named = np.isin(targets, named)
        yield literals("can-send", senders[is_named], targets[is_named], kinds[is_named])
        carriers, listeners = state.wiretaps.subscriptions()
        yield literals("wiretaps", listeners, carriers % len(state.carriers))
        forwards = np.asarray(state.mailboxes.values["forward"])
        boxes = np.flatnonzero(forwards != NOBODY)
        yield literals("intercepts", forwards[boxes], *np.divmod(boxes, len(state.carriers)))

    def crowd_facts(self) -> Sequence[Any]:
        """The contacts of agents that have no name."""
        edges, named = np.asarray(self.state.graph.edges.values), [*self.stage.vocabulary.agents]
        is_named = np.isin(edges["source"], named) & np.isin(edges["target"], named)
        edges = edges[(edges["source"] != REMOVED) & ~is_named]
        return edges["source"], edges["target"], edges["kind"]

    def carried(self, saved: Snapshot, migration: Migration, earlier: Self) -> Snapshot:
        """Questions and lore are left for the minds to translate."""
        state = self.twin(self.merged(saved, migration, earlier, merge_messages))
        waiting = state.in_transit()
        plain, is_lost = says_something(waiting), np.zeros(len(waiting), bool)
        said = migration.literals(waiting["content"][plain], "message")
        waiting["content"][plain], is_lost[plain] = said
        state.repost(waiting[~is_lost])
        return state.snapshot()

    def check(self, saved: Messages) -> None:
        waiting, kinds = saved.in_transit(), saved.graph.edges.values["kind"]
        require(len(saved.carriers) == self.names.count("channel"), "channels")
        require(saved.people <= self.names.agents_born, "people")
        require(kinds < len(saved.carriers), "channels")
        require_literals(self.stage.vocabulary, waiting["content"][says_something(waiting)])

    def view(self) -> dict[str, Any]:
        return self.view_of(np.arange(min(self.state.people, MOST_NODES)))

    def among(self, people: Any) -> Any:
        """The first messages in transit that seem to be between these people."""
        waiting = self.state.in_transit()
        is_among = np.isin(waiting["sender"], people) & np.isin(waiting["reader"], people)
        return waiting[is_among][:MOST_ROWS]

    def view_of(self, people: Any) -> dict[str, Any]:
        state, waiting = self.state, self.state.in_transit()
        carriers, listeners = state.wiretaps.subscriptions()
        channels = len(state.carriers)
        tapped = np.where(carriers < channels, listeners, carriers // channels - 1)
        near = self.among(people)
        return picture(
            state.graph,
            lambda person: self.name("agent", person),
            np.bincount(waiting["reader"], minlength=state.people)[people].tolist(),
            "unread",
            kind=lambda channel: self.name("channel", channel),
            taps=((node, self.name("agent", who)) for node, who in rows_of([tapped, listeners])),
            transit=(
                (int(m["sender"]), int(m["reader"]), self._show(m), int(m["read"])) for m in near
            ),
            nodes=people.tolist(),
        )


def _somebody(person: int) -> int | None:
    return None if person == NOBODY else person


def _every_pair(a: Any, b: Any, form: Node, both_ways: bool) -> tuple[Any, Any]:
    """Each of `a` with each of `b`, nobody with themselves, and a two-way pair only once."""
    if len(a) * len(b) > limits.CONTACTS:
        raise form.mistake(f"this makes over {limits.CONTACTS:,} contacts; try (network …)")
    first, second = np.repeat(a, len(b)), np.tile(b, len(a))
    mirrored = (first > second) & np.isin(first, b) & np.isin(second, a) & both_ways
    kept = (first != second) & ~mirrored
    return first[kept], second[kept]
