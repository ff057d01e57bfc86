import pytest

import tickwork as tw


class Tale:
    """A world that has been run to its end, and all that happened in it."""

    def __init__(self, name, ticks=None, **settings):
        self.world = tw.load(name, unattended=True, history_bytes=0, **settings)
        self.events = [event for tick in self.world.ticks(ticks, events=True) for event in tick]

    def of(self, kind, agent=None, **fields):
        wanted = {"event": kind} | ({"agent": agent} if agent else {}) | fields
        return [event for event in self.events if wanted.items() <= event.items()]

    def terms(self, kind, agent=None, **fields):
        return [event["term"] for event in self.of(kind, agent, **fields)]

    def ticks(self, kind, agent=None, **fields):
        return [event["tick"] for event in self.of(kind, agent, **fields)]


@pytest.fixture(scope="session")
def play():
    return Tale
