"""What a form leaves unsaid: which of its variables are agents, and which are things."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from tickwork.core.notation.symbols import Scope, Vocabulary
from tickwork.core.notation.syntax import Form, Node, Word
from tickwork.language.formulas import expand

Signatures = Mapping[str, Sequence[str]]
"""By the head of a form, the sorts of its arguments."""

NEARNESS = ("within", "nigh", "near")
"""The predicates for `near`, by how many of its two ends are agents."""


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
        if head == "near" or (head in ("=", "!=") and has_agent):
            uses = dict.fromkeys(arguments, "agent") | uses
        sorts = zip(arguments, signatures.get(head, ()), strict=False)
        uses |= {argument: sort for argument, sort in sorts if sort}
    return {name: sort for name, sort in uses.items() if sort == "agent" and name.startswith("?")}


def things_in(nodes: Sequence[Node], vocabulary: Vocabulary) -> Scope:
    """The variables that only `(at ?x ?p)` speaks of. A mind takes them for things."""
    placed, used = dict[str, str](), set[str]()
    for part in forms_within(expand(vocabulary.formulas, node) for node in nodes):
        if part.is_form("at") and len(part.items) == 3:
            placed[str(part.items[1])] = "thing"
        elif not part.is_form("=", "!="):
            used.update(str(each) for each in part if each.is_variable())
    return {name: sort for name, sort in placed.items() if name[0] == "?" and name not in used}


def written(where: Node, head: str, *arguments: Node) -> Form:
    """A form whose mistakes are reported at another node."""
    return Form(where.source, where.offset, (Word(where.source, where.offset, head), *arguments))
