"""What a form leaves unsaid: which of its variables are agents or things, and what binds them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from tickwork.core.forms import values_of, words_in
from tickwork.core.notation.symbols import Scope, Vocabulary
from tickwork.core.notation.syntax import Form, Node, Word
from tickwork.core.substrate import Stage
from tickwork.language.formulas import expand
from tickwork.language.scalars import SIGNS
from tickwork.language.sorts import ranges_over

Signatures = Mapping[str, Sequence[str]]
"""By the head of a form, the sorts of its arguments."""

NEARNESS = {"near": ("within", "nigh", "near"), "visible": ("in-sight", "overlooks", "sees")}
"""The predicates for each condition, by how many of its two ends are agents."""


def forms_within(nodes: Iterable[Node]) -> Iterator[Form]:
    waiting = list(nodes)
    while waiting:
        if isinstance(node := waiting.pop(), Form):
            yield node
            waiting += node.items


def agents_in(form: Form, vocabulary: Vocabulary, steps: Signatures) -> Scope:
    """The variables that some part of a form uses as agents, which `(at ?x ?p)` cannot tell."""
    facts = {predicate.name: predicate.sorts for predicate in vocabulary.predicates}
    signatures = {**steps, **facts, "at": ("", "place")}
    uses: dict[str, str] = {}
    for part in forms_within([form]):
        if not part.items:
            continue
        head, *arguments = map(str, part.items)
        has_agent = any(a == "self" or a in vocabulary.sorts["agent"] for a in arguments)
        if head in NEARNESS or (head in ("=", "!=") and has_agent):
            uses = dict.fromkeys(arguments, "agent") | uses
        sorts = zip(arguments, signatures.get(head, ()), strict=False)
        uses |= {argument: sort for argument, sort in sorts if sort}
    return {name: sort for name, sort in uses.items() if sort == "agent" and name.startswith("?")}


def things_in(nodes: Sequence[Node], vocabulary: Vocabulary) -> Scope:
    """The variables that only `(at ?x ?p)` speaks of. A mind takes them for things."""
    if not vocabulary.sorts["thing"]:
        return {}
    placed, used = dict[str, str](), set[str]()
    for part in forms_within(expand(vocabulary.formulas, node) for node in nodes):
        if part.is_form("at") and len(part.items) == 3:
            placed[str(part.items[1])] = "thing"
        elif not part.is_form("=", "!="):
            used.update(str(each) for each in part if each.is_variable())
    return {name: sort for name, sort in placed.items() if name[0] == "?" and name not in used}


def listed_conclusions(stage: Stage) -> set[str]:
    """What rules conclude, of which some condition asks with a variable that no fact binds."""
    heads = (each for form in stage.each("rule") for each in form.items[2:3])
    concluded = {str(head.items[0]) for head in heads if isinstance(head, Form) and head.items}
    listed = set()
    for form in stage.each("need", "reaction", "rule") if concluded else ():
        parts = list(_affirmed(values_of([form], ":if", ":on")))
        facts = (p for p in parts if not p.is_form(*concluded, *SIGNS) and not _is_range(stage, p))
        bound = {word.value for word in words_in(facts)}
        for part in (part for part in parts if part.is_form(*concluded)):
            if any(each.is_variable() and str(each) not in bound for each in part):
                listed.add(part.head)
    return listed


def _is_range(stage: Stage, form: Form) -> bool:
    return ranges_over(stage.vocabulary, form) is not None


def _affirmed(nodes: Iterable[Node]) -> Iterator[Form]:
    for node in nodes:
        if isinstance(node, Form) and node.items and not node.is_form("not"):
            if node.is_form("and", "or") or isinstance(node.items[0], Form):
                yield from _affirmed(node.items)
            else:
                yield node


def written(where: Node, head: str, *arguments: Node) -> Form:
    """A form whose mistakes are reported at another node."""
    return Form(where.source, where.offset, (Word(where.source, where.offset, head), *arguments))
