"""Reads conditions, numbers and effects into trees, for whichever part of a world they serve."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

from tickwork.core import limits
from tickwork.core.forms import pairs
from tickwork.core.notation.attribute import Attribute
from tickwork.core.notation.symbols import Scope, Term
from tickwork.core.notation.syntax import Form, Node, Number, Word
from tickwork.core.notation.terms import FIRST_ATOMS, MOST_COUNT, NUMBER, SELF, BuiltIn
from tickwork.core.random import purpose
from tickwork.core.substrate import Stage
from tickwork.language import functions, tree
from tickwork.language.attributes import NO_PATH, PATH_LENGTH
from tickwork.language.formulas import expand, forms_in
from tickwork.language.functions import as_type, call, exactly, operation
from tickwork.language.scalars import SIGNS, Function
from tickwork.language.sorts import FOLDS, infer, ranges_over
from tickwork.language.tree import Argument, Condition, Conditions, Expression, Fold, Type

CONNECTIVES = ("not", "and", "or", "near", "path", "visible", "pick", "believes", "knows", *SIGNS)
FUNCTIONS = (
    "count", "share", "total", "amount", "tick", "if", "uniform", "normal", "age", "x", "y",
    "distance", *FOLDS, *functions.ARITIES,
)  # fmt: skip
VERBS = ("put", "take", "assert", "retract", "spawn", "remove", "move", "wander")
ASSIGNMENTS = ("set", "add")
PATH_EFFECTS = ("connect", "disconnect")

_KEEP_WHOLE = ("+", "-", "min", "max", "abs")
"""Through these, a number that must be whole makes a `uniform` inside it a die."""


class _Names:
    """The names and terms of one form, whose variables each have one sort throughout."""

    def __init__(self, stage: Stage, name: str, scope: Scope, nodes: Iterable[Node]) -> None:
        """`nodes` are all that will be read. `name` keeps this form's draws apart from others'."""
        self.stage, self.vocabulary, self.name = stage, stage.vocabulary, name
        self._expanded: dict[Node, Node] = {}
        self._forms = list(forms_in(map(self._expand, nodes)))
        self.scope = infer(stage, dict(scope), self._expanded.values())

    def _expand(self, node: Node) -> Node:
        if node not in self._expanded:
            self._expanded[node] = expand(self.vocabulary.formulas, node)
        return self._expanded[node]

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

    def _located(self, node: Node) -> Argument:
        return self.argument(node, self.sort_of(node, "agent", "place"))

    def term(self, node: Node) -> Term:
        return self.vocabulary.term(node, self.scope).with_self_named()

    def cell(self, node: Node) -> Term:
        return self.vocabulary.cell(node, self.scope).with_self_named()

    def holding(self, thing: Node, holder: Node) -> Term:
        """The term that says that an agent holds a thing, or that it lies at a place."""
        sort = self.sort_of(holder, "place", "agent")
        what, where = self.argument(thing, "thing"), self.argument(holder, sort)
        if sort == "agent":
            return Term(int(BuiltIn.HOLDS), (where, what, NUMBER + 1))
        return Term(int(BuiltIn.AT_THING), (what, where, NUMBER + 1))


class Reader(_Names):
    """Reads the conditions and numbers of one form."""

    def __init__(
        self, stage: Stage, name: str, scope: Scope, nodes: Iterable[Node], observes: bool = False
    ) -> None:
        """Only a form that `observes`, and so changes nothing, may look into minds."""
        super().__init__(stage, name, scope, nodes)
        self.observes = observes
        self._uses: dict[Node, int] = {}
        self.types: dict[str, Type] = {}
        """Of each number variable. One that is given is whole, unless it is entered here."""

    def conditions(self, nodes: Iterable[Node]) -> Conditions:
        return self._conditions([self._expand(node) for node in nodes])

    def number(self, node: Node, whole: bool = False) -> Expression:
        """If it is to be `whole`, as an amount is, then `uniform` includes both of its ends."""
        return self._number(self._expand(node), whole)

    def _use(self, node: Node) -> int:
        """Draws are told apart by their order within the form, so no edit elsewhere shifts them."""
        return purpose(f"draw {self._uses.setdefault(node, len(self._uses))} {self.name}")

    def _conditions(self, nodes: Sequence[Node]) -> Conditions:
        forms = [node.form() for node in nodes]
        conditions = tuple(each for form in forms for each in self._condition(form))
        if len(conditions) > limits.CLAUSES:
            raise nodes[0].mistake(f"a list may hold {limits.CLAUSES} conditions at most")
        self._warn_of_empty_counts(forms)
        return conditions

    def _warn_of_empty_counts(self, forms: Sequence[Form]) -> None:
        """To have none of a thing is no fact, so a count that a fact binds is never 0."""
        counts = {str(f.items[3]): f for f in forms if f.is_form("holds", "at") and f.items[3:]}
        for form in forms:
            for name, fact in counts.items() if form.is_form(*SIGNS) else ():
                if str(form) in (f"(= {name} 0)", f"(<= {name} 0)", f"(< {name} 1)"):
                    cause = f"this is never so, since {fact} holds only of one or more"
                    hint = "use (amount thing holder), which may be 0"
                    self.stage.mistakes.warn(form.mistake(f"{cause}; {hint}"))

    def _condition(self, form: Form) -> Conditions:
        head, predicates = form.head, self.vocabulary.predicate_ids
        if head == "pick" and head not in predicates:
            return (self._pick(form),)
        form.options()
        if head == "and":
            return self._conditions(form.arguments())
        if head == "not":
            return (tree.Not(form, self._conditions(form.arguments(1, 1))),)
        if head == "or":
            return (tree.Or(form, tuple(self._conditions([b]) for b in form.arguments(1))),)
        if head == "betrayed" and self.observes:
            # Blame asserts a betrayal only in the mind of the betrayed.
            fact = self._literal(form)
            return (tree.Or(form, ((fact,), (self._belief(form, form.items[2], form),))),)
        return (self._literal(form) if head in predicates else self._built_in(form),)

    def _literal(self, form: Form) -> Condition:
        if sort := ranges_over(self.vocabulary, form):
            return tree.Ranges(form, self.argument(form.arguments(2, 2)[0], sort))
        count = form.items[3] if form.is_form("holds", "at") and len(form.items) == 4 else None
        if isinstance(count, Form) or (isinstance(count, Number) and count.value > MOST_COUNT):
            # No literal has room for such a count.
            some = self.term(Form(form.source, form.offset, form.items[:3]))
            least = call(count, "floor", [self._number(count, whole=True)])
            return tree.Compare(form, ">=", tree.Amount(form, Type.WHOLE, some), least)
        return tree.Literal(form, self.term(form))

    def _built_in(self, form: Form) -> Condition:
        head = form.head
        if head in FUNCTIONS and head not in self.vocabulary.attributes:
            raise form.mistake(f"'{head}' is a number, so compare it, or write (= ?n ({head} …))")
        if head not in CONNECTIVES:
            known = [*self.vocabulary.predicate_ids, *CONNECTIVES]
            raise self.vocabulary.unknown(form.items[0], "predicate", known)
        if head in ("near", "visible"):
            one, other, extent = form.arguments(3, 3)
            ends = self._located(one), self._located(other)
            within = tree.Near if head == "near" else tree.Visible
            return within(form, *ends, self.whole_constant(extent, 0, limits.PLACES))
        one, other = form.arguments(2, 2)
        if head == "path":
            return tree.Path(form, self.argument(one, "place"), self.argument(other, "place"))
        if head in SIGNS:
            return self._comparison(form, one, other)
        if not self.observes:
            raise form.mistake(f"'{head}' is only for metrics, queries and :until")
        if head == "knows":
            return tree.Knows(form, self.argument(one, "agent"), other)
        return self._belief(form, one, other)

    def _belief(self, form: Form, who: Node, what: Node) -> Condition:
        agent, scope = self.argument(who, "agent"), self.scope | {"self": "agent"}
        term = self.vocabulary.term(what, scope)
        if any(scope[name] == "count" for name in term.variables):
            raise what.mistake("a believed count must be a number, not a variable")
        return tree.Believes(form, agent, term)

    def _comparison(self, form: Form, *sides: Node) -> Condition:
        sorts = [self.scope.get(str(side), "count") for side in sides if isinstance(side, Word)]
        sorts = [sort for sort in sorts if sort != "count"]
        if not sorts and all(isinstance(side, Word) and not side.is_variable() for side in sides):
            sorts = [self.sort_of(sides[0], "agent", "place", "symbol")]
        if not sorts:
            return tree.Compare(form, form.head, *map(self._number, sides))
        sort = sorts[0] if sorts[0] in FIRST_ATOMS else "symbol"
        names = [self.argument(side, sort) for side in sides]
        return (
            tree.Same(form, *names) if form.head == "=" else tree.NameOrder(form, form.head, *names)
        )

    def _pick(self, form: Form) -> Condition:
        (variable, *nodes), options = form.arguments(1), form.options("most", "least")
        if len(options) > 1:
            raise form.mistake("a pick may have :most or :least, but not both")
        conditions, score = self._conditions(nodes), None
        for name, node in options.items():
            score = self._number(node)
            score = score if name == "most" else functions.negation(node, score)
        conditions = self._about(variable, "pick", conditions, score)
        if self.scope[str(variable)] == "count":
            raise variable.mistake(
                "a pick chooses a name; for a number, use uniform, least or most"
            )
        return tree.Pick(form, str(variable), conditions, score, self._use(form))

    def _about(
        self, variable: Node, verb: str, conditions: Conditions, operand: Expression | None
    ) -> Conditions:
        """The conditions, with one more if they leave the variable to range over its sort."""
        if not variable.is_variable():
            raise variable.expected(f"the ?variable to {verb}")
        name = variable.word()
        if name in tree.bound_by(conditions):
            return conditions
        mentioned = tree.mentioned_in([*conditions, *filter(None, [operand])])
        if name not in mentioned or self.scope.get(name) == "count":
            raise variable.mistake(f"these conditions say nothing of which {name} to {verb}")
        return (tree.Ranges(variable, name), *conditions)

    def whole_constant(self, node: Node, low: int, high: int) -> int:
        """A number that is known at load. One that is worked out is rounded down."""
        if not isinstance(node, Form):
            return node.integer(low, high)
        value = self.constant(node) // 1
        if not low <= value <= high:
            raise node.mistake(f"this is {value:,}, but must be from {low:,} to {high:,}")
        return int(value)

    def is_constant(self, node: Node) -> bool:
        return isinstance(self.number(node), tree.Constant)

    def constant(self, node: Node) -> Fraction | float:
        number = self.number(node)
        if not isinstance(number, tree.Constant):
            raise node.expected("a number that can be worked out when the world is loaded")
        return number.value

    def _number(self, node: Node, whole: bool = False) -> Expression:
        if isinstance(node, Number):
            return exactly(node, node.value)
        if node.is_variable():
            name = str(self.argument(node, "count"))
            return tree.Variable(node, self._type_of(name), name)
        if not isinstance(node, Form):
            if str(node) in self.vocabulary.attributes:
                raise node.mistake(f"to read the attribute, write it in brackets: ({node} …)")
            raise node.expected("a number")
        node.options()
        head, attribute = node.head, self.vocabulary.attributes.get(node.head)
        if attribute and (head not in FUNCTIONS or len(attribute.sorts) == len(node.items) - 1):
            return self._value(node, attribute)
        if head in self.stage.measures and head not in FUNCTIONS:
            raise node.mistake(f"'{head}' can only be a whole metric, as in (metric name {node})")
        if head in (*self.vocabulary.predicate_ids, *CONNECTIVES) and head not in FUNCTIONS:
            raise node.mistake(f"'{head}' is a condition; for a number, write (if {node} 1 0)")
        known = FUNCTIONS, self.vocabulary.attributes, self.vocabulary.formulas
        if node.items[0].one_of("function", *known) in functions.ARITIES:
            operands = node.arguments(*functions.ARITIES[head])
            whole = whole and head in _KEEP_WHOLE
            return call(node, head, [self._number(each, whole) for each in operands])
        return self._special(node, whole)

    def _value(self, form: Form, attribute: Attribute) -> Expression:
        if attribute.name in ("x", "y") and attribute.sorts == ("agent",):
            return self._coordinate(form, attribute.name, *form.arguments(1, 1))
        return tree.Value(form, Type.REAL if attribute.is_real else Type.WHOLE, self.cell(form))

    def _type_of(self, name: str) -> Type:
        """That of the numbers which `=` gives it. One that only a fact binds is whole."""
        if name not in self.types:
            self.types[name] = Type.WHOLE
            equations = [form for form in self._forms if form.is_form("=") and form.items[2:]]
            given = [form.items[2] for form in equations if form.items[1].is_word(name)]
            self.types[name] = max((self._number(n).type for n in given), default=Type.WHOLE)
        return self.types[name]

    def _special(self, form: Form, whole: bool) -> Expression:
        match form.head:
            case "if":
                condition, *nodes = form.arguments(3, 3)
                branches = [self._number(node, whole) for node in nodes]
                kind = max(each.type for each in branches)
                then, otherwise = (as_type(kind, each) for each in branches)
                return tree.If(form, kind, self._conditions([condition]), then, otherwise)
            case "uniform" | "normal":
                return self._draw(form, whole)
            case "amount":
                return tree.Amount(form, Type.WHOLE, self.holding(*form.arguments(2, 2)))
            case "total":
                thing = self.vocabulary.atom(form.arguments(1, 1)[0], "thing")
                return tree.Total(form, Type.WHOLE, thing)
            case "tick":
                form.arguments(0, 0)
                return tree.Tick(form, Type.WHOLE)
            case "age":
                (what,) = form.arguments(1, 1)
                read = self.cell if what.is_form(*self.vocabulary.attributes) else self.term
                return tree.Age(form, Type.WHOLE, read(what))
            case "x" | "y":
                return self._coordinate(form, form.head, *form.arguments(1, 1))
            case "distance":
                return self._distance(form)
            case "share":
                return self._share(form)
        return self._aggregate(form)

    def _draw(self, form: Form, whole: bool) -> Expression:
        first, second = map(self._number, form.arguments(2, 2))
        draw = tree.Draw(form, Type.REAL, form.head == "normal", self._use(form))
        if draw.is_normal:
            if isinstance(second, tree.Constant) and second.value < 0:
                raise second.node.expected("a standard deviation of 0 or more")
            return call(form, "+", [first, call(form, "*", [second, draw])])
        span = call(form, "-", [second, first])
        if isinstance(span, tree.Constant) and span.value < 0:
            raise second.node.expected(f"a number from {first.node} up")
        return functions.uniform(draw, first, second, whole and span.type == Type.WHOLE)

    def _coordinate(self, form: Form, axis: str, node: Node) -> Expression:
        """Agents that have attributes named `x` and `y` are where those say."""
        sort, own = self.sort_of(node, "agent", "place"), self.vocabulary.attributes.get(axis)
        who = self.argument(node, sort)
        if own and own.sorts == (sort,):
            kind = Type.REAL if own.is_real else Type.WHOLE
            return tree.Value(form, kind, Term(own.predicate, (who,)))
        if not self.vocabulary.grid[0]:
            raise form.mistake(f"'{form.head}' needs a grid, or attributes named x and y")
        return tree.Coordinate(form, Type.WHOLE, axis == "x", who)

    def _position(self, form: Form, axis: str, node: Node) -> Expression:
        """In a continuous space, that of a cell is its middle."""
        at, extent = self._coordinate(form, axis, node), self.vocabulary.extent
        if not extent or not isinstance(at, tree.Coordinate):
            return at
        middle = functions.call(form, "+", [at, exactly(form, Fraction(1, 2))])
        return functions.call(form, "*", [middle, exactly(form, extent.cell)])

    def _distance(self, form: Form) -> Expression:
        gaps, extent = [], self.vocabulary.extent
        sizes: Sequence[Fraction | int] = extent[:2] if extent else self.vocabulary.grid
        for axis, size in zip("xy", sizes, strict=True):
            one, other = (self._position(form, axis, end) for end in form.arguments(2, 2))
            gaps.append(functions.gap(form, one, other, size if self.vocabulary.wraps else 0))
        return operation(form, Function.HYPOT, *gaps)

    def _aggregate(self, form: Form) -> Expression:
        fold = Fold(form.head)
        variable, *nodes = form.arguments(2)
        operand = exactly(form, 1) if fold == Fold.COUNT else self._number(nodes.pop(0))
        verb = "count" if fold == Fold.COUNT else "take"
        conditions = self._about(variable, verb, self._conditions(nodes), operand)
        if operand.type == Type.EXACT and not functions.has_one_denominator(operand):
            operand = as_type(Type.REAL, operand)
        keys = [str(variable), *operand.mentions]
        for name in keys[1:]:
            keys += next((each.mentions for each in conditions if each.number == name), [])
        own = tree.bound_by(conditions)
        keys = [name for name in tree.variables_in(*keys) if name in own]
        kind = max(operand.type, Type.EXACT) if fold == Fold.MEAN else operand.type
        return tree.Aggregate(form, kind, fold, str(variable), operand, conditions, tuple(keys))

    def _share(self, form: Form) -> Expression:
        """Of all agents, those for which conditions on `self`, or on their first agent, hold."""
        self.scope["self"] = "agent"
        conditions = self._conditions(form.arguments(1))
        agents = [name for name in tree.mentioned_in(conditions) if self.scope[name] == "agent"]
        counted = "self" if "self" in agents or not agents else agents[0]
        one, anybody = exactly(form, 1), tree.Ranges(form, counted)
        some, everybody = (
            tree.Aggregate(form, Type.WHOLE, Fold.COUNT, counted, one, (*each, anybody), (counted,))
            for each in (conditions, ())
        )
        return call(form, "/", [some, call(form, "max", [everybody, one])])


class EffectReader(Reader):
    """Reads effects too."""

    def effects(self, nodes: Iterable[Node]) -> list[tree.Effect]:
        effects: list[tree.Effect] = []
        for form in (self._expand(node).form() for node in nodes):
            is_path_effect = form.head in PATH_EFFECTS and PATH_LENGTH in self.vocabulary.attributes
            effects += self._path_effects(form) if is_path_effect else [self._effect(form)]
        return effects

    def _path_effects(self, form: Form) -> list[tree.Effect]:
        """Set the length of the path between two places, in each direction."""
        ends, options = form.parts(2, *(["length"] if form.head == "connect" else []))
        one, other = (self.argument(end, "place") for end in ends)
        if one == other:
            raise ends[1].mistake("a path must lead to another place")
        length: Expression = exactly(form, 1 if form.head == "connect" else NO_PATH)
        if node := options.get("length"):
            if isinstance(node, Number):
                node.integer(1, limits.LENGTH)
            length = call(node, "max", [length, call(node, "ceil", [self._number(node, False)])])
        predicate = self.vocabulary.attributes[PATH_LENGTH].predicate
        cells = Term(predicate, (one, other)), Term(predicate, (other, one))
        return [tree.Assign(form, cell, length, False) for cell in cells]

    def fact(self, node: Node, true: bool) -> tree.Make:
        """What a term in an action's `:add` or `:del` does."""
        term = self.term(node)
        return tree.Make(node, term._replace(negated=False), true != term.negated)

    def _effect(self, form: Form) -> tree.Effect:
        head = form.head
        if head in ASSIGNMENTS and (self.vocabulary.attributes or head not in self.stage.verbs):
            (cell, number), _ = form.parts(2)
            term = self.cell(cell)
            return self._assignment(form, term, number, head == "add")
        if head in ("put", "take"):
            form.options()
            thing, holder, *amount = form.arguments(2, 3)
            given = self._amount(amount[0]) if amount else exactly(form, 1)
            return tree.Transfer(form, self.holding(thing, holder), given, head == "put")
        if head in ("assert", "retract"):
            return self.fact(form.parts(1)[0][0], head == "assert")
        if head == "move":
            (agent, place), _ = form.parts(2)
            return tree.Move(form, self.argument(agent, "agent"), self._destination(place))
        if head in ("wander", "remove"):
            effect: Callable[..., tree.Effect] = tree.Wander if head == "wander" else tree.Remove
            return effect(form, self.argument(form.parts(1)[0][0], "agent"))
        return self._spawn(form) if head == "spawn" else tree.Foreign(form)

    def _amount(self, node: Node) -> Expression:
        if isinstance(node, Number):
            node.integer(0, limits.COUNT)
        return self._number(node, whole=True)

    def _assignment(self, node: Node, cell: Term, number: Node, adds: bool) -> tree.Assign:
        attribute = self.vocabulary.attribute_at(cell.predicate)
        is_whole = not attribute.is_real
        if is_whole and isinstance(number, Number) and number.value.denominator > 1:
            raise number.mistake(f"this is {number}, but {attribute.describe()}")
        return tree.Assign(node, cell, self._number(number, is_whole), adds)

    def _destination(self, node: Node) -> Argument | None:
        return None if node.is_word("random") else self.argument(node, "place")

    def _spawn(self, form: Form) -> tree.Spawn:
        (name, place), options = form.parts(2, "as", "holds", "values", "name")
        kind, child = self.vocabulary.atom(name, "kind"), f"?child {form.offset}"
        if "as" in options and not options["as"].is_variable():
            raise options["as"].expected("a new ?variable")
        child = str(self.argument(options["as"], "agent")) if "as" in options else child
        self.scope[child] = "agent"
        holds = []
        values: dict[Attribute, tree.Assign] = {}
        for thing, amount in pairs(options.get("holds")):
            held = (child, self.vocabulary.atom(thing, "thing"), NUMBER + 1)
            term = Term(int(BuiltIn.HOLDS), held)
            holds.append(tree.Transfer(thing, term, self._amount(amount), True))
        for node, number in pairs(options.get("values")):
            attribute = self.vocabulary.attribute_of_agents(node, values)
            values[attribute] = self._assignment(
                node, Term(attribute.predicate, (child,)), number, False
            )
        own = tuple(holds), tuple(values.values())
        given = self.vocabulary.new_name(options["name"], "agent") if "name" in options else None
        return tree.Spawn(form, kind, self._destination(place), child, *own, given)


def whole_constant(stage: Stage, node: Node, low: int, high: int) -> int:
    return Reader(stage, "", {}, [node]).whole_constant(node, low, high)


def check_formulas(stage: Stage) -> None:
    """Read each by itself, so that a mistake is found even in one that nothing uses."""
    for form in stage.vocabulary.formulas.values():
        with stage.mistakes.gather():
            heading, body = form.items[1:]
            uses = (each for each in forms_in(stage.forms) if each is not heading)
            if not any(each.is_form(heading.form().head) for each in uses):
                Reader(stage, "", {"self": "agent"}, [body], observes=True).number(body)
