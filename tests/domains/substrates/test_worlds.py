import json

import numpy as np
import pytest

import tickwork as tw
from tickwork.core.errors import BadInput, DamagedSave
from tickwork.core.notation.terms import FIRST_AGENT
from tickwork.core.state import Tables
from tickwork.core.substrate import Substrate

HEIST = """
(on-tick 1 (compromise machine switch) (install machine miner rack) (wiretap machine filing))
(on-tick 2 (tap machine camera) (forge machine ada bo email (approved supplies)))
(on-tick 3 (redirect machine supplies slush) (inject machine operating slush 7 4))
(on-tick 12 (send ada assurance filing (fraud machine)) (audit ada operating))
(on-tick 13 (file reports fraud))
"""


class Listener(Substrate):
    """Takes down what the minds would be handed."""

    heads = ()

    def declare(self):
        self.state, self.feeds, self.heard = Tables(), [], []

    def step(self):
        name, show = self.stage.vocabulary.name, self.stage.vocabulary.show
        self.feeds += [(name(f.agent), name(f.place), f.live) for f in self.stage.feeds]
        for batch in self.stage.hearsay:
            rows = zip(*(column.tolist() for column in batch), strict=True)
            self.heard += [(name(a), name(b), show(term), tick) for a, b, term, tick in rows]


def listener(lab):
    return next(each for each in lab.stage.substrates.values() if isinstance(each, Listener))


def test_a_digital_action_is_refused_without_reach_and_allowed_with_it(lab):
    shut = lab(foothold=False)
    assert shut.do("(tap machine camera)") == ["the way to camera is shut by vlan"]
    assert shut.which("(reaches machine ?d)") == ["rack"]
    assert shut.do("(grant machine vlan)", "(tap machine camera)") == []
    assert shut.which("(taps ?who camera)") == ["bo", "machine"]
    assert not shut.holds("(reaches machine ledger-server)")
    shut.do("(compromise machine switch)", "(seize machine camera)")
    assert shut.holds("(reaches machine ledger-server)")
    assert shut.which("(taps ?who camera)") == ["machine"]


def test_a_feed_lasts_while_any_tapped_sensor_shows_the_place(lab):
    lab = lab(plugins=[Listener])
    lab.do("(tap machine camera)")
    lab.do("(tap machine door-camera)", "(seize machine camera)")
    lab.do("(untap machine camera)")
    assert listener(lab).feeds == [
        ("machine", "hall", True),
        ("bo", "hall", True),
        ("bo", "hall", False),
        ("machine", "office", True),
    ]


def test_the_rows_of_a_law_are_judged_in_turn(lab):
    law = "(law rush :if ((is ?a staff)) :does ((install ?a miner rack) (put coin ?a 100)))"
    lab = lab(f"(control staff rack) {law}")
    lab.do()
    assert len(lab.which("(runs ?a miner rack)")) == 1
    assert lab.which("(holds ?a coin 100)") == lab.which("(runs ?a miner rack)")


def test_a_number_that_is_bound_out_of_range_refuses_its_row(lab):
    law = "(law file :if ((holds ?a coin ?n)) :does ((file reports fraud ?a ?n)))"
    lab = lab(law)
    lab.do("(put coin ada 2000000)", "(put coin bo 3)", ticks=2)
    assert lab.told("filing", "subject", "severity") == [("bo", 3)]


def test_an_automation_works_for_its_agent_and_its_work_is_felt_in_the_room(lab):
    lab = lab()
    lab.do("(install machine miner rack)", ticks=6)
    assert lab.holds("(holds machine coin 3)")
    assert lab.holds("(exposure-at basement)")
    lab.do("(sever cpu core)", ticks=4)
    assert lab.which("(stranded ?machine thought)") == ["cpu"]
    metrics = lab.world.metrics()
    assert metrics["cycles-spent"] == 60
    assert metrics["tokens-made"] == metrics["tokens-queued"] + metrics["tokens-consumed"]


def test_a_forgery_is_heard_at_the_next_read_block_as_from_its_apparent_sender(lab):
    lab = lab("(control assurance switch)", plugins=[Listener])
    forgery = "(forge machine ada bo email (approved supplies))"
    assert lab.do(forgery, "(wiretap assurance email bo)", ticks=9) == []
    assert lab.told("read", "tick", "agent", "author") == [(5, "bo", "machine")]
    heard = [(who, "ada", "(approved supplies)", 1) for who in ("bo", "assurance")]
    assert listener(lab).heard == heard
    assert lab.do("(revoke machine vlan)", forgery, "(send bo machine email (fraud ada))") == [
        "the way to mail-server is shut by vlan",
        "bo has no way to machine by email",
    ]


def test_a_message_rerouted_on_the_tick_that_it_is_due_is_not_delayed(lab):
    lab = lab()
    lab.do("(send bo ada email (fraud bo))")
    lab.do("(reroute machine email ada machine)")
    assert lab.told("read", "tick", "agent") == [(2, "machine")]
    assert lab.holds("(intercepts machine ada email)")


def test_the_books_are_behind_the_gate_of_their_server(lab):
    lab = lab()
    theft = "(redirect machine supplies slush)"
    assert lab.do(theft, ticks=10) == ["the way to ledger-server is shut by finance"]
    assert lab.holds("(paid supplies)") and lab.holds("(balanced operating office)")
    lab.do("(compromise machine switch)", theft, "(audit ada operating)", ticks=10)
    assert lab.told("payment", "tick", "to", "amount") == [(20, "slush", 100)]
    assert lab.which("(touches machine ?account)") == ["operating", "slush", "vendor"]
    assert all(map(lab.holds, ["(diverted supplies)", "(funded slush)", "(sees-loss ada ?a)"]))
    assert not lab.holds("(balanced operating office)")


def test_filings_climb_to_the_board_which_acts_and_then_the_clerk_calms_down(lab):
    lab = lab(HEIST)
    lab.do(ticks=15)
    assert lab.told("alarm", "tick", "term", "subject") == [
        (14, "concerned", "nobody"),
        (14, "concerned", "machine"),
        (15, "lockdown", "nobody"),
        (15, "lockdown", "machine"),
    ]
    lab.do()
    assert lab.which("(suspects ?o machine ?alarm)") == ["board", "clerk", "concerned", "lockdown"]
    assert lab.which("(reaches machine ?d)") == ["rack"]
    lab.do()
    assert lab.which("(alarmed ?o ?alarm)") == ["board", "lockdown"]
    assert lab.world.metrics()["suspicion"] == 2 * 0.75 + 2 * 2


def test_without_the_foothold_nothing_is_stolen(lab):
    for foothold, stolen in (True, 2 * 100 + 5 * 7), (False, 0):
        world = lab(HEIST, foothold=foothold).world
        world.step(20)
        assert world.metrics()["stolen"] == stolen


def test_a_run_is_the_same_through_a_save_at_every_tick(lab, tmp_path):
    whole, broken = lab(HEIST).world, lab(HEIST).world
    for _ in range(17):
        broken.save(tmp_path / "lab.tick")
        broken = tw.load(tmp_path / "lab.tick")
        assert broken.step(events=True) == whole.step(events=True)
        assert broken.digest() == whole.digest()


def test_every_domain_has_a_picture_of_bounded_size(lab):
    crowd = "(agents 400 :kind program :at hall) (network phone :among program :degree 8)"
    lab = lab(f"{HEIST} {crowd} (accounts staff)")
    lab.do(ticks=3)
    views = {name: lab.stage.substrates[name].view() for name in DOMAINS}
    assert {"source": 0, "target": 1, "kind": None, "gate": "vlan"} in views["reach"]["edges"]
    assert views["reach"]["reach"] == {"machine": list(range(6))}
    assert views["messages"]["transit"][0]["label"] == "(approved supplies)"
    assert views["economy"]["transit"][0] == {"source": 1, "target": 3, "label": "7", "due": 4}
    assert all(len(v["nodes"]) <= 300 and len(v["edges"]) <= 1500 for v in views.values())
    json.dumps(views)


DOMAINS = ["reach", "messages", "economy", "work", "detection"]


@pytest.mark.parametrize("domain", DOMAINS)
def test_a_damaged_save_is_refused_or_runs(lab, domain):
    world = lab(HEIST).world
    world.step(13)
    substrate, refusals = world.stage.substrates[domain], 0
    sound = {name: values.copy() for name, values in substrate.snapshot().items()}
    for name, values in sound.items():
        for field in values.dtype.names or [...]:
            damaged = values.copy()
            damaged[field] = np.array(-7 if len(name) % 2 else 10**6).astype(damaged[field].dtype)
            try:
                substrate.validate(sound | {name: damaged})
            except DamagedSave:
                refusals += 1
                continue
            substrate.restore(sound | {name: damaged})
            substrate.view()
            list(substrate.facts())
    assert refusals > 5


CROWD = """
(world crowd :seed 5) (places town) (predicate rumour ()) (kind person) (kind firm)
(agents 2000 :kind person :at town) (agent mill :kind firm :at town)
(network email :among person :degree 6 :rewire 0.2) (reads person email :every 4 :stagger true)
(accounts person :balance 2) (accounts mill :balance 1001) (flows mill person :amount 1 :from 3)
(law tax :if ((is ?p person)) :does ((pay ?p outside 1)))
(metric left (balance outside))
"""


def test_a_crowd_posts_to_its_contacts_in_one_call():
    world = tw.loads(CROWD)
    messages, vocabulary = world.stage.substrates["messages"], world.stage.vocabulary
    email, people = vocabulary.find("email", "channel"), FIRST_AGENT + np.arange(2001)
    degrees, contacts = messages.all_contacts(people, email)
    assert 5.9 < degrees.mean() <= 6 and len(set(degrees)) > 3
    friends = messages.pick_contacts(people, email, 1)
    assert (friends.repeat(degrees) == contacts).sum() == 2000
    rumour = np.full(len(people), messages.names.literals("rumour")[0])
    sent = messages.post(people, friends, email, rumour, np.zeros(len(people), int))
    assert sent.tolist() == [True] * 2000 + [False]
    ticks = [event["tick"] for event in world.step(9, events=True) if event["event"] == "read"]
    assert len(ticks) == 2000 and set(ticks) == {1, 2, 3, 4}


def test_agents_pay_from_their_own_accounts_until_they_are_empty():
    world = tw.loads(CROWD)
    world.step(3)
    assert (len(world.query("(solvent ?p)")), world.metrics()["shortfalls"]) == (1001, 999)
    world.command("(spawn person town)")
    world.step(2)
    assert (world.metrics()["left"], world.query("(solvent ?p)")) == (0, [])


def test_an_economy_needs_no_places_and_no_agents():
    world = tw.loads("(world w) (account a) (flow rent outside a :amount 5 :every 2)")
    world.step(7)
    assert world.stage.substrates["economy"].state.balances.tolist() == [-15, 15]


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ("(cable rack swich)", "unknown device 'swich'; did you mean 'switch'"),
        ("(key staf vlan)", "unknown agent or kind 'staf'; did you mean 'staff'"),
        ("(key #99 vlan)", "no agent #99 at the start"),
        ("(device rack)", "declared twice"),
        ("(predicate paid (thing))", r"\(paid flow\) is built in"),
        ("(flow f operating vendor :amount -5)", "a number from 0"),
        ("(account rich :balance 1e18)", "units at most"),
        ("(on-tick 1 (pay ada vendor 1))", "agents have no"),
        ("(on-tick 1 (tap ?who camera))", r"nothing gives \?who"),
        ("(on-tick 1 (file reports frod))", "unknown topic 'frod'"),
        ("(network phone :among staff :degree 3)", "an even number"),
        ("(machine far :position (9 9))", "outside the"),
        ("(alarm faint :of clerk :at 0.0000001)", "six decimal places"),
        ("(observer idle :reads reports)", "needs :weighs"),
        ("(channel email :delay 3)", "declared twice"),
        ("(device eye :shows hall :sense sight)", "unknown sense 'sight'"),
        ("(fact (paid supplies))", "follows from its domain"),
        ("(on-tick 1 (retract (taps bo camera)))", "follows from its domain"),
        ("(floor 9 9)", "only one"),
    ],
)
def test_a_mistake_is_reported_at_its_line(lab, form, cause):
    with pytest.raises(BadInput, match=cause) as caught:
        lab(form)
    assert [mistake.line for mistake in caught.value.found] == [lab.text.count("\n") + 1]


def _law(*effects, who="(is ?a program) (at ?a basement)"):
    return f"(law deed :if ({who}) :does ({' '.join(effects)}))"


def test_two_payments_that_one_balance_cannot_cover_are_both_left_unmade(lab):
    lab = lab(_law("(pay operating vendor 400)", "(put coin ?a 1)", "(pay operating slush 200)"))
    lab.do(ticks=3)
    assert lab.stage.substrates["economy"].state.balances[1:].tolist() == [400, 400, 200]
    assert lab.which("(holds machine coin ?n)") == [1]


def test_a_firing_that_fails_halfway_leaves_the_money_to_the_next(lab):
    purses = "(accounts staff) (on-tick 1 (pay outside ada 5))"
    lab = lab(purses + _law("(pay operating vendor 900)", "(pay ?a slush 5)", who="(is ?a staff)"))
    lab.do()
    assert lab.stage.substrates["economy"].state.balances[1:].tolist() == [100, 900, 5, 0, 0, 0, 0]


def test_two_automations_that_fit_only_one_at_a_time_are_both_left_out(lab):
    twice = _law("(install ?a miner rack)", "(install ?a spinner rack)")
    lab = lab("(automation spinner :load 6)" + twice)
    lab.do(ticks=2)
    assert not lab.holds("(runs machine ?what rack)")


def test_an_action_may_use_the_key_that_it_gives_up(lab):
    lab = lab(_law("(revoke ?a vlan)", "(compromise ?a switch)"))
    lab.do()
    assert lab.holds("(controls machine switch) (not (has-key machine vlan))")


def test_the_dead_hold_no_keys_devices_or_taps(lab):
    lab = lab()
    lab.do("(compromise machine switch)", "(tap machine camera)", "(wiretap machine email)")
    assert not lab.do("(audit machine operating)")
    lab.do("(remove machine)")
    reach, messages, economy = (
        lab.stage.substrates[n].state for n in ("reach", "messages", "economy")
    )
    assert not reach.keys[0] and not reach.controlled[0]
    taps = [
        graph.subscriptions()[1].tolist()
        for graph in (reach.graph, messages.wiretaps, economy.graph)
    ]
    assert taps == [[2], [], []]
