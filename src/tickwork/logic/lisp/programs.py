"""All the Lisp of one world: shared by every machine, and never changed by one."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.vector import Vector
from tickwork.core.errors import Mistake, Source
from tickwork.core.notation.reader import read
from tickwork.core.notation.syntax import Node
from tickwork.core.state import Derived, Tables
from tickwork.logic.lisp.expressions import (
    ANY,
    NONE,
    ExpressionKind,
    Fault,
    LispExpression,
    Primitive,
    Role,
)
from tickwork.logic.lisp.translator import (
    Global,
    LispTranslator,
    LocalName,
    Tree,
    read_definition,
    with_quotes,
)
from tickwork.logic.lisp.values import MOST_INTEGER, TAG_BITS, Tag

_PRELUDE = Source("<prelude>", Path(__file__).with_name("prelude.lisp").read_text("utf-8"))
_read_once = functools.cache(read)

_BUILT_IN = {
    "+": (Primitive.ADD, 2),
    "-": (Primitive.SUBTRACT, 2),
    "*": (Primitive.MULTIPLY, 2),
    "quotient": (Primitive.QUOTIENT, 2),
    "remainder": (Primitive.REMAINDER, 2),
    "<": (Primitive.LESS, 2),
    ">": (Primitive.GREATER, 2),
    "<=": (Primitive.AT_MOST, 2),
    ">=": (Primitive.AT_LEAST, 2),
    "=": (Primitive.SAME, 2),
    "eq?": (Primitive.SAME, 2),
    "cons": (Primitive.CONS, 2),
    "car": (Primitive.CAR, 1),
    "cdr": (Primitive.CDR, 1),
    "list": (Primitive.LIST, ANY),
    "not": (Primitive.NOT, 1),
    "pair?": (Primitive.IS_PAIR, 1),
    "number?": (Primitive.IS_NUMBER, 1),
    "symbol?": (Primitive.IS_SYMBOL, 1),
    "error": (Primitive.ERROR, 1),
}

_CAUSES: dict[int, str] = {
    Fault.NOT_A_FUNCTION: "this calls something that is not a function",
    Fault.WRONG_ARITY: "this gives a function the wrong number of arguments",
    Fault.NOT_A_NUMBER: "this needs numbers",
    Fault.NOT_A_PAIR: "this needs a list that is not empty",
    Fault.DIVISION_BY_ZERO: "this divides by zero",
    Fault.OVERFLOW: f"the result is beyond ±{MOST_INTEGER:,}",
    Fault.OUT_OF_MEMORY: f"the program holds over {limits.LISP_CELLS:,} cells and waiting calls",
    Fault.REFUSED: "this gives a primitive an argument of the wrong kind",
    Fault.RAISED: "the program raised an error",
    NONE: "the program used all its fuel without ending",
}

_FIRST_ROLE = {
    ExpressionKind.IF: Role.TEST,
    ExpressionKind.OR: Role.ALTERNATIVE,
    ExpressionKind.CALL: Role.OPERATOR,
}


class Programs(Tables):
    expressions: Derived[Vector[LispExpression]]
    prelude_size: Derived[int]

    def __init__(self, primitives: Mapping[str, int], symbols: Iterable[str] = ()) -> None:
        """The host's primitives are given by name and arity, and are numbered in that order.

        A symbol's payload is its position in `symbols`, to which programs may add.
        """
        super().__init__()
        self.symbols = list(symbols)
        self._symbol_ids = {name: index for index, name in enumerate(self.symbols)}
        self._globals: dict[str, Global] = {}
        self._nodes: list[Node] = []
        nowhere = Node(_PRELUDE, 0)
        for name, (primitive, arity) in _BUILT_IN.items():
            self._name({name: Tree(ExpressionKind.BUILT_IN, nowhere, primitive, arity=arity)})
        self.define(_read_once(_PRELUDE))
        self.prelude_size = self.expressions.count
        for number, (name, arity) in enumerate(primitives.items()):
            self._name({name: Tree(ExpressionKind.HOST, nowhere, number, arity=arity)})

    def symbol(self, name: str) -> int:
        if name not in self._symbol_ids:
            self._symbol_ids[name] = len(self.symbols)
            self.symbols.append(name)
        return self._symbol_ids[name] << TAG_BITS | Tag.SYMBOL

    def add(self, parameters: Sequence[str], *body: Node) -> int:
        """Translate a function, and return the entry at which a machine can `start`."""
        translator = LispTranslator(self._globals, self.symbol)
        tree = translator.function(body[0], [*map(LocalName, parameters)], with_quotes(body))
        return self._lay_out([tree])

    def define(self, nodes: Iterable[Node]) -> None:
        """Take `(define (name parameter …) body)` forms, for each other and later programs."""
        definitions = []
        for node in with_quotes(nodes):
            if not (definition := read_definition(node)):
                raise node.expected("(define (name parameter ...) body)")
            if definition.name.is_word(*_BUILT_IN):
                raise definition.name.mistake(f"'{definition.name}' is built in")
            definitions.append(definition)
        known = dict(self._globals)
        translator = LispTranslator(known, self.symbol)
        names = [local.name for local in translator.names(each.name for each in definitions)]
        for entry, (name, each) in enumerate(zip(names, definitions, strict=True)):
            known[name] = _function(self.expressions.count + entry, len(each.parameters))
        trees = (
            translator.function(e.name, translator.names(e.parameters), e.body) for e in definitions
        )
        self._name(dict(zip(names, trees, strict=True)))

    def explain(self, fault: int, site: int) -> Mistake:
        """A machine's `fault` and `site`, as a cause at a line and column."""
        return self._nodes[site].mistake(_CAUSES[fault])

    def _name(self, functions: Mapping[str, Tree]) -> None:
        start = self._lay_out(list(functions.values()))
        for entry, (name, tree) in enumerate(functions.items(), start):
            self._globals[name] = _function(entry, tree.arity)

    def _lay_out(self, roots: Sequence[Tree]) -> int:
        """Append trees breadth first, so that the roots are consecutive, and so are siblings."""
        start = self.expressions.count
        queue = [(tree, NONE, NONE, Role.TAIL) for tree in roots]
        rows: list[tuple[Any, ...]] = []
        for index, (tree, parent, sibling, role) in enumerate(queue, start):
            child, count = start + len(queue), len(tree.children)
            arity = count - 1 if tree.kind == ExpressionKind.CALL else tree.arity
            rows.append((tree.detail, child, sibling, arity, parent, tree.kind, role))
            later = Role.OPERAND if tree.kind == ExpressionKind.CALL else Role.TAIL
            for at, each in enumerate(tree.children):
                its_role = later if at else _FIRST_ROLE.get(tree.kind, Role.TAIL)
                queue.append((each, index, child + at + 1 if at + 1 < count else NONE, its_role))
        self.expressions.extend(np.array(rows, LispExpression))
        self._nodes += (tree.node for tree, *_ in queue)
        return start


def _function(entry: int, arity: int) -> Global:
    return Global(entry << TAG_BITS | Tag.FUNCTION, arity)
