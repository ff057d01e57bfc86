"""Text to S-expressions. Names ignore letter case, and `;` starts a comment."""

import itertools
import json
import os
import re
import unicodedata
from fractions import Fraction
from pathlib import Path

from tickwork.core import limits
from tickwork.core.errors import BadInput, LimitExceeded, Mistake, Source
from tickwork.core.notation.syntax import Form, Node, Number, Text, Word

_TOKEN = re.compile(
    r"""(?P<comment> [;；] [^\n\r\x85\u2028\u2029]* )
      | (?P<open> [(（] )
      | (?P<close> [)）] )
      | (?P<text> " (?: [^"\\\n] | \\. )*+ " | " )
      | (?P<word> [^\s();"（）；\ufeff\u200b]+ )""",
    re.VERBOSE,
)
"""Keyboards for Chinese and Japanese type the wide brackets and semicolon."""
_RESPELT = {0x2212: "-"} | dict.fromkeys(
    [0xAD, 0x61C, 0x200E, 0x200F, *range(0x202A, 0x202F), 0x2060, *range(0x2066, 0x206A)]
)
"""The typeset minus, and unseen marks of hyphenation and of the direction of writing."""
_UNFIT = re.compile(r'[\0-\x20\x7f-\x9f();"\ud800-\udfff]')
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?")


def read_source(path: str | Path, errors: str = "strict") -> Source:
    """A UTF-8 file's text, with or without a byte-order mark, and with any line ends."""
    try:
        with open(path, encoding="utf-8", errors=errors) as file:
            text = file.read(limits.FILE_BYTES + 2).removeprefix("\ufeff")
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 (byte {error.start}); save it as UTF-8") from None
    if len(text) > limits.FILE_BYTES:
        raise LimitExceeded(f"{path} is over the limit of {limits.FILE_BYTES >> 20} MB")
    # The name goes into saves and JSON, and a file's name need not be valid text.
    return Source(os.fsencode(path).decode(errors="replace"), text)


def fold(name: str) -> str:
    """The one spelling of a name, however it was typed."""
    if name.isascii():
        return name.lower()
    plain = unicodedata.normalize("NFKC", name).translate(_RESPELT)
    return unicodedata.normalize("NFKC", plain.casefold())


def read(source: Source) -> list[Node]:
    counted = source.text if len(source.text) > limits.FILE_TOKENS else ""
    for surplus in itertools.islice(_TOKEN.finditer(counted), limits.FILE_TOKENS, None):
        cause = f"a file may have {limits.FILE_TOKENS:,} words and brackets at most"
        raise Mistake(cause, source, surplus.start())
    items: list[Node] = []
    open_lists: list[tuple[int, list[Node]]] = []
    names: dict[str, str] = {}
    """By spelling, those that have been checked already."""
    for match in _TOKEN.finditer(source.text):
        token, offset = match[0], match.start()
        if token in names:
            items.append(Word(source, offset, names[token]))
        elif (kind := match.lastgroup) == "open":
            if len(open_lists) == limits.NESTING:
                raise Mistake(f"lists nest deeper than {limits.NESTING}", source, offset)
            open_lists.append((offset, items))
            items = []
        elif kind == "close":
            if not open_lists:
                raise Mistake("this bracket closes nothing", source, offset)
            start, outer = open_lists.pop()
            outer.append(Form(source, start, tuple(items)))
            items = outer
        elif kind == "text":
            items.append(_text(token, source, offset))
        elif kind == "word" and (name := fold(token)):
            items.append(_word(name, source, offset))
            if isinstance(items[-1], Word):
                names[token] = name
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


def read_word(text: str, where: Node) -> Word:
    """A name that was given as data, at the node that stands for it."""
    token, name = _TOKEN.fullmatch(text), fold(text)
    is_one = token and token.lastgroup == "word" and name and not _UNFIT.search(name)
    if is_one and isinstance(word := _word(name, where.source, where.offset), Word):
        return word
    raise where.mistake(f"in {where}: {text!r} cannot be written as a name")


def spelling(number: Number) -> str:
    """As it was written, where `str` gives one spelling for each value."""
    return fold(next(_TOKEN.finditer(number.source.text, number.offset)).group())


def _text(token: str, source: Source, offset: int) -> Text:
    try:
        return Text(source, offset, json.loads(token, strict=False).encode().decode())
    except ValueError:
        raise Mistake("this text is never closed, or has a bad \\", source, offset) from None


def _word(name: str, source: Source, offset: int) -> Node:
    if unfit := _UNFIT.search(name):
        raise Mistake(f"a name cannot hold the character {unfit.group()!r}", source, offset)
    if len(name) <= limits.NUMBER_DIGITS and _NUMBER.fullmatch(name):
        return Number(source, offset, Fraction(int(name) if name.isdecimal() else name))
    return Word(source, offset, name)
