import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickwork.domains import Channel, Messages

ADA, BO, CY, EVE = range(4)
EMAIL, PHONE = Channel.EMAIL, Channel.PHONE


@pytest.fixture
def office():
    office = Messages(4)
    office.link(ADA, [BO, CY], EMAIL)
    office.connect(ADA, BO, PHONE)
    office.set_blocks(BO, EMAIL, every=24, start=9, length=2)
    return office


def test_each_channel_is_read_in_its_own_blocks(office):
    office.send(ADA, BO, EMAIL, 1)
    office.send(ADA, BO, PHONE, 2)
    assert office.advance(9).read[["content", "read"]].tolist() == [(2, 1), (1, 9)]
    office.send(ADA, BO, EMAIL, 3)
    office.advance(10)
    office.send(ADA, BO, EMAIL, 4)
    assert office.advance(99).read[["content", "read"]].tolist() == [(4, 33)]


def test_a_forgery_names_the_apparent_sender(office):
    office.forge(EVE, ADA, CY, EMAIL, 5)
    assert office.advance(1).read[["author", "sender", "reader"]].tolist() == [(EVE, ADA, CY)]


def test_a_tap_hears_each_message_once_and_the_reader_still_gets_it(office):
    office.tap(EVE, EMAIL)
    office.tap(EVE, EMAIL, person=BO)
    office.tap(CY, EMAIL, person=BO)
    office.send(ADA, [BO, CY], EMAIL, [1, 2])
    office.send(ADA, BO, PHONE, 3)
    read, overheard = office.advance(9)
    assert sorted(read["content"]) == [1, 2, 3]
    assert overheard[["content", "reader"]].tolist() == [(2, EVE), (1, EVE), (1, CY)]


def test_a_redirect_takes_what_is_on_its_way_and_a_cancel_withdraws_one_row(office):
    first, _ = office.send(ADA, BO, EMAIL, [1, 2])
    office.advance(3)
    office.redirect(BO, EMAIL, to=EVE)
    assert office.cancel(first) == 1
    assert office.advance(4).read[["content", "recipient", "reader"]].tolist() == [(2, BO, EVE)]


def test_a_hub_reaches_exactly_its_contacts():
    crowd = Messages(300)
    crowd.connect(0, range(1, 200), EMAIL)
    assert crowd.can_send(0, range(300), EMAIL).tolist() == [0 < n < 200 for n in range(300)]
    crowd.connect(0, 250, EMAIL)
    crowd.unlink(0, 5, EMAIL)
    assert crowd.can_send(0, [250, 5, 6], EMAIL).tolist() == [True, False, True]
    assert not crowd.can_send(0, 6, PHONE)


def test_contacts_are_picked_evenly_and_only_on_the_channel(office):
    picks = np.array([office.pick_contacts([ADA, EVE], EMAIL, seed) for seed in range(200)])
    assert set(picks[:, 0]) == set(office.contacts(ADA, EMAIL)) == {BO, CY}
    assert 70 < (picks[:, 0] == BO).sum() < 130
    assert set(picks[:, 1]) == {-1}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda office: office.send(ADA, [BO, EVE], EMAIL), "person 0 has no way to person 3"),
        (lambda office: office.send(BO, ADA, PHONE), "no way"),
        (lambda office: office.send(ADA, 4, EMAIL), "unknown person 4"),
        (lambda office: office.send(ADA, BO, 9), "unknown channel 9"),
        (lambda office: office.send(ADA, BO, EMAIL, "hello"), "whole number, not 'hello'"),
        (lambda office: office.set_blocks(BO, EMAIL, every=0), "a period"),
        (lambda office: office.cancel(0), "unknown message 0"),
    ],
)
def test_bad_input_changes_nothing(office, refused, call, cause):
    refused(office, call, cause)


PEOPLE = st.integers(0, 2)
VERBS = st.sampled_from(["send", "send", "send", "tick", "tick", "blocks", "redirect"])


@given(
    st.lists(st.tuples(VERBS, PEOPLE, PEOPLE, st.integers(0, 1), st.integers(1, 5)), min_size=25)
)
def test_each_message_is_read_once_at_the_next_block_in_order(reopened, steps):
    office = Messages(3, channels=2)
    for channel in 0, 1:
        office.set_channel(channel, delay=1 + 2 * channel, is_open=True)
    blocks, forwards, unread, now, ids = {}, {}, [], 0, itertools.count()
    for verb, a, b, channel, number in [*steps, *[("tick", 0, 0, 0, 0)] * 8]:
        if verb == "send":
            office.send(a, b, channel)
            unread.append((next(ids), b, channel, now + 1 + 2 * channel))
        elif verb == "blocks":
            office.set_blocks(a, channel, every=number, start=b, length=1 + b % 2)
            blocks[a, channel] = (number, b, 1 + b % 2)
        elif verb == "redirect":
            office.redirect(a, channel, b)
            forwards[a, channel] = b
        else:
            now, expected = now + 1, []
            for message in list(unread):
                index, recipient, by, arrival = message
                reader = forwards.get((recipient, by), recipient)
                every, start, length = blocks.get((reader, by), (1, 0, 1))
                if arrival <= now and (now - start) % every < length:
                    expected.append((index, reader))
                    unread.remove(message)
            office = reopened(office) if number % 2 else office
            assert office.advance(now).read[["id", "reader"]].tolist() == expected
    assert office.read_count == office.sent_count
