"""How a mind judges `near` and `visible`: by rules, from where it believes each end to be.

Each distance that a world asks about has three predicates, such as `(near-2 agent agent)`,
`(nigh-2 agent place)` and `(within-2 place place)`. Rules conclude the first two, so a plan can
regress through them to a walk. The third is worked out from the believed map when it is asked.
"""

from collections.abc import Iterable, Iterator

from tickwork.core import limits
from tickwork.core.forms import blaming
from tickwork.core.notation.reader import read_one
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.substrate import Stage
from tickwork.logic.values import Nature
from tickwork.minds.load.variable_sorts import NEARNESS

_BELIEVED = (":pre", ":goal", ":if", ":on")
"""The options of the minds' forms that are tested on belief."""

_NATURES = {"near": Nature.NEARNESS, "visible": Nature.VISIBILITY}

_RULES = (
    "(rule {1} ({1} ?a ?q) :if ((at ?a ?p) ({0} ?p ?q)))",
    "(rule {2} ({2} ?a ?b) :if ((at ?a ?p) (at ?b ?q) ({0} ?p ?q) (!= ?a ?b)))",
)


class NearRules:
    def __init__(self, stage: Stage) -> None:
        """Declares the predicates."""
        asked: dict[tuple[str, int], Form] = {}
        for form in _asked(stage.each("action", "need", "reaction", "rule")):
            with stage.mistakes.gather():
                if not isinstance(distance := form.parts(3)[0][2], Form):
                    asked.setdefault((form.head, distance.integer(0, limits.PLACES)), form)
        self._names: list[list[str]] = []
        self.spatial: dict[int, tuple[Nature, int]] = {}
        """By predicate of two places, its nature and its distance."""
        for (head, extent), form in asked.items():
            self._names.append(names := [f"{name}-{extent}" for name in NEARNESS[head]])
            for agents, name in enumerate(names):
                sorts = ["agent"] * agents + ["place"] * (2 - agents)
                with stage.mistakes.gather(), blaming(form):
                    predicate = stage.vocabulary.add_predicate(name, sorts)
                    self.spatial |= {} if agents else {predicate: (_NATURES[head], extent)}

    def rules(self) -> list[Form]:
        return [read_one(text.format(*names)).form() for names in self._names for text in _RULES]


def _asked(forms: Iterable[Form]) -> Iterator[Form]:
    """Each that minds judge, but for a plain `near` at 0 hops, which needs no rule."""
    for form in forms:
        for option, value in zip(form.items, form.items[1:], strict=False):
            parts = list(_logical_parts(value)) if option.is_word(*_BELIEVED) else []
            denied = [part.items[-1] for part in parts if part.is_form("not")]
            for part in (each for each in parts if each.is_form(*NEARNESS)):
                is_meeting = part.is_form("near") and str(part.items[-1]) == "0"
                if not is_meeting or part in denied or option.is_word(":goal"):
                    yield part


def _logical_parts(node: Node) -> Iterator[Form]:
    """One that lies inside a number is judged by the evaluator, and needs no rule."""
    if isinstance(node, Form) and node.items:
        yield node
        if node.is_form("and", "or", "not") or isinstance(node.items[0], Form):
            for item in node:
                yield from _logical_parts(item)
