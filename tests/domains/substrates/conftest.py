import pathlib

import pytest

import tickwork as tw

LAB = pathlib.Path(__file__).with_name("lab.world").read_text(encoding="utf-8")


class Lab:
    """The world in lab.world, with more forms, driven by commands."""

    text = LAB

    def __init__(self, more="", **parameters):
        self.world = tw.loads(LAB + more, **parameters)
        self.stage = self.world.stage

    def do(self, *commands, ticks=1):
        """Returns the reasons for which any were refused."""
        for command in commands:
            self.world.command(command)
        self.events = self.world.step(ticks, events=True)
        return [event["reason"] for event in self.events if event["event"] == "refused"]

    def told(self, kind, *fields):
        return [tuple(e[field] for field in fields) for e in self.events if e["event"] == kind]

    def holds(self, condition):
        return bool(self.world.query(condition))

    def which(self, condition):
        return sorted(name for row in self.world.query(condition) for name in row.values())


@pytest.fixture(scope="session")
def lab():
    return Lab
