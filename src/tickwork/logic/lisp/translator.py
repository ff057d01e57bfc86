"""From written Lisp to expressions. Every name is resolved here, and every known arity checked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tickwork.core import limits
from tickwork.core.errors import unknown
from tickwork.core.notation.reader import read_one
from tickwork.core.notation.syntax import Form, Node, Number, Word
from tickwork.core.text import counted
from tickwork.logic.lisp.expressions import ANY, ExpressionKind
from tickwork.logic.lisp.values import MOST_INTEGER, NIL, TAG_BITS, TRUE, Tag

CONSTANTS = {"nil": NIL, "false": NIL, "true": TRUE}
_FOLDED = {"+": 0, "-": 0, "*": 1}
"""Binary primitives that may be written with any number of arguments, and their units."""


@dataclass
class Tree:
    """An expression before it is laid out."""

    kind: ExpressionKind
    node: Node
    detail: int = 0
    children: Sequence["Tree"] = ()
    arity: int = ANY
    """Of the function that it yields, if that is known."""


class Global(NamedTuple):
    value: int
    arity: int


class LocalName(NamedTuple):
    name: str
    arity: int = ANY


class Definition(NamedTuple):
    name: Node
    parameters: Sequence[Node]
    body: Sequence[Node]


class LispTranslator:
    def __init__(self, names: dict[str, Global], symbol: Callable[[str], int]) -> None:
        self._globals, self._symbol = names, symbol
        self._locals: list[LocalName] = []
        self._depth = 0
        self._special_forms: dict[str, Callable[[Form], Tree]] = {
            "quote": lambda form: self._quoted(_operands(form, 1, 1)[0]),
            "if": self._if,
            "cond": self._cond,
            "and": self._and,
            "or": self._or,
            "lambda": self._lambda,
            "let": self._let,
            "let*": self._let_in_turn,
            "letrec": self._letrec,
            "begin": lambda form: self._body(form, _operands(form, 1)),
            "define": _misplaced_define,
        }

    def function(self, node: Node, parameters: Sequence[LocalName], body: Sequence[Node]) -> Tree:
        self._locals += parameters
        tree = self._body(node, body)
        self._leave(len(parameters))
        return Tree(ExpressionKind.LAMBDA, node, children=[tree], arity=len(parameters))

    def names(self, nodes: Iterable[Node]) -> list[LocalName]:
        """Names that are bound together."""
        found: dict[str, LocalName] = {}
        for node in nodes:
            if node.word() in CONSTANTS or node.word() in self._special_forms:
                raise node.mistake(f"the name '{node}' is reserved")
            if node.word() in found:
                raise node.mistake(f"'{node}' is bound twice")
            found[node.word()] = LocalName(node.word())
        return list(found.values())

    def _leave(self, count: int) -> None:
        del self._locals[len(self._locals) - count :]

    def _expression(self, node: Node) -> Tree:
        if isinstance(node, Word):
            return self._name(node)
        if not isinstance(node, Form) or not node.items:
            return self._quoted(node)
        self._depth += 1
        if self._depth > limits.LISP_NESTING:
            raise node.mistake(f"Lisp forms nest deeper than {limits.LISP_NESTING}")
        is_special = node.is_form(*self._special_forms)
        tree = self._special_forms[node.head](node) if is_special else self._application(node)
        self._depth -= 1
        return tree

    def _name(self, word: Word) -> Tree:
        for distance, local in enumerate(reversed(self._locals)):
            if local.name == word.value:
                return Tree(ExpressionKind.VARIABLE, word, distance, arity=local.arity)
        if word.value in CONSTANTS:
            return self._quoted(word)
        if word.value in self._special_forms:
            raise word.mistake(f"'{word}' is a special form, so it must follow a bracket")
        if word.value not in self._globals:
            known = [*(local.name for local in self._locals), *self._globals, *self._special_forms]
            raise word.mistake(unknown("name", word.value, [*known, *CONSTANTS]))
        return self._global(word.value, word)

    def _global(self, name: str, node: Node) -> Tree:
        return Tree(
            ExpressionKind.CONSTANT,
            node,
            self._globals[name].value,
            arity=self._globals[name].arity,
        )

    def _quoted(self, node: Node) -> Tree:
        if isinstance(node, Form) and node.items:
            return _call(node, self._global("list", node), [*map(self._quoted, node)])
        if isinstance(node, Form):
            return Tree(ExpressionKind.CONSTANT, node, NIL)
        if isinstance(node, Number):
            return _integer(node, node.integer(-MOST_INTEGER, MOST_INTEGER))
        name = node.word()
        value = CONSTANTS[name] if name in CONSTANTS else self._symbol(name)
        return Tree(ExpressionKind.CONSTANT, node, value)

    def _application(self, form: Form) -> Tree:
        operator, *operands = map(self._expression, form)
        if not (form.is_form(*_FOLDED) and operator.kind == ExpressionKind.CONSTANT):
            return _call(form, operator, operands)
        total = operands.pop(0) if len(operands) > 1 else _integer(form, _FOLDED[form.head])
        for operand in operands:
            total = _call(form, operator, [total, operand])
        return total

    def _if(self, form: Form) -> Tree:
        parts = [
            *map(self._expression, _operands(form, 2, 3)),
            Tree(ExpressionKind.CONSTANT, form, NIL),
        ]
        return Tree(ExpressionKind.IF, form, children=parts[:3])

    def _cond(self, form: Form) -> Tree:
        tree = Tree(ExpressionKind.CONSTANT, form, NIL)
        for clause in reversed(form.items[1:]):
            if not clause.form().items:
                raise clause.expected("a test and what follows from it")
            test, *body = clause.form()
            if test.is_word("else") and clause is not form.items[-1]:
                raise test.mistake("'else' must be the last clause")
            if test.is_word("else"):
                tree = self._body(clause, body)
            elif body:
                parts = self._expression(test), self._body(clause, body), tree
                tree = Tree(ExpressionKind.IF, clause, children=parts)
            else:
                tree = Tree(ExpressionKind.OR, clause, children=(self._expression(test), tree))
        return tree

    def _and(self, form: Form) -> Tree:
        *tests, tree = [*map(self._expression, form.items[1:])] or [
            Tree(ExpressionKind.CONSTANT, form, TRUE)
        ]
        for test in reversed(tests):
            tree = Tree(
                ExpressionKind.IF,
                form,
                children=(test, tree, Tree(ExpressionKind.CONSTANT, form, NIL)),
            )
        return tree

    def _or(self, form: Form) -> Tree:
        *tests, tree = [*map(self._expression, form.items[1:])] or [
            Tree(ExpressionKind.CONSTANT, form, NIL)
        ]
        for test in reversed(tests):
            tree = Tree(ExpressionKind.OR, form, children=(test, tree))
        return tree

    def _lambda(self, form: Form) -> Tree:
        parameters, *body = _operands(form, 2)
        return self.function(form, self.names(parameters.form()), body)

    def _let(self, form: Form) -> Tree:
        operands = _operands(form, 2)
        is_named = isinstance(operands[0], Word)
        bindings, *body = operands[is_named:]
        names, nodes = _bindings(bindings)
        values = [*map(self._expression, nodes)]
        if is_named:
            loop = self._enter_recursive([Definition(operands[0], names, body)])
            self._leave(1)
            return _call(form, _letrec(form, loop, Tree(ExpressionKind.VARIABLE, form, 0)), values)
        pairs = zip(self.names(names), values, strict=True)
        parameters = [LocalName(local.name, value.arity) for local, value in pairs]
        return _call(form, self.function(form, parameters, body), values)

    def _let_in_turn(self, form: Form) -> Tree:
        bindings, *body = _operands(form, 2)
        values = [self._enter(*pair) for pair in zip(*_bindings(bindings), strict=True)]
        tree = self._body(form, body)
        self._leave(len(values))
        for value in reversed(values):
            tree = _bind(value, tree)
        return tree

    def _letrec(self, form: Form) -> Tree:
        bindings, *body = _operands(form, 2)
        definitions = [_as_definition(*pair) for pair in zip(*_bindings(bindings), strict=True)]
        tree = _letrec(form, self._enter_recursive(definitions), self._body(form, body))
        self._leave(len(definitions))
        return tree

    def _body(self, owner: Node, nodes: Sequence[Node]) -> Tree:
        """Definitions and expressions in turn. Functions defined in a row see each other."""
        if not nodes or nodes[-1].is_form("define"):
            raise (nodes[-1] if nodes else owner).mistake("this needs an expression at its end")
        outer = len(self._locals)
        steps: list[Tree | list[Tree]] = []
        row: list[Definition] = []
        for node in nodes:
            if definition := read_definition(node):
                row.append(definition)
                continue
            if row:
                steps.append(self._enter_recursive(row))
                row = []
            if node.is_form("define"):
                steps.append(self._enter(*_operands(node.form(), 2, 2)))
            else:
                steps.append(self._expression(node))
                self._locals.append(LocalName(""))
        self._leave(len(self._locals) - outer)
        tree = steps.pop()
        assert isinstance(tree, Tree)
        for step in reversed(steps):
            tree = _bind(step, tree) if isinstance(step, Tree) else _letrec(owner, step, tree)
        return tree

    def _enter(self, name: Node, node: Node) -> Tree:
        value = self._expression(node)
        self._locals.append(self.names([name])[0]._replace(arity=value.arity))
        return value

    def _enter_recursive(self, definitions: Sequence[Definition]) -> list[Tree]:
        names = self.names(each.name for each in definitions)
        for local, each in zip(names, definitions, strict=True):
            self._locals.append(LocalName(local.name, len(each.parameters)))
        return [self.function(e.name, self.names(e.parameters), e.body) for e in definitions]


def with_quotes(nodes: Iterable[Node]) -> list[Node]:
    """Spell out each `'x` and `'(…)`, which the reader takes for part of a word."""
    found: list[Node] = []
    for node in reversed(list(nodes)):
        source, offset = node.source, node.offset
        if isinstance(node, Form):
            found.append(Form(source, offset, tuple(with_quotes(node))))
        elif isinstance(node, Word) and node.value.startswith("'"):
            if node.value == "'" and not found:
                raise node.mistake("this quote mark has nothing to quote")
            atom = node.value[1:]
            quoted = replace(read_one(atom), source=source, offset=offset) if atom else found.pop()
            found.append(Form(source, offset, (Word(source, offset, "quote"), quoted)))
        else:
            found.append(node)
    return found[::-1]


def read_definition(node: Node) -> Definition | None:
    """The function that a node defines, if it does."""
    if not node.is_form("define"):
        return None
    target, *body = _operands(node.form(), 2)
    if isinstance(target, Form) and target.items:
        return Definition(target.items[0], target.items[1:], body)
    return _as_definition(target, body[0]) if len(body) == 1 and body[0].is_form("lambda") else None


def _as_definition(name: Node, value: Node) -> Definition:
    if not value.is_form("lambda"):
        raise value.expected("a lambda")
    parameters, *body = _operands(value.form(), 2)
    return Definition(name, parameters.form().items, body)


def _misplaced_define(form: Form) -> Tree:
    raise form.mistake("'define' belongs in a body, before its last expression")


def _operands(form: Form, least: int, most: int | None = None) -> tuple[Node, ...]:
    # A keyword means nothing special in Lisp, so none may end the arguments.
    Form(form.source, form.offset, form.items[:1] * len(form.items)).arguments(least, most)
    return form.items[1:]


def _bindings(node: Node) -> tuple[list[Node], list[Node]]:
    for binding in node.form():
        if not isinstance(binding, Form) or len(binding.items) != 2:
            raise binding.expected("a name and its value, in brackets")
    return [b.form().items[0] for b in node.form()], [b.form().items[1] for b in node.form()]


def _integer(node: Node, number: int) -> Tree:
    return Tree(ExpressionKind.CONSTANT, node, number << TAG_BITS | Tag.INTEGER)


def _call(node: Node, operator: Tree, operands: Sequence[Tree]) -> Tree:
    if operator.arity not in (ANY, len(operands)):
        name = f"'{operator.node}'" if isinstance(operator.node, Word) else "this function"
        wanted = counted(operator.arity, "argument")
        raise node.mistake(f"{name} takes {wanted}, not {len(operands)}")
    return Tree(ExpressionKind.CALL, node, children=[operator, *operands])


def _bind(value: Tree, body: Tree) -> Tree:
    return _call(
        value.node, Tree(ExpressionKind.LAMBDA, value.node, children=[body], arity=1), [value]
    )


def _letrec(node: Node, functions: Sequence[Tree], body: Tree) -> Tree:
    return Tree(ExpressionKind.LETREC, node, len(functions), [*functions, body])
