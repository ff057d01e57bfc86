"""Reads the one language of conditions, which laws, actions, senses, metrics and queries share."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from tickwork.core import limits
from tickwork.core.notation.symbols import Scope, Term
from tickwork.core.notation.syntax import Form, Node, Number, Word
from tickwork.core.notation.terms import FIRST_ATOMS, NUMBER, SELF, BuiltIn
from tickwork.core.substrate import Batch
from tickwork.truth.query.arithmetic import COMPARISONS, OPERATORS
from tickwork.truth.query.clauses import Clause, Every, Is, Near, Same, Stands, Stored, mentioned_in
from tickwork.truth.query.context import Context
from tickwork.truth.query.expressions import (
    Amount,
    Compare,
    Constant,
    Count,
    Expression,
    Operation,
    Tick,
    Total,
    Variable,
)
from tickwork.truth.query.query_plan import Argument
from tickwork.truth.query.subqueries import Not, Or

SORTS = ("agent", "place", "thing", "symbol", "kind")
CONNECTIVES = ("not", "and", "or", "near", "believes", "knows", *COMPARISONS)

_CERTAIN = {
    "at": ("", "place", "count"),
    "put": ("thing",),
    "take": ("thing",),
    "amount": ("thing",),
    "move": ("agent", "place"),
    "wander": ("agent",),
    "remove": ("agent",),
    "spawn": ("kind", "place"),
    "believes": ("agent",),
    "knows": ("agent",),
}
_LIKELY = {
    "at": ("agent",),
    "near": ("agent", "agent"),
    "put": ("", "agent"),
    "take": ("", "agent"),
    "amount": ("", "agent"),
    "count": ("agent",),
    "=": ("count",),
}


def _forms_in(nodes: Iterable[Node], depth: int = 1) -> Iterator[Form]:
    for node in nodes:
        if isinstance(node, Form):
            if depth > limits.CONDITION_DEPTH:
                raise node.mistake(f"conditions may nest {limits.CONDITION_DEPTH} deep at most")
            if node.items and isinstance(node.items[0], Word):
                yield node
            yield from _forms_in(node.items, depth + 1)


class Reader:
    """Reads the conditions and effects of one form, whose variables have one sort throughout."""

    def __init__(
        self, context: Context, scope: Scope, nodes: Iterable[Node], observes: bool = False
    ) -> None:
        """Only a form that `observes`, and so changes nothing, may look into minds."""
        self.context, self.vocabulary, self.scope = context, context.vocabulary, dict(scope)
        self.observes = observes
        self.terms: list[Term] = []
        """Every literal that has been read."""
        self._infer_sorts(list(_forms_in(nodes)))

    def _infer_sorts(self, forms: list[Form]) -> None:
        """A sort that a form demands beats one that is only usual. The scope keeps file order."""
        last = sorted(forms, key=lambda form: form.is_form("count", "="))
        hints = [(form, self._certain_sorts(form)) for form in forms]
        hints += [(form, _LIKELY.get(form.items[0].word(), ())) for form in last]
        inferred: Scope = {}
        for form, sorts in hints:
            for node, sort in zip(form.items[1:], sorts, strict=False):
                if sort and node.is_variable():
                    inferred.setdefault(node.word(), sort)
        for node in (node for form in forms for node in form if node.is_word(*inferred)):
            self.scope.setdefault(node.word(), inferred[node.word()])

    def _certain_sorts(self, form: Form) -> Sequence[str]:
        head = form.items[0].word()
        if head == "is" and form.items[-1].is_word(*SORTS) and not self._is_kind(form.items[-1]):
            return (form.items[-1].word(),)
        if head == "at":
            return ("thing", "place", "count") if len(form.items) > 3 else _CERTAIN[head]
        predicate = self.vocabulary.predicate_ids.get(head)
        return self.vocabulary.predicates[predicate].sorts if predicate else _CERTAIN.get(head, ())

    def _is_kind(self, node: Node) -> bool:
        return node.word() in self.vocabulary.sorts["kind"]

    def argument(self, node: Node, sort: str) -> Argument:
        argument = self.vocabulary.argument(node, sort, self.scope)
        return "self" if argument == SELF else argument

    def sort_of(self, node: Node, *sorts: str) -> str:
        """Which of some sorts a variable or a name has."""
        name = node.word()
        if node.is_variable() or name == "self":
            sort = self.scope.get(name)
            return sort if sort in sorts else sorts[0]
        for sort in sorts:
            if self.vocabulary.find(name, sort) is not None:
                return sort
        known = [each for sort in sorts for each in self.vocabulary.sorts[sort]]
        raise self.vocabulary.unknown(node, " or ".join(sorts), known)

    def term(self, node: Node) -> Term:
        self.terms.append(self.vocabulary.term(node, self.scope).with_self_named())
        return self.terms[-1]

    def holding(self, thing: Node, holder: Node) -> Term:
        """The term that says that an agent holds a thing, or that it lies at a place."""
        sort = self.sort_of(holder, "place", "agent")
        what, where = self.argument(thing, "thing"), self.argument(holder, sort)
        if sort == "agent":
            return Term(int(BuiltIn.HOLDS), (where, what, NUMBER + 1))
        return Term(int(BuiltIn.AT_THING), (what, where, NUMBER + 1))

    def clauses(self, nodes: Sequence[Node]) -> list[Clause]:
        clauses = [clause for node in nodes for clause in self._clauses(node.form())]
        if len(clauses) > limits.CLAUSES:
            raise nodes[0].mistake(f"a list may hold {limits.CLAUSES} conditions at most")
        self._warn_of_empty_counts([node.form() for node in nodes])
        return clauses

    def _warn_of_empty_counts(self, forms: Sequence[Form]) -> None:
        """To have none of a thing is no fact, so a count that a fact binds is never 0."""
        counts = {str(f.items[3]): f for f in forms if f.is_form("holds", "at") and f.items[3:]}
        for form in forms:
            for name, fact in counts.items() if form.is_form(*COMPARISONS) else ():
                if str(form) in (f"(= {name} 0)", f"(<= {name} 0)", f"(< {name} 1)"):
                    cause = f"this is never so, since {fact} holds only of one or more"
                    hint = "use (amount thing holder), which may be 0"
                    self.context.stage.mistakes.warn(form.mistake(f"{cause}; {hint}"))

    def _clauses(self, form: Form) -> list[Clause]:
        head, predicates = form.head, self.vocabulary.predicate_ids
        form.options()
        if head == "and":
            return self.clauses(form.arguments())
        if head == "not":
            return [Not(form, self.clauses(form.arguments(1, 1)))]
        if head == "or":
            return [Or(form, [self.clauses([branch]) for branch in form.arguments(1)])]
        if head == "betrayed" and self.observes:
            return [Or(form, [[self._literal(form)], [self._grievance(form)]])]
        if head in predicates:
            return [self._literal(form)]
        if head in ("count", "share", "total", "amount"):
            raise form.mistake(f"'{head}' is a number, so compare it, or write (= ?n ({head} …))")
        if head not in CONNECTIVES:
            raise self.vocabulary.unknown(form.items[0], "predicate", [*predicates, *CONNECTIVES])
        if head in COMPARISONS:
            return [self._comparison(form)]
        return [self._near(form) if head == "near" else self._question(form)]

    def _literal(self, form: Form) -> Clause:
        if form.head == "is":
            subject, sort = form.arguments(2, 2)
            if sort.is_word(*SORTS) and not self._is_kind(sort):
                return Every(form, [self.argument(subject, sort.word())])
        term = self.term(form)
        if term.predicate == BuiltIn.AT_AGENT:
            return Stands(form, *term.arguments)
        return Is(form, *term.arguments) if term.predicate == BuiltIn.IS else Stored(form, term)

    def _near(self, form: Form) -> Clause:
        *ends, hops = form.arguments(3, 3)
        one, other = (self.argument(end, self.sort_of(end, "agent", "place")) for end in ends)
        self.terms.append(Term(int(BuiltIn.AT_AGENT), ("?agent", "?place")))
        return Near(form, one, other, hops.integer(0, limits.PLACES))

    def _grievance(self, form: Form) -> Clause:
        """Blame asserts a betrayal only in the mind of the betrayed."""
        head = Word(form.source, form.offset, "believes")
        return self._question(Form(form.source, form.offset, (head, form.items[2], form)))

    def _question(self, form: Form) -> Clause:
        """`believes` or `knows`. The minds are handed the one that is asked about as `self`."""
        who, what = form.arguments(2, 2)
        if not self.observes:
            raise form.mistake(f"'{form.head}' is only for metrics, queries and :until")
        agent, minds = self.argument(who, "agent"), self.context.minds
        if form.head == "knows":
            answer, variables = minds.knows(what), []
        else:
            term = self.vocabulary.term(what, self.scope | {"self": "agent"})
            answer, variables = (lambda batch: minds.believes(term, batch)), term.variables
        if any(self.scope[name] == "count" for name in variables):
            raise what.mistake("a believed count must be a number, not a variable")

        def ask(batch: Batch) -> Any:
            return answer(Batch(batch.rows, {**batch.columns, "self": batch.column(agent)}))

        return Every(form, [agent, *variables], ask)

    def _comparison(self, form: Form) -> Clause:
        sides = form.arguments(2, 2)
        sorts = [self.scope[side.word()] for side in sides if self._is_named_variable(side)]
        if not sorts and all(isinstance(side, Word) and not side.is_variable() for side in sides):
            sorts = [self.sort_of(sides[0], "agent", "place", "symbol")]
        if sorts:
            sort = sorts[0] if sorts[0] in FIRST_ATOMS else "symbol"
            names = [self.argument(side, sort) for side in sides]
            if form.head == "=":
                return Same(form, *names)
            return Compare(form, form.head, _atom_of(names[0]), _atom_of(names[1]))
        left, right = map(self.expression, sides)
        return Compare(form, form.head, left, right, form.head == "=" and sides[0].is_variable())

    def _is_named_variable(self, node: Node) -> bool:
        return isinstance(node, Word) and self.scope.get(node.value, "count") != "count"

    def expression(self, node: Node) -> Expression:
        if isinstance(node, Number):
            return Constant(node.number())
        if node.is_variable():
            return Variable(str(self.argument(node, "count")))
        if not isinstance(node, Form):
            raise node.expected("a number")
        node.options()
        readers = {"count": self._count, "share": self._share, "total": self._total}
        readers |= {"amount": self._amount, "tick": self._tick}
        head = node.head
        if head in self.context.stage.measures and head not in (*readers, *OPERATORS, "floor"):
            raise node.mistake(f"'{head}' can only be a whole metric, as in (metric name {node})")
        node.items[0].one_of("function", [*readers, *OPERATORS, "floor"])
        if head in readers:
            return readers[head](node)
        arity = (1, 1) if head == "floor" else (1 if head == "-" else 2, limits.CLAUSES)
        operands = [self.expression(each) for each in node.arguments(*arity)]
        negates = head == "-" and len(operands) == 1
        return Operation(head, [Constant(Fraction(0))] * negates + operands)

    def _count(self, form: Form) -> Expression:
        variable, *conditions = form.arguments(2)
        if not variable.is_variable():
            raise variable.expected("the ?variable to count")
        clauses = self.clauses(conditions)
        bound = any(variable.word() in clause.binds() for clause in clauses)
        is_a_free_number = self.scope.get(variable.word()) == "count" and not bound
        if variable.word() not in mentioned_in(clauses) or is_a_free_number:
            raise variable.mistake(f"these conditions say nothing of which {variable} to count")
        return Count(variable.word(), clauses)

    def _share(self, form: Form) -> Expression:
        """Of all agents, those for which conditions on `self`, or on their first agent, hold."""
        self.scope["self"] = "agent"
        clauses = self.clauses(form.arguments(1))
        agents = [name for name in mentioned_in(clauses) if self.scope[name] == "agent"]
        counted = "self" if "self" in agents or not agents else agents[0]
        everybody = Count(counted, [Every(form, [counted])])
        some = Count(counted, [*clauses, Every(form, [counted])])
        return Operation("/", [some, Operation("max", [everybody, Constant(Fraction(1))])])

    def _total(self, form: Form) -> Expression:
        thing = self.vocabulary.atom(form.arguments(1, 1)[0], "thing")
        self.terms.append(Term(int(BuiltIn.AT_THING), (thing, "?place", NUMBER + 1)))
        self.terms.append(Term(int(BuiltIn.HOLDS), ("?agent", thing, NUMBER + 1)))
        return Total(form, thing)

    def _amount(self, form: Form) -> Expression:
        self.terms.append(self.holding(*form.arguments(2, 2)))
        return Amount(self.terms[-1], counts_the_dead=self.observes)

    def _tick(self, form: Form) -> Expression:
        form.arguments(0, 0)
        return Tick()


def _atom_of(name: Argument) -> Expression:
    return Variable(name) if isinstance(name, str) else Constant(Fraction(name))
