"""Honest mistakes, and whether the message points at the cause."""

import json

import pytest

import tickwork as tw
from tickwork.world.output.protocol import reply

TOWN = """(world town) (places home shop) (things coin) (predicate sick (agent))
(predicate open (place)) (kind rat) (kind man :actions (go)) (agent ada :kind man :at home)"""


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("(law l :when ((sick ?a)))", "':when'; known: :if, :does, :chance, :once,"),
        ("(law l :do ((put coin home)))", "did you mean ':does'?"),
        ("(predicate age (agent number))", "unknown type 'number'; known: "),
        ("(law l :if ((rat ?a)) :does ((remove ?a)))", "there is only the kind 'rat'"),
        ("(on-tick 1 (put ada coin 1))", "there is only the thing 'coin'"),
        ("(stock coin :at ada)", "unknown place 'ada'; there is only the agent 'ada'"),
        ("(law l :if ((holds ?a coin 0)) :does ((remove ?a)))", "for none at all, write the (not"),
        ("(on-tick 1 (sick ada))", "as in (assert (sick ada))"),
        ("(on-tick 1 (not (sick ada)))", "assert or retract it"),
        ("(action look () :pre ((at self ?p)))", "add it to the action's parameters"),
    ],
)
def test_a_message_names_the_cause(text, said):
    with pytest.raises(tw.BadInput) as raised:
        tw.loads(TOWN + text)
    assert said in str(raised.value)


def test_a_request_with_a_wrong_field_is_told_the_right_ones():
    answer = reply(tw.loads(TOWN), json.dumps({"op": "step", "count": 3}).encode())
    assert "unknown field of step 'count'" in answer["error"]
    assert "known: ticks, events" in reply(tw.loads(TOWN), b'{"op": "step", "x": 3}')["error"]


@pytest.mark.parametrize("gate", ["(open shop)", "((open shop))", "(and (open shop))"])
def test_a_gate_is_written_like_any_other_condition(gate):
    script = "(on-tick 1 (do ada (go shop))) (on-tick 3 (assert (open shop)) (do ada (go shop)))"
    world = tw.loads(f"{TOWN} (path home shop :if {gate}) {script}")
    assert [world.run(2).agents["ada"].place for _ in range(2)] == ["home", "shop"]


@pytest.mark.parametrize(
    ("really", "more", "warnings"),
    [
        ("", "", 1),
        (":really ((holds self coin))", "", 0),
        ("", "(on-tick 9 (assert (sick ada)))", 0),
        ("", "(action cough () :add ((sick self)))", 0),
        ("", "(agent bo :kind man :facts ((sick self)))", 0),
    ],
)
def test_a_precondition_that_only_a_rule_concludes_is_warned_of(really, more, warnings):
    rule = "(rule r (sick ?a) :if ((holds ?a coin)))"
    world = tw.loads(f"{TOWN} {rule} (action rest () :pre ((sick self)) {really}) {more}")
    causes = [warning.cause for warning in world.stage.mistakes.warnings]
    assert sum("only a rule concludes (sick self)" in cause for cause in causes) == warnings


@pytest.mark.parametrize(
    ("conditions", "warnings", "survivors"),
    [
        ("(holds ?a coin ?n) (<= ?n 0)", 1, 1),
        ("(holds ?a coin ?n) (= ?n 0)", 1, 1),
        ("(holds ?a coin ?n) (<= ?n 1)", 0, 1),
        ("(is ?a man) (= ?n (amount coin ?a)) (<= ?n 0)", 0, 0),
    ],
)
def test_a_count_that_can_never_be_zero_is_warned_of(conditions, warnings, survivors):
    world = tw.loads(f"{TOWN} (law starve :if ({conditions}) :does ((remove ?a)))").run(1)
    assert (len(world.stage.mistakes.warnings), len(world.agents)) == (warnings, survivors)
