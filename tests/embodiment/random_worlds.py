"""Random worlds of minds, which between them use every form and option."""

import random

_HOPE = "(filter hope :for (two) :on (at rock ?p) :if ((not (fed self))) :becomes ((at fish ?p)))"

_NUMBERS = """
(attribute hp (agent) :start (uniform 4 9) :min 0 :max 9) (attribute price (place thing) :start 1)
(attribute charm (agent) :real true) (predicate dressed (agent))
(law ail :if ((is ?a agent)) :chance 0.1 :does ((add (hp ?a) -1)))
(law drift :if ((at wood ?p)) :chance 0.1 :does ((set (price ?p wood) (uniform 0 3))))
(sense tags :of (price hp) :range 1 :agents true :memory 15)
(action heal () :does ((add (hp self) (uniform 1 3))) :takes (+ 1 (/ (hp self) 4)))
(action shop (?p - place) :pre ((at self ?p) (at wood ?p) (or (night) (> (hp self) 2)))
  :does ((take coin self (price ?p wood)) (add (charm self) 0.3)) :add ((dressed self))
  :cost (+ 1 (price ?p wood)))
(reaction tout :on (< (price ?p wood) 1) :do ((tell anyone (= (price ?p wood) (hp self)))))
(need health :drive (curve (hp self) 0 1 8 0) :wakes 0.3 :goal (>= (hp self) 8))
(need vanity :goal (dressed self) :rises (/ (+ 1 (count ?b (> (hp ?b) (hp self)))) 50))
"""
_JOBS = """(event caught (agent place))
    (reaction tattle :on (caught ?w ?p) :do ((tell anyone (caught ?who ?where))))
    (need curfew :if ((night)) :goal (at self p-0-0) :keep true)"""


def random_world(seed, jobs=False):
    rng = random.Random(seed)
    extra = random.Random(-seed)
    pick, number = rng.choice, rng.randint

    def maybe(text):
        return text if rng.random() < 0.5 else ""

    def numeric(text):
        """Odd seeds have numbers too. They draw by themselves, so the rest is as it would be."""
        return text if seed % 2 and extra.random() < 0.7 else ""

    def job(text):
        return maybe(text) if jobs else ""

    def kind(name):
        return f"""(kind {name}
          :needs (hunger fatigue {maybe("curiosity")} {maybe("thrift")} {maybe("roam")}
            {maybe("charity")} {job("curfew")} {numeric("health")} {numeric("vanity")})
          :senses (sight {maybe("smell")} {maybe("sky")} {numeric("tags")})
          :actions (go catch eat sleep search chop sell give {maybe("ask")} {maybe("unlock")}
            {job("explore")}
            {numeric("heal")} {numeric("shop")})
          :rules ({maybe("fishy")}) :reactions ({maybe("flee")} {maybe("gossip")} {job("tattle")}
            {numeric("tout")}) {numeric(":route-cost (* 0.5 (price ?to wood))")}
          {job(":idle ((go p-1-1) (go p-0-0))") or maybe(":idle (wander)")}
          {job(":conceals ((caught self ?p))")} {job(":defers 4")}
          {maybe(f":memory {number(3, 40)}")} {maybe(":learns true")}
          {maybe(":compiles-above never")} {maybe(":weights (hunger (uniform 0.5 2))")}
          :commitment {pick(["blind", "single-minded", "open-minded"])}
          :blame {pick(["humble", "paranoid", "sceptic", "fatalist"])} :doubt {pick([0.5, 0.9])}
          :answers {pick(["honestly", "lies", "never"])} :pace {number(1, 4)} :retry {number(2, 30)}
          :reach {number(0, 3)} :frame-bits {pick([8, 64, 200])} :patience {number(1, 30)}
          :leaks-at {pick([0.3, 0.6, 0.9])})"""

    return f"""
    (world random :seed {seed} :budget {pick(["default", "unlimited", 40, 300])}
    {maybe(":slice 9")})
    (grid {number(2, 4)} {number(2, 4)} {maybe(":wrap true")})
    (places vault) (path p-0-0 vault :if ((open)) :length {number(1, 3)})
    (things fish wolf wood coin rock)
    (predicate has (agent thing)) (predicate fed (agent)) (predicate rested (agent))
    (predicate reeks (place)) (predicate noise (place)) (predicate searched (place))
    (predicate night ()) (predicate open ())
    (stock fish :at (share 0.3) :amount {number(1, 4)} :regrows 1 :every {number(2, 9)})
    (stock wood :at (share 0.4)) (stock rock :at (share 0.3)) (stock fish :at vault)
    (fact (reeks p-1-1)) {maybe("(fact (at fish vault) :known true)")}
    (law dusk :every 20 :does ((assert (night)) (retract (open))))
    (law dawn :every 20 :from 10 :does ((retract (night))))
    (law clatter :if ((is ?p place)) :chance 0.02 :does ((assert (noise ?p))))
    {maybe("(law birth :chance 0.2 :does ((spawn one random)))")}
    {maybe("(law death :if ((is ?a agent) (not (fed ?a))) :chance 0.01 :does ((remove ?a)))")}
    {maybe("(law gust :if ((is ?a two)) :chance 0.03 :does ((move ?a random)))")}
    (on-tick {number(1, 30)} (put wolf p-1-0 1)) (on-tick {number(31, 50)} (take wolf p-1-0 1))
    (sense sight :of (at has fed distressed noise {"caught" * jobs}) :range {number(0, 1)}
      {maybe(":agents true")} {maybe(":if ((not (night)))")})
    (sense smell :of (reeks) :range {number(0, 2)}) (sense sky :of (night open))
    {maybe(_HOPE)}
    (rule fishy (at fish ?p) :if ((reeks ?p)))
    (action catch (?p - place) :pre ((at self ?p) (at fish ?p)) :add ((has self fish))
      :does ((take fish ?p 1) {job("(emit (caught self ?p))")}) :takes {number(1, 5)}
      {job(":reserves (?p)")} {job(":resumable true")})
    (action eat () :pre ((has self fish)) :add ((fed self)) :del ((has self fish)))
    (action sleep () :pre ((night)) :add ((rested self)) :takes {number(1, 9)})
    (action search (?p - place) :pre ((at self ?p)) :add ((searched ?p))
      {job(":reserves (?p)")})
    (action unlock () :pre ((at self p-0-0)) :add ((open)))
    (action chop (?p - place) :pre ((at self ?p) (at wood ?p)) :does ((put wood self 1)))
    (action sell () :does ((take wood self 2) (put coin self 1)))
    (action give (?w - agent ?p - place) :pre ((at self ?p) (at ?w ?p) (has self fish))
      :add ((has ?w fish)) :del ((has self fish)) {job(":reserves (?w)")})
    {_JOBS * jobs}
    {job("(law muster :if ((is ?a two)) :chance 0.02 :does ((do ?a (go p-1-1) (sleep))))")}
    {job("(law halt :if ((is ?a two)) :chance 0.03 :does ((cancel ?a)))")}
    (reaction flee :on (at wolf ?p) :if ((at self ?p)) :do ((wander) (wander)) :priority 5)
    (reaction gossip :on (at fish ?p) :do ((tell {pick(["anyone", "everyone"])} (at fish ?p))))
    (need hunger :goal (fed self) :start (uniform 0 0.6) :rises 0.03 :leak growl
    {maybe(":deadline 9")} {job(":interrupts true")})
    (need fatigue :goal (rested self) :start (uniform 0 0.6) :rises 0.02 :leak yawn)
    (need curiosity :if ((noise ?p)) :goal (searched ?p) {maybe(":deadline 30")})
    (need thrift :if ((fed self)) :goal (holds self coin 2))
    (need charity :if ((is ?w one) (not (fed ?w))) :goal (has ?w fish) :leak sigh)
    (need roam :goal (at self p-1-1) :rises 0.04)
    {_NUMBERS * (seed % 2)}
    {kind("one")} {kind("two")} (kind stone)
    (agents {number(3, 9)} :kind one :at random) (agents 2 :kind stone :at random)
    (agents {number(0, 6)} :kind two :at random)
    """
