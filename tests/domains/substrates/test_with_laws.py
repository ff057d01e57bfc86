"""Where a domain meets truth: its facts in laws, truth's effects in its forms, and the dead."""

import pytest

import tickwork as tw

TOWN = """(places x) (things coin wood) (kind k) (predicate theft (agent))
(agent ada :kind k :holds (coin 3)) (agent bo :kind k)
(metric coins (total coin)) (metric logs (total wood))"""
WATCH = "(desk d :delay 0) (observer o :reads d :weighs (theft 1))"


def town(forms, settings=""):
    return tw.loads(f"(world w {settings}) {TOWN} {forms}")


def test_facts_of_a_domain_hold_before_the_first_tick():
    world = town(
        "(account bank :balance 5) (law bail :if ((not (funded bank))) :does ((put wood x)))",
        ":until (not (funded bank))",
    )
    assert world.query("(funded ?a)") == world.fork().query("(funded ?a)") == [{"?a": "bank"}]
    assert (world.run(3).tick, world.metrics()["logs"]) == (3, 0)


@pytest.mark.parametrize(
    "trigger",
    [
        WATCH + "(on-tick 1 (file d theft ada)) (alarm a :of o :at 1 :does ({}))",
        """(device r :cycles 1) (control ada r) (automation a :does ({}))
        (on-tick 1 (install ada a r))""",
    ],
)
@pytest.mark.parametrize(
    ("does", "coins", "logs"),
    [
        ("(take coin ada 2) (take coin ada 2) (put wood x)", 3, 0),
        ("(take coin ada (amount coin ada)) (put wood x (amount coin ada))", 0, 3),
        ("(remove ada) (take coin ada 2) (put coin x 2)", 2, 0),
    ],
)
def test_the_effects_of_an_alarm_or_an_automation_are_one_firing(trigger, does, coins, logs):
    metrics = town(trigger.format(does)).run(1).metrics()
    assert (metrics["coins"], metrics["logs"]) == (coins, logs)


def test_an_alarm_about_nobody_keeps_each_effect_that_needs_no_subject():
    world = town(f"""{WATCH} (accounts k :balance 9) (account fund) (metric fund (balance fund))
        (on-tick 1 (file d theft))
        (alarm a :of o :at 1 :does ((pay ?subject fund 5) (pay outside fund 1)
                                    (put coin ?subject) (put wood x)))""")
    assert world.run(1).metrics().items() >= {"fund": 1, "coins": 3, "logs": 1}.items()


def test_an_agent_can_act_in_the_firing_that_ends_its_life():
    world = town(f"""{WATCH} (contact ada bo :by email) (on-tick 1 (file d theft ada))
        (alarm a :of o :at 1 :does ((remove ada) (send ada bo email (theft ada))))""")
    assert (world.run(2).metrics()["messages-sent"], len(world.agents)) == (1, 1)


@pytest.mark.parametrize(
    ("verb", "firings"),
    [
        ("(inject ada bank outside 1)", 0),
        ("(send ada bo email (theft bo))", 0),
        ("(send bo ada email (theft bo))", 1),
        ("(pay ada bo 1)", 1),
    ],
)
def test_the_dead_do_not_act_but_their_accounts_and_contacts_remain(verb, firings):
    world = town(f"""(account bank :balance 9 :owner ada) (accounts k :balance 9)
        (contact ada bo :by email) (on-tick 1 (remove ada)) (law l :does ({verb} (put wood x)))""")
    assert world.run(1).metrics()["logs"] == firings


def test_a_dead_secretary_files_nothing():
    world = town("""(desk d :inbox bo) (observer o :reads d :weighs (theft 1))
        (contact ada bo :by filing) (law l :does ((send ada bo filing (theft ada))))
        (on-tick 4 (remove bo))""")
    assert world.run(9).metrics()["suspicion"] == 2


def test_a_death_that_is_rewound_takes_the_keys_again():
    world = town("(gates g) (key ada g) (on-tick 150 (remove ada))")
    digest = world.run(160).digest()
    assert list(world.history.checkpoints) == [128]
    world.rewind(130)
    assert world.run(30).digest() == digest


@pytest.mark.parametrize("crowd", [0, 1000])
def test_the_dead_are_told_from_the_living_when_rows_are_reused(crowd):
    world = town(f"""(agents {crowd} :kind k) (gates g)
        (on-tick 1 (remove ada)) (on-tick 2 (spawn k x))""").run(2)
    newborn, unborn = crowd + 2, crowd + 3
    are_dead = world.stage.substrates["reach"].names.are_dead([0, 1, newborn, unborn])
    assert are_dead.tolist() == [True, False, False, True]
