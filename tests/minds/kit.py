"""Small worlds for tests of minds, and ways to read their traces."""

import tickwork as tw

FISHING = """
(things fish)
(predicate has (agent thing))
(predicate fed (agent))
(sense sight :of (at) :range 0)
(action catch (?p - place)
  :pre ((at self ?p) (at fish ?p)) :add ((has self fish)) :does ((take fish ?p 1)))
(action eat () :pre ((has self fish)) :add ((fed self)) :del ((has self fish)))
(need hunger :goal (fed self) :start 0.7 :rises 0.001 :leak growl)
"""
FISHER = ":needs (hunger) :senses (sight) :actions (go catch eat)"


def world(text, header="", **options):
    return tw.loads(f"(world test {header}) {text}", **options)


def fishing(text, traits="", header="", **options):
    return world(f"{FISHING} (kind fisher {FISHER} {traits}) {text}", header, **options)


def line(length):
    """Places p-0-0 to p-n-0, in a row."""
    return f"(grid {length + 1} 1)"


def trace(text, ticks, header="", **options):
    return world(text, header, **options).step(ticks, events=True)


def of(events, kind, agent=None):
    return [e for e in events if e["event"] == kind and agent in (None, e["agent"])]


def terms(events, kind, agent=None):
    return [e["term"] for e in of(events, kind, agent)]


def when(events, kind, term=None, agent=None):
    return [e["tick"] for e in of(events, kind, agent) if term in (None, e["term"])]


def believes(world, agent, term):
    return bool(world.query(f"(believes {agent} {term})"))
