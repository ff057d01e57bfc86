"""What a form leaves unsaid: which of its variables are agents, and where `near` puts them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from tickwork.core import limits
from tickwork.core.notation.symbols import Scope, Vocabulary
from tickwork.core.notation.syntax import Form, Node, Word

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


def spell_out(nodes: Sequence[Node], agents: Scope, vocabulary: Vocabulary) -> list[Node]:
    """Put `!=` and `near` in terms of `=` and of facts, which are what a mind can test."""
    places = {str(n.form().items[1]): n.form().items[2] for n in nodes if _is_whereabouts(n)}
    taken = {str(word) for form in forms_within(nodes) for word in form} | set(agents)
    spelt: list[Node] = []
    for node in nodes:
        if node.is_form("!="):
            spelt.append(_differ(node, *node.form().parts(2)[0]))
        elif node.is_form("near") and str(node.form().items[-1]) == "0":
            pair = node.form().parts(3)[0][:2]
            people = [each for each in pair if _is_agent(each, agents, vocabulary)]
            known = [each for each in pair if each not in people]
            known += [places[str(each)] for each in people if str(each) in places]
            place = known[0] if known else Word(node.source, node.offset, _fresh(taken))
            places |= {str(each): place for each in people}
            spelt += [written(node, "at", each, place) for each in people or pair[:1]]
            spelt += [_differ(node, *pair)] if len(people) == 2 else []
        else:
            spelt.append(by_rule(node, agents, vocabulary))
    return list({str(node): node for node in spelt}.values())


def by_rule(node: Node, agents: Scope, vocabulary: Vocabulary) -> Node:
    """Put a `near`, or its `not`, as the fact that the rules of `nearness` conclude."""
    if node.is_form("not") and len(node.form().items) == 2:
        return written(node, "not", by_rule(node.form().items[1], agents, vocabulary))
    if not node.is_form("near"):
        return node
    *ends, hops = node.form().parts(3)[0]
    people = [end for end in ends if _is_agent(end, agents, vocabulary)]
    ends.sort(key=lambda end: (end not in people, not end.is_word("self")))
    return written(node, f"{NEARNESS[len(people)]}-{hops.integer(0, limits.PLACES)}", *ends)


def written(where: Node, head: str, *arguments: Node) -> Form:
    """A form whose mistakes are reported at another node."""
    return Form(where.source, where.offset, (Word(where.source, where.offset, head), *arguments))


def _differ(where: Node, left: Node, right: Node) -> Form:
    return written(where, "not", written(where, "=", left, right))


def _is_whereabouts(node: Node) -> bool:
    return node.is_form("at") and len(node.form().items) == 3


def _is_agent(node: Node, agents: Scope, vocabulary: Vocabulary) -> bool:
    return agents.get(str(node)) == "agent" or vocabulary.find(str(node), "agent") is not None


def _fresh(taken: set[str]) -> str:
    name = "?here"
    while name in taken:
        name += "-too"
    taken.add(name)
    return name
