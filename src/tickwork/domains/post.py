"""The state behind `Messages`, and the kernels that check, time and copy them."""

import numpy as np

from tickwork.core.containers.hashmap import MISSING, HashMap, lookup, store
from tickwork.core.containers.vector import Vector, append
from tickwork.core.jit.intrinsics import prefetch
from tickwork.core.kernel import kernel
from tickwork.core.limits import CHANNELS, NODES
from tickwork.core.random import below, blend
from tickwork.core.rows import I4, I8, Array, Flag, Row
from tickwork.core.state import Derived
from tickwork.domains.batches import NOBODY, Clocked
from tickwork.flow.graph import FlowGraph
from tickwork.flow.topology import AHEAD, is_subscribed, links_from, subscribers_of

FEW_CONTACTS = 64
"""Up to so many edges of a sender are scanned. More are looked up in `Post.hubs`."""


class Message(Row):
    id: I8
    content: I8
    read: I8
    """The tick on which it is read."""
    observed: I8
    sent: I4
    author: I4
    sender: I4
    """Whom it seems to be from: its author, unless it is forged."""
    recipient: I4
    reader: I4
    """Its recipient, unless it is redirected."""
    channel: I4


class Carrier(Row):
    delay: I4
    is_open: Flag


class Mailbox(Row):
    """When one person reads one channel, and who reads it in their place."""

    every: I4
    start: I4
    length: I4
    forward: I4


class Post(Clocked):
    graph: FlowGraph
    """People, joined by edges whose kind is the channel."""
    wiretaps: FlowGraph
    """Only its taps are used. The first nodes are the channels, and the mailboxes follow."""
    carriers: Array[Carrier]
    mailboxes: Vector[Mailbox]
    read_through: int
    hubs: Derived[HashMap]
    """The edges of senders who have too many to scan, and under `~sender` how many are entered."""


@kernel(inline=True)
def _mailbox(post: Post, person: int, channel: int) -> int:
    return person * len(post.carriers) + channel


@kernel(inline=True)
def _edge_key(sender: int, recipient: int, channel: int) -> int:
    return (sender * NODES + recipient) * CHANNELS + channel


@kernel(inline=True)
def _has_edge(post: Post, sender: int, recipient: int, channel: int) -> bool:
    links, found = links_from(post.graph, sender), False
    if len(links) <= FEW_CONTACTS:
        for index in range(len(links)):
            found |= (links[index].target == recipient) & (links[index].kind == channel)
        return found
    for index in range(max(lookup(post.hubs, ~sender), 0), len(links)):
        store(post.hubs, _edge_key(sender, links[index].target, links[index].kind), 0)
    store(post.hubs, ~sender, len(links))
    return lookup(post.hubs, _edge_key(sender, recipient, channel)) != MISSING


@kernel
def check_contacts(post: Post, drafts: Array[Message], found: Array[np.bool_]) -> None:
    last = len(drafts) - 1
    for index in range(len(drafts)):
        prefetch(post.graph.links.spans, drafts[min(index + 2 * AHEAD, last)].sender)
        prefetch(links_from(post.graph, drafts[min(index + AHEAD, last)].sender), 0)
        draft = drafts[index]
        is_open = post.carriers[draft.channel].is_open
        found[index] = is_open or _has_edge(post, draft.sender, draft.recipient, draft.channel)


@kernel(inline=True)
def _next_block(mailbox: Mailbox, earliest: int) -> int:
    phase = (earliest - mailbox.start) % mailbox.every
    return earliest if phase < mailbox.length else earliest + mailbox.every - phase


@kernel
def address(post: Post, messages: Array[Message]) -> None:
    """Settle who reads each message, and when."""
    mailboxes = post.mailboxes.cells
    for index in range(len(messages)):
        coming = messages[min(index + AHEAD, len(messages) - 1)]
        prefetch(mailboxes, _mailbox(post, coming.recipient, coming.channel))
        message = messages[index]
        forward = mailboxes[_mailbox(post, message.recipient, message.channel)].forward
        message.reader = message.recipient if forward == NOBODY else forward
        arrival = max(message.sent + post.carriers[message.channel].delay, post.read_through + 1)
        mailbox = mailboxes[_mailbox(post, message.reader, message.channel)]
        message.read = _next_block(mailbox, arrival)


@kernel
def _copy_to_taps(post: Post, message: Message, carrier: int, copies: Vector[Message]) -> None:
    """Nobody overhears what they wrote or read, or hears it twice by tapping twice."""
    taps = subscribers_of(post.wiretaps, carrier)
    for index in range(len(taps)):
        who = taps[index]
        twice = carrier != message.channel and is_subscribed(post.wiretaps, message.channel, who)
        if who != message.reader and who != message.author and not twice:
            append(copies, message)
            copies.cells[copies.count - 1].reader = who


@kernel
def overhear(post: Post, messages: Array[Message], copies: Vector[Message]) -> None:
    for index in range(len(messages)):
        message = messages[index]
        _copy_to_taps(post, message, message.channel, copies)
        line = _mailbox(post, message.recipient + 1, message.channel)
        if line < len(post.wiretaps.taps.spans):
            _copy_to_taps(post, message, line, copies)


@kernel
def list_contacts(
    post: Post, people: Array[np.int64], channel: int, found: Vector[np.int64]
) -> None:
    """Append `row * NODES + contact` for each edge of each person on the channel."""
    for row in range(len(people)):
        links = links_from(post.graph, people[row])
        for index in range(len(links)):
            if links[index].kind == channel:
                append(found, row * NODES + links[index].target)


@kernel
def pick_contacts(post: Post, people: Array[np.int64], channel: int, seed: int) -> None:
    """Replace each person by the target of one of their edges on the channel, or by NOBODY."""
    for row in range(len(people)):
        links, count = links_from(post.graph, people[row]), 0
        for index in range(len(links)):
            count += links[index].kind == channel
        skip, people[row] = below(blend(seed, people[row]), count), NOBODY
        for index in range(len(links)):
            if links[index].kind == channel:
                if skip == 0:
                    people[row] = links[index].target
                skip -= 1
