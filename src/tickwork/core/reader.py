"""Text to S-expressions. Names ignore letter case, and `;` starts a comment."""

import itertools
import json
import re
import unicodedata
from fractions import Fraction
from pathlib import Path

from tickwork.core import limits
from tickwork.core.errors import BadInput, LimitExceeded, Mistake, Source
from tickwork.core.syntax import Form, Node, Number, Text, Word

_TOKEN = re.compile(r';[^\n]*|[()]|"(?:[^"\\\n]|\\.)*+"|"|[^\s();"\ufeff\u200b]+')
_ITEM = re.compile(r"\(|[^\s()]+")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?")


def read_source(path: str | Path, errors: str = "strict") -> Source:
    """A UTF-8 file's text, with or without a byte-order mark, and with any line ends."""
    try:
        with open(path, encoding="utf-8-sig", errors=errors) as file:
            text = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 (byte {error.start}); save it as UTF-8") from None
    if len(text) > limits.FILE_BYTES:
        raise LimitExceeded(f"{path} is over the limit of {limits.FILE_BYTES >> 20} MB")
    return Source(str(path), text)


def fold(name: str) -> str:
    """The one spelling of a name, however it was typed."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())


def read(source: Source) -> list[Node]:
    for surplus in itertools.islice(_ITEM.finditer(source.text), limits.FILE_ITEMS, None):
        cause = f"a file may have {limits.FILE_ITEMS:,} words and lists at most"
        raise Mistake(cause, source, surplus.start())
    items: list[Node] = []
    open_lists: list[tuple[int, list[Node]]] = []
    for match in _TOKEN.finditer(source.text):
        token, offset = match.group(), match.start()
        if token == "(":
            if len(open_lists) == limits.NESTING:
                raise Mistake(f"lists nest deeper than {limits.NESTING}", source, offset)
            open_lists.append((offset, items))
            items = []
        elif token == ")":
            if not open_lists:
                raise Mistake("this bracket closes nothing", source, offset)
            start, outer = open_lists.pop()
            outer.append(Form(source, start, tuple(items)))
            items = outer
        elif token[0] != ";":
            items.append(_atom(token, source, offset))
    if open_lists:
        raise Mistake("this bracket is never closed", source, open_lists[0][0])
    return items


def read_one(text: str, name: str = "<input>") -> Node:
    """The single expression in a command, a query or a setting."""
    source = Source(name, text)
    nodes = read(source)
    if len(nodes) != 1:
        raise Mistake("expected exactly one expression", source, nodes[1].offset if nodes else 0)
    return nodes[0]


def _atom(token: str, source: Source, offset: int) -> Node:
    if token[0] == '"':
        try:
            return Text(source, offset, json.loads(token, strict=False).encode().decode())
        except ValueError:
            raise Mistake("this text is never closed, or has a bad \\", source, offset) from None
    name = fold(token)
    if len(name) <= limits.NUMBER_DIGITS and _NUMBER.fullmatch(name):
        return Number(source, offset, Fraction(int(name) if name.isdecimal() else name))
    return Word(source, offset, name)
