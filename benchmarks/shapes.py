"""Worlds that are large in one way each. A shape gives the forms of its world for a size."""

import random
from collections.abc import Callable

Shape = Callable[[int], str]

_FISHERS = """
(world fishers :seed 1)
(things fish)
(predicate has (agent thing))
(predicate fed (agent))
(predicate mark (place symbol))
(stock fish :at (share 0.5) :amount 9 :regrows 1)
(sense sight :of (at mark))
(sense company :of (at) :agents true)
(action catch (?p - place) :pre ((at self ?p) (at fish ?p)) :add ((has self fish))
  :does ((take fish ?p 1)))
(action eat () :pre ((has self fish)) :add ((fed self)) :del ((has self fish)))
(need hunger :goal (fed self) :start (uniform 0 0.5) :rises 0.05)
(kind fisher :needs (hunger) :senses (sight) :actions (go catch eat) :idle (wander))
(metric hungry (share (not (fed self))))
"""
_POND = "(grid 4 4) (agents 10 :kind fisher)"


def text(shape: Shape, size: int) -> str:
    return _FISHERS + shape(size)


def _each(size: int, pattern: str) -> str:
    """The pattern for each `{i}` below the size. `{j}` is a lower number, drawn at random."""
    draw = random.Random(size).randrange
    return "\n".join(pattern.format(i=i, j=draw(i) if i else size - 1) for i in range(size))


def many_minds(size: int) -> str:
    side = round((size / 8) ** 0.5)
    return f"(grid {side} {side}) (agents {size} :kind fisher)"


def one_crowded_place(size: int) -> str:
    return f"(places inn yard) (path inn yard) (agents {size} :kind fisher :at inn)"


def an_irregular_map(size: int) -> str:
    roads = _each(size, "(path town-{i} town-{j} :length 2)")
    return f"(places {_each(size, 'town-{i}')}) {roads} (agents {size} :kind fisher)"


def named_agents(size: int) -> str:
    return "(grid 30 30)" + _each(size, "(agent a-{i} :kind fisher :holds (fish 2))")


def private_beliefs(size: int) -> str:
    agent = "(agent a-{i} :kind fisher) (belief (a-{i}) (at fish p-0-0) :from a-{j})"
    return "(grid 30 30)" + _each(size, agent)


def many_facts(size: int) -> str:
    return _POND + _each(size, "(fact (mark p-3-3 m-{i}) :known true)")


def a_long_memory(size: int) -> str:
    return _POND + _each(size, "(belief (fisher) (mark p-3-3 m-{i}))")


def wide_frames(size: int) -> str:
    return f"(grid 40 40) (agents {size} :kind fisher :reach 8 :frame-bits 256)"


def many_kinds(size: int) -> str:
    kind = "(kind k-{i} :needs (hunger) :senses (sight) :actions (go catch eat) :idle (wander))"
    return "(grid 30 30)" + _each(size, kind + "(agents 2 :kind k-{i})")


def many_rules(size: int) -> str:
    rules = _each(size, "(rule r-{i} (at fish ?p) :if ((mark ?p m-{i})))")
    return f"(grid 4 4) {rules} (agents 10 :kind fisher :rules ({_each(size, 'r-{i}')}))"


def many_actions(size: int) -> str:
    actions = _each(size, "(action x-{i} (?p - place) :pre ((mark ?p m-{i})) :add ((fed self)))")
    names = _each(size, "x-{i}")
    return f"(grid 4 4) {actions} (agents 10 :kind fisher :actions (go catch eat {names}))"


def many_laws(size: int) -> str:
    law = "(law l-{i} :if ((mark ?p m-{j})) :does ((assert (mark ?p m-{i}))))"
    return _POND + "(fact (mark p-0-0 m-0))" + _each(size, law)


def many_stocks(size: int) -> str:
    stock = "(things t-{i}) (stock t-{i} :at random :amount 5 :regrows 1)"
    return _POND + _each(size, stock)


def a_long_script(size: int) -> str:
    return _POND + _each(size, "(on-tick 1{i} (put fish p-0-0 1)) (metric m-{i} (total fish))")


def many_accounts(size: int) -> str:
    account = "(account c-{i} :balance 100) (flow f-{i} c-{i} c-{j} :amount 1 :every 4)"
    return _POND + _each(size, account)


def many_devices(size: int) -> str:
    return _POND + "(control #0 d-0)" + _each(size, "(device d-{i}) (cable d-{i} d-{j})")


SIZES: dict[Shape, int] = {
    many_minds: 20_000,
    one_crowded_place: 20_000,
    an_irregular_map: 3000,
    named_agents: 3000,
    private_beliefs: 2000,
    many_facts: 3000,
    a_long_memory: 2000,
    wide_frames: 2000,
    many_kinds: 1000,
    many_rules: 1000,
    many_actions: 500,
    many_laws: 500,
    many_stocks: 2000,
    a_long_script: 500,
    many_accounts: 1000,
    many_devices: 2000,
}
