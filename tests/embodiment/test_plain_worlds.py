"""A plain world runs on kernels of its own, which must do just what the general ones do."""

import random

import pytest

import tickwork as tw
from tickwork.embodiment.load.build import Assembly


def plain_world(seed):
    rng = random.Random(seed)
    pick, number = rng.choice, rng.randint

    def maybe(text):
        return text if rng.random() < 0.5 else ""

    return f"""
    (world plain :seed {seed} :budget {pick(["default", "unlimited", 300])} {maybe(":slice 19")})
    (grid {number(3, 7)} {number(3, 7)} {maybe(":wrap true")} {maybe(":neighbours 8")})
    {maybe("(path p-0-0 p-2-2 :length 2)")}
    (things fish wood coin wolf bed)
    (predicate has (agent thing)) (predicate fed (agent)) (predicate rested (agent))
    (stock fish :at (share 0.3) :amount {number(1, 4)} :regrows 1 :every {number(2, 9)})
    (stock wood :at (share 0.3)) (stock bed :at (share 0.2))
    (on-tick 30 (put wolf p-1-0 1)) (on-tick 50 (take wolf p-1-0 1))
    {maybe("(law birth :chance 0.1 :does ((spawn folk random)))")}
    {maybe("(law death :if ((is ?a folk) (not (fed ?a))) :chance 0.005 :does ((remove ?a)))")}
    {maybe("(law muster :if ((is ?a folk)) :chance 0.01 :does ((do ?a (go p-2-1) (wander))))")}
    {maybe("(filter hope :on (at wood ?p) :if ((not (fed self))) :becomes ((at fish ?p)))")}
    (sense sight :range {number(0, 1)} {pick([":of (at)", ":of (at has) :agents true"])})
    (action catch (?p - place) :pre ((at self ?p) (at fish ?p)) :add ((has self fish))
      :does ((take fish ?p 1)) :takes {number(1, 5)})
    (action eat () :pre ((has self fish)) :add ((fed self)) :del ((has self fish)))
    (action sleep (?p - place) :pre ((at self ?p) (at bed ?p)) :add ((rested self)) :takes 4)
    (action chop (?p - place) :pre ((at self ?p) (at wood ?p)) :does ((put wood self 1)))
    (action sell () :does ((take wood self 2) (put coin self 1)))
    (reaction flee :on (at wolf ?p) :if ((at self ?p)) :do ((wander) (wander)) :priority 5)
    (reaction gossip :on (at fish ?p) :do ((tell anyone (at fish ?p))))
    (need hunger :goal (fed self) :start (uniform 0 0.6) :rises 0.04 :leak growl
      {maybe(":deadline 9")})
    (need fatigue :goal (rested self) :start (uniform 0 0.6) :rises 0.03 :leak yawn)
    (need thrift :goal (holds self coin 2) :rises 0.05)
    (kind folk :needs (hunger fatigue {maybe("thrift")}) :senses (sight)
      :actions (go catch eat sleep chop sell) :reactions (flee {maybe("gossip")})
      :idle (wander) {maybe(f":memory {number(10, 60)}")} :pace {number(1, 3)}
      :commitment {pick(["blind", "single-minded", "open-minded"])}
      :blame {pick(["humble", "paranoid", "sceptic", "fatalist"])})
    (agents {number(4, 12)} :kind folk :at random)
    """


def is_plain(world):
    return world.stage.substrates["minds"].assembly.is_plain


@pytest.mark.parametrize("seed", range(12))
def test_the_plain_kernels_change_nothing(seed, monkeypatch):
    plain = tw.loads(plain_world(seed))
    assert is_plain(plain)
    monkeypatch.setattr(Assembly, "is_plain", False)
    general = tw.loads(plain_world(seed))
    assert plain.step(150, events=True) == general.step(150, events=True)
    assert plain.digest() == general.digest()


_SIMPLEST = """(world simplest) (grid 3 3 {grid})
    (things fish) (predicate fed (agent)) (predicate wet (place))
    (action eat (?p - place) :pre ((at self ?p)) :add ((fed self)) {action})
    (need hunger :goal (fed self) {need})
    (kind folk :needs (hunger) :actions (go eat {actions}) {kind}) (agents 2 :kind folk :at random)
    {form}"""


@pytest.mark.parametrize(
    ("part", "text"),
    [
        ("grid", ":capacity 2"),
        ("grid", ":blocked ((wet ?p))"),
        ("action", ":resumable true"),
        ("action", ":reserves (?p)"),
        ("action", ":del ((fed self))"),
        ("kind", ":carries 3"),
        ("need", ":if ((wet p-0-0))"),
        ("need", ":interrupts true"),
        ("actions", "ask"),
        ("actions", "explore"),
        ("kind", ":learns true"),
        ("form", "(rule damp (wet ?p) :if ((at fish ?p)))"),
        ("form", "(attribute hp (agent) :start 1)"),
        ("form", "(path p-0-0 p-2-2 :if ((wet p-0-0)))"),
        ("form", "(changing-paths)"),
    ],
)
def test_any_optional_feature_makes_a_world_general(part, text):
    nothing = dict.fromkeys(["grid", "action", "need", "actions", "kind", "form"], "")
    assert is_plain(tw.loads(_SIMPLEST.format(**nothing)))
    assert not is_plain(tw.loads(_SIMPLEST.format(**nothing | {part: text})))


def test_a_feature_that_no_world_is_asked_about_is_an_error(monkeypatch):
    monkeypatch.setattr("tickwork.embodiment.load.build.FEATURES", {"rules", "dreams"})
    with pytest.raises(NotImplementedError, match="dreams"):
        tw.load("village")
