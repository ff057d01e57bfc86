"""`(tool …)`: what a player can do to places or agents. Using one gives ordinary commands."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tickwork.core.forms import items_of, words_in
from tickwork.core.notation.reader import read_one
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.substrate import Stage
from tickwork.world.queries import truth_of

_TARGETS = {"?p": "place", "?a": "agent"}


class Tool(NamedTuple):
    name: str
    variable: str
    conditions: Sequence[Node]
    effects: Sequence[Node]

    @property
    def target(self) -> str:
        return _TARGETS[self.variable]

    def commands(self, stage: Stage, targets: Iterable[Node]) -> Iterator[str]:
        """The effects for each target that meets the conditions now, once each."""
        vocabulary = stage.vocabulary
        atoms = dict.fromkeys(vocabulary.argument(each, self.target, {}) for each in targets)
        if self.conditions:
            found, _ = truth_of(stage).ask(self.conditions).batch()
            meeting = set(found.column(self.variable).tolist())
            atoms = {atom: None for atom in atoms if atom in meeting}
        for name in map(vocabulary.name, atoms):
            yield from (self._written(effect, name) for effect in self.effects)

    def _written(self, node: Node, target: str) -> str:
        if isinstance(node, Form):
            return f"({' '.join(self._written(item, target) for item in node.items)})"
        return target if node.is_word(self.variable) else str(node)


def read_tool(stage: Stage, form: Form) -> Tool:
    (name,), options = form.parts(1, "if", "does")
    effects, conditions = items_of(form.required(options, "does")), items_of(options.get("if"))
    variables = {word.value for word in words_in(effects)} & _TARGETS.keys()
    if len(variables) != 1 or "truth" not in stage.substrates:
        raise options["does"].mistake("a tool acts on the place ?p, or else on the agent ?a")
    (variable,) = variables
    for effect in effects:
        stage.effect(effect, {variable: _TARGETS[variable]})
    if conditions:
        if not any(word.is_word(variable) for word in words_in(conditions)):
            raise options["if"].mistake(f"this says nothing of {variable}, on which the tool acts")
        # A condition that only denies, such as (not (wall ?p)), would not bind the target.
        conditions = [*conditions, read_one(f"(is {variable} {_TARGETS[variable]})")]
        truth_of(stage).ask(conditions)
    return Tool(name.name(), variable, conditions, effects)
