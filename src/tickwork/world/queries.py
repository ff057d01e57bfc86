"""Questions put to truth from outside."""

from typing import TYPE_CHECKING, Protocol, cast, runtime_checkable

from tickwork.core import arguments, limits
from tickwork.core.errors import BadInput, LimitExceeded, Mistake, Source
from tickwork.core.notation.reader import read, read_one
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.substrate import Stage

if TYPE_CHECKING:
    from tickwork.truth.substrate import TruthSubstrate


@runtime_checkable
class Withholding(Protocol):
    """A substrate that does not publish all of its facts."""

    def check_question(self, node: Node) -> None: ...


def check_questions(stage: Stage, *nodes: Node) -> None:
    for substrate in stage.substrates.values():
        if isinstance(substrate, Withholding):
            for node in nodes:
                substrate.check_question(node)


def within_limit(text: str, what: str) -> str:
    arguments.expect(text, str, f"the {what}", "text in the world language")
    if len(text) > limits.COMMAND_CHARACTERS:
        raise LimitExceeded(f"a {what} may have {limits.COMMAND_CHARACTERS:,} characters")
    return text


def read_text(text: str, what: str) -> Node:
    """The one expression of an argument that Python passed."""
    return read_one(within_limit(text, what), f"<{what}>")


def read_conditions(stage: Stage, text: str) -> list[Node]:
    source = Source("<query>", within_limit(text, "query"))
    if not (conditions := read(source)):
        raise Mistake("expected a condition, such as (at ?a ?p)", source, 0)
    if not _is_a_listing(conditions):
        check_questions(stage, *conditions)
    return conditions


def _is_a_listing(conditions: list[Node]) -> bool:
    """One pattern with nothing but variables asks which facts of a predicate the world keeps."""
    first, *others = conditions
    arguments = first.items[1:] if isinstance(first, Form) else ()
    return not others and all(str(each).startswith("?") for each in arguments)


def truth_of(stage: Stage) -> "TruthSubstrate":
    if "truth" not in stage.substrates:
        raise BadInput("this world has no places, agents or facts to ask about")
    return cast("TruthSubstrate", stage.substrates["truth"])
