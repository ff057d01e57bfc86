"""Plans that turn on values."""

import pytest

from tests.minds.kit import of, terms, world

FIGHTER = """(attribute hp (agent) :start 100 :min 0 :max 100) (kind dummy)
(sense eyes :of (at hp) :agents true :range 9)
(need kill :if ((is ?foe dummy) (> (hp ?foe) 0)) :goal (<= (hp ?foe) 0))"""


def done(text, ticks):
    return terms(world(text).step(ticks, events=True), "done")


def test_the_last_blow_may_overshoot_and_no_heal_is_tried():
    steps = done(
        f"""{FIGHTER} (grid 9 1)
        (action strike (?c - dummy) :pre ((near self ?c 1)) :does ((add (hp ?c) -15)))
        (action heal (?c - dummy) :pre ((near self ?c 1)) :does ((add (hp ?c) 15)))
        (kind raider :needs (kill) :senses (eyes) :actions (go strike heal))
        (agent orc :kind raider :at p-0-0) (agent bo :kind dummy :at p-3-0)""",
        20,
    )
    assert steps == ["(go p-1-0)", "(go p-2-0)", *["(strike bo)"] * 7]


def test_a_goal_that_every_step_moves_away_from_has_no_plan():
    events = world(f"""{FIGHTER} (action heal (?c - dummy) :does ((add (hp ?c) 15)))
        (kind raider :needs (kill) :senses (eyes) :actions (heal))
        (agent orc :kind raider) (agent bo :kind dummy :values (hp 40))""").step(2, events=True)
    assert len(of(events, "no-plan")) == 1 and not of(events, "act")


def test_a_mind_sharpens_its_sword_when_that_saves_blows():
    steps = done(
        f"""{FIGHTER} (attribute edge (agent) :start 5)
        (action strike (?c - dummy) :does ((add (hp ?c) (- (edge self)))))
        (action sharpen () :does ((set (edge self) 50)) :takes 3)
        (kind raider :needs (kill) :senses (eyes) :actions (strike sharpen))
        (agent orc :kind raider) (agent bo :kind dummy)""",
        9,
    )
    assert steps == ["(sharpen)", "(strike bo)", "(strike bo)"]


def test_a_value_that_work_drains_is_restored_between_bouts_within_its_clamp():
    steps = done(
        """(things ore) (attribute energy (agent) :start 4 :min 0 :max 10)
        (action dig () :pre ((>= (energy self) 4)) :does ((add (energy self) -4) (put ore self 1)))
        (action rest () :does ((add (energy self) 100)))
        (need ore :if ((not (holds self ore 5))) :goal (holds self ore 5))
        (kind k :needs (ore) :actions (dig rest)) (agent ada :kind k)""",
        12,
    )
    assert steps == ["(dig)", *["(rest)", "(dig)", "(dig)"] * 2]


def test_two_strides_are_combined_to_reach_an_exact_value():
    steps = done(
        """(attribute level (agent)) (action up () :does ((add (level self) 5)))
        (action down () :does ((add (level self) -3)))
        (need set :if ((!= (level self) 1)) :goal (= (level self) 1))
        (kind k :needs (set) :actions (up down)) (agent ada :kind k)""",
        9,
    )
    assert sorted(steps) == ["(down)"] * 3 + ["(up)"] * 2


SHOPS = """(places home dear cheap) (path home dear) (path home cheap :length 4) (things coin bread)
(attribute price (place thing)) (attribute thrift (agent) :real true)
(fact (= (price dear bread) 9) :known true) (fact (= (price cheap bread) 2) :known true)
(stock bread :at (dear cheap)) (fact (at bread dear) :known true)
(fact (at bread cheap) :known true)
(action buy (?p - place) :pre ((at self ?p) (at bread ?p))
  :does ((take coin self (price ?p bread)) (put bread self 1))
  :cost (* (thrift self) (price ?p bread)))
(need food :if ((not (holds self bread))) :goal (holds self bread))
(kind shopper :needs (food) :actions (go buy))"""


@pytest.mark.parametrize(
    ("coins", "thrift", "shop"), [(30, 0.1, "dear"), (30, 1, "cheap"), (5, 0.1, "cheap")]
)
def test_a_shop_is_chosen_by_cost_among_those_that_can_be_afforded(coins, thrift, shop):
    agent = f"(agent ada :kind shopper :at home :holds (coin {coins}) :values (thrift {thrift}))"
    assert done(f"{SHOPS} {agent}", 8) == [f"(go {shop})", f"(buy {shop})"]


def test_large_sums_are_earned_and_spent_exactly():
    steps = done(
        """(things coin house) (action work () :does ((put coin self 40000)))
        (action buy () :does ((take coin self 100000) (put house self 1)))
        (need homes :if ((not (holds self house 2))) :goal (holds self house 2))
        (kind k :needs (homes) :actions (work buy)) (agent ada :kind k)""",
        12,
    )
    assert sorted(steps) == ["(buy)"] * 2 + ["(work)"] * 5


def test_a_merchant_spends_coins_to_make_more():
    steps = done(
        """(places farm town) (path farm town :length 3) (things coin corn)
        (action buy () :pre ((at self farm)) :does ((take coin self 2) (put corn self 1)))
        (action sell () :pre ((at self town)) :does ((take corn self 1) (put coin self 4)))
        (need wealth :if ((not (holds self coin 64))) :goal (holds self coin 64))
        (kind k :needs (wealth) :actions (go buy sell))
        (agent ada :kind k :at farm :holds (coin 4))""",
        90,
    )
    assert (steps.count("(sell)"), steps.count("(go town)")) == (30, 4)


def test_an_archer_walks_until_the_distance_is_short_enough():
    steps = done(
        f"""{FIGHTER} (grid 9 3)
        (action shoot (?c - dummy) :pre ((<= (distance self ?c) 3)) :does ((add (hp ?c) -50)))
        (kind archer :needs (kill) :senses (eyes) :actions (go shoot))
        (agent elf :kind archer :at p-0-0) (agent bo :kind dummy :at p-6-0)""",
        9,
    )
    assert steps == ["(go p-1-0)", "(go p-2-0)", "(go p-3-0)", "(shoot bo)", "(shoot bo)"]
