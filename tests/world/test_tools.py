import pytest

import tickwork as tw
from tickwork.core.notation.reader import read_one

WOOD = """(world wood) (grid 3 1) (things coin) (kind k) (agent ada :kind k :at p-0-0)
(predicate tree (place)) (predicate marked (place)) (fact (tree p-1-0)) (fact (tree p-2-0))"""


def commands(tool, *targets):
    world = tw.loads(WOOD + tool)
    (tool,) = world.simulation.script.tools.values()
    return list(tool.commands(world.stage, map(read_one, targets)))


def test_a_tool_gives_commands_once_for_each_target_that_meets_its_conditions():
    fell = "(tool fell :if ((tree ?p)) :does ((assert (marked ?p)) (put coin ?p 2)))"
    assert commands(fell, "p-0-0", "p-1-0", "p-1-0") == [
        "(assert (marked p-1-0))",
        "(put coin p-1-0 2)",
    ]
    assert commands("(tool pay :does ((put coin ?a 1)))", "#0") == ["(put coin ada 1)"]


@pytest.mark.parametrize(
    ("tool", "cause"),
    [
        ("(tool t :does ((put coin p-0-0 1)))", "the place \\?p, or else on the agent"),
        ("(tool t :does ((move ?a ?p)))", "the place \\?p, or else on the agent"),
        ("(tool t :does ((assert (markd ?p))))", "did you mean 'marked'"),
        ("(tool t :if ((tree ?q)) :does ((assert (marked ?p))))", "says nothing of \\?p"),
        ("(tool t :if ((tre ?p)) :does ((assert (marked ?p))))", "did you mean 'tree'"),
        ("(tool t :does ((remove ?a))) (tool t :does ((remove ?a)))", "declared twice"),
    ],
)
def test_a_mistake_in_a_tool_is_found_when_the_world_loads(tool, cause):
    with pytest.raises(tw.BadInput, match=cause):
        tw.loads(WOOD + tool)


def test_a_tool_whose_only_condition_denies_acts_wherever_that_is_so():
    plant = "(tool plant :if ((not (tree ?p))) :does ((assert (tree ?p))))"
    assert commands(plant, "p-0-0", "p-1-0") == ["(assert (tree p-0-0))"]
    pay = "(tool pay :if ((not (holds ?a coin))) :does ((put coin ?a 1)))"
    assert commands(pay, "ada") == ["(put coin ada 1)"]
