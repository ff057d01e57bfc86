"""S-expressions that remember where they were written, and say so when they are not as expected."""

import itertools
import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Final, TypeVar

from tickwork.core.errors import Mistake, Source, unknown
from tickwork.core.text import counted

T = TypeVar("T")


@dataclass(slots=True, eq=False)
class Node:
    """Each accessor returns the node as that kind of value, or raises a `Mistake` at it.

    Nodes are shared, and never changed. They are not frozen, since that triples the cost of one.
    """

    source: Final[Source]
    offset: Final[int]

    def mistake(self, cause: str) -> Mistake:
        return Mistake(cause, self.source, self.offset)

    def expected(self, what: str) -> Mistake:
        shown = str(self)
        return self.mistake(f"expected {what}, not {shown[:57] + '...' if shown[60:] else shown}")

    def is_word(self, *names: str) -> bool:
        return isinstance(self, Word) and self.value in names

    def is_form(self, *heads: str) -> bool:
        first = self.items[0] if isinstance(self, Form) and self.items else None
        return isinstance(first, Word) and first.value in heads

    def is_variable(self) -> bool:
        return isinstance(self, Word) and self.value.startswith("?")

    def word(self) -> str:
        """Any word: a name, a `?variable` or a `:keyword`."""
        if not isinstance(self, Word):
            raise self.expected("a name")
        return self.value

    def name(self) -> str:
        if not isinstance(self, Word) or self.value[0] in "?:$":
            raise self.expected("a name")
        return self.value

    def one_of(self, what: str, *known: Collection[str]) -> str:
        word = self.word()
        for names in known:
            if word in names:
                return word
        raise self.mistake(unknown(what, word, itertools.chain(*known)))

    def lookup(self, what: str, known: Mapping[str, T]) -> T:
        return known[word if (word := self.word()) in known else self.one_of(what, known)]

    def flag(self) -> bool:
        if not self.is_word("true", "false"):
            raise self.expected("true or false")
        return self.is_word("true")

    def number(self, low: float = -(2**62), high: float = 2**62) -> Fraction:
        if not isinstance(self, Number):
            raise self.expected("a number")
        # Python compares a fraction with a float slowly, and an int with one quickly.
        floor = self.value.numerator // self.value.denominator
        if not (low <= floor < floor + 1 <= high or low <= self.value <= high):
            raise self.expected(f"a number from {low:,} to {high:,}")
        return self.value

    def integer(self, low: int = 0, high: int = 2**31 - 1) -> int:
        if (value := self.number(low, high)).denominator != 1:
            raise self.expected("a whole number")
        return value.numerator

    def text(self) -> str:
        if not isinstance(self, Text):
            raise self.expected("text in double quotes")
        return self.value

    def form(self) -> "Form":
        if not isinstance(self, Form):
            raise self.expected("a list in brackets")
        return self


@dataclass(slots=True, eq=False)
class Word(Node):
    value: Final[str]

    def __str__(self) -> str:
        return self.value


@dataclass(slots=True, eq=False)
class Number(Node):
    value: Final[Fraction]

    def __str__(self) -> str:
        top, bottom = self.value.as_integer_ratio()
        return str(top) if bottom == 1 else format(Decimal(top) / bottom, "f")


@dataclass(slots=True, eq=False)
class Text(Node):
    value: Final[str]

    def __str__(self) -> str:
        return json.dumps(self.value, ensure_ascii=False)


@dataclass(slots=True, eq=False)
class Form(Node):
    """A list. As a form it is `(head argument … :option value …)`."""

    items: Final[tuple[Node, ...]]

    def __str__(self) -> str:
        return f"({' '.join(map(str, self.items))})"

    def __iter__(self) -> Iterator[Node]:
        return iter(self.items)

    @property
    def head(self) -> str:
        if not self.items:
            raise self.expected("a form that starts with a name")
        return self.items[0].name()

    def _first_option(self) -> int:
        for at, item in enumerate(self.items):
            if isinstance(item, Word) and item.value[0] == ":":
                return at
        return len(self.items)

    def arguments(self, least: int = 0, most: int | None = None) -> tuple[Node, ...]:
        """What stands between the head and the options."""
        found = self.items[1 : self._first_option()]
        if len(found) < least or (most is not None and len(found) > most):
            span = "at least " if most is None else f"{least} to " * (least != most)
            wanted = span + counted(least if most is None else most, "argument")
            raise self.mistake(f"'{self.head}' takes {wanted}, not {len(found)}")
        return found

    def options(self, *allowed: str) -> dict[str, Node]:
        """The options that were given, by name without the colon."""
        found: dict[str, Node] = {}
        for at in range(self._first_option(), len(self.items), 2):
            keyword = self.items[at]
            if not isinstance(keyword, Word) or keyword.value[0] != ":":
                raise keyword.expected("an option that starts with a colon")
            if (name := keyword.value[1:]) not in allowed:
                keyword.one_of(f"option of '{self.head}'", [f":{a}" for a in allowed])
            if name in found:
                raise keyword.mistake(f":{name} is given twice")
            if at + 1 == len(self.items):
                raise keyword.mistake(f":{name} needs a value")
            found[name] = value = self.items[at + 1]
            if isinstance(value, Word) and value.value == "'":
                cause = f"the value of :{name} cannot be quoted, which would make it mere data"
                raise value.mistake(f"{cause}; write the list or the program itself")
        return found

    def parts(self, count: int, *allowed: str) -> tuple[tuple[Node, ...], dict[str, Node]]:
        """Exactly `count` arguments, and the options."""
        return self.arguments(count, count), self.options(*allowed)

    def required(self, options: Mapping[str, Node], name: str) -> Node:
        if name not in options:
            raise self.mistake(f"'{self.head}' needs :{name}")
        return options[name]
