"""Mutating S-expressions, which are held as nested lists of strings."""

import collections
import copy
import difflib
from typing import NamedTuple

from tickwork.core.errors import Source
from tickwork.core.notation.reader import read
from tickwork.core.notation.syntax import Form

NUMBERS = [0, 0, 1, 1, -1, 2, 3, 7, 64, 0.5, 1e-9, -0.5, 2**30, 2**31 - 1, 2**31, 2**62, 10**30]
ODDITIES = [
    "self",
    "?x",
    "?",
    ":",
    "$",
    "$x",
    "-",
    "=",
    "not",
    "random",
    "true",
    '""',
    "é",
    "agent",
]


def parse(text):
    def tree(node):
        return list(map(tree, node)) if isinstance(node, Form) else str(node)

    return list(map(tree, read(Source("<sample>", text))))


def show(tree):
    return f"({' '.join(map(show, tree))})" if isinstance(tree, list) else tree


def lists_in(tree):
    yield tree
    for item in tree:
        if isinstance(item, list):
            yield from lists_in(item)


class Mutant(NamedTuple):
    before: list
    after: list

    @property
    def text(self):
        return "\n".join(map(show, self.after))

    def __str__(self):
        lines = difflib.unified_diff(*(show(forms).split() for forms in self), n=8, lineterm="")
        return " ".join(line.strip() for line in list(lines)[2:])


class Mutator:
    """Most changes put in what has stood in a like spot in some sample, so many mutants load."""

    def __init__(self, samples):
        self._seen, self._options = collections.defaultdict(list), collections.defaultdict(list)
        for items in (items for sample in samples for items in lists_in(sample)):
            for at, item in enumerate(items):
                self._seen[_spot(items, at)].append(item)
                if _is_keyword(item):
                    self._options[show(items[0])].append(items[at : at + 2])

    def mutate(self, forms, rng):
        changed = copy.deepcopy(forms)
        for _ in range(rng.choice([1, 1, 1, 2, 3])):
            spots = [(items, at) for items in lists_in(changed) for at in range(len(items))]
            if spots:
                self._change(*rng.choice(spots), spots, rng)
        return Mutant(forms, changed)

    def _change(self, items, at, spots, rng):
        def pick(choices):
            return copy.deepcopy(rng.choice(choices or [[]]))

        others = [other[index] for other, index in spots]
        alike = [other[i] for other, i in spots if _spot(other, i) == _spot(items, at)]
        match rng.randrange(12):
            case 0 | 1 | 2 if show(items[at])[0].isdigit():
                items[at] = str(pick(NUMBERS))
            case 0 | 3:
                items[at] = pick(alike)
            case 1 | 4:
                items[at] = pick(self._seen[_spot(items, at)])
            case 2 | 5:
                items += pick(self._options[show(items[0])])
            case 6:
                del items[at : at + 1 + _is_keyword(items[at])]
            case 7:
                items.insert(at, pick([items[at], *alike[:1], rng.choice(others)]))
            case 8:
                items[at] = pick(others)
            case 9:
                items[at] = pick([*ODDITIES, *map(str, NUMBERS), [], [[]]])
            case 10:
                items[at] = pick([[items[at]], ["not", items[at]], ["or", items[at]], []])
            case 11:
                del items[at:]


def _is_keyword(item):
    return isinstance(item, str) and item.startswith(":")


def _spot(items, at):
    """The head of a list, and the option that an item belongs to or else its position."""
    if isinstance(items[0], list):
        return "list", show(items[at][:1])
    return items[0], items[at - 1] if at and _is_keyword(items[at - 1]) else min(at, 4)


def scramble(data, rng):
    """Bytes with a few slips, as of a bad editor or a bad copy."""
    data = bytearray(data)
    slips = [*'()"\\;\r\n\0\t{}[],:é\ufeff\u2028٣½', "1e99", "\\ud800", "(" * 300, "9" * 5000]
    for _ in range(rng.randint(1, 4)):
        at = rng.randint(0, len(data))
        filling = rng.choice([b"", rng.randbytes(1), rng.choice(slips).encode(), data[at:][:9]])
        data[at : at + rng.choice([0, 0, 1, 5])] = filling
    return bytes(data)


def mutate_json(value, rng):
    """A copy with one part of it replaced, dropped or misspelt."""
    if isinstance(value, dict | list) and value and rng.random() < 0.9:
        value = value.copy()
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = mutate_json(value[key], rng)
        if rng.random() < 0.1:
            del value[key]
        return value
    if isinstance(value, str) and rng.random() < 0.5:
        return scramble(value.encode(), rng).decode(errors="replace")
    return rng.choice([*NUMBERS, None, True, "", "-1", "²", "\ud800", [], [[]], {}, {"0": ["("]}])
