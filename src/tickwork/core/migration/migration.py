"""Matching the names of one legend with those of another, and accounting for what has no match."""

import functools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tickwork.core.errors import BadInput, LimitExceeded, unknown
from tickwork.core.migration.legend import Legend
from tickwork.core.migration.literals import GONE, Repacker
from tickwork.core.migration.patch import Patch
from tickwork.core.migration.report import MigrationReport, Name, listed, losses
from tickwork.core.notation.syntax import Form
from tickwork.core.notation.terms import AGENT, INDEX, PLACE, WORD
from tickwork.core.state import require

GRID = "grid"
"""To drop this is to drop every cell that the new grid lacks."""

RULES = ("action", "rule", "reaction", "law", "tally")
"""Numberings of what a model says, rather than of what a world holds. Dropping needs no leave."""

_CELL = re.compile(r"p-(0|[1-9][0-9]{0,8})-(0|[1-9][0-9]{0,8})")
_MOST_LOSSES = 20


class Translated(NamedTuple):
    values: Any
    is_lost: Any
    """Which of them mention a name that is gone. Their values mean nothing."""


class Migration:
    """Substrates translate their state through one of these, and tell it what they lose.

    Without a patch the model is the same, and only the engine has changed.
    """

    def __init__(self, old: Legend, new: Legend, patch: Patch | None = None) -> None:
        self.old, self.new, self.patch = old, new, patch
        self.renames = patch.renames if patch else {}
        self.drop = frozenset(patch.drop if patch else ())
        self.report = MigrationReport(renamed=dict(self.renames))
        self.expendable = {(each.sort, each.name) for each in old.predicates if each.is_made_up}
        """Names that the engine made up, and under which the user has stored nothing."""
        self._numbers: dict[str, Any] = {}
        self._needs_leave: set[Name] = set()
        numbers = {f"{each}s": self.numbers(each) for each in ("predicate", "word", "place")}
        self._repacker = Repacker(old, new, **numbers)

    def numbers(self, numbering: str) -> Any:
        """By old number, the new one or GONE."""
        if numbering not in self._numbers:
            match = {"word": self._words, "place": self._places, "predicate": self._predicates}
            found = match[numbering]() if numbering in match else self._others(numbering)
            self._numbers[numbering] = np.asarray(found, np.int64)
        return self._numbers[numbering]

    def sources(self, numbering: str) -> Any:
        """By new number, the old one, or GONE for a name that is new."""
        sizes = {"word": len(self.new.words), "predicate": len(self.new.predicates)}
        numbers = self.numbers(numbering)
        sources = np.full(sizes.get(numbering, self.new.size(numbering)), GONE)
        kept = np.flatnonzero(numbers != GONE)[::-1]
        sources[numbers[kept]] = kept
        return sources

    def keeps_numbers(self, numbering: str) -> bool:
        """Whether every old name has its old number. There may be new ones after them."""
        numbers = self.numbers(numbering)
        return bool((numbers == np.arange(len(numbers))).all())

    def candidates(self, name: str) -> tuple[str, ...]:
        return self.patch.candidates(name) if self.patch else (name,)

    def match(self, names: Iterable[str], known: Mapping[str, int]) -> list[int]:
        found = ([known[c] for c in self.candidates(name) if c in known] for name in names)
        return [each[0] if each else GONE for each in found]

    def _others(self, numbering: str) -> list[int]:
        old, new = self.old.names(numbering), self.new.names(numbering)
        if old == new and not (self.renames or self.drop):
            return list(range(len(old)))
        numbers = self.match(old, {name: at for at, name in reversed(list(enumerate(new)))})
        if numbering not in (*RULES, "kind", "thing"):
            self.refuse_merges(numbering, old, numbers)
        return numbers

    def refuse_merges(self, sort: str, names: Sequence[str], numbers: Sequence[int]) -> None:
        first: dict[int, str] = {}
        for name, number in zip(names, numbers, strict=True):
            if number != GONE and first.setdefault(number, name) != name:
                raise BadInput(f"the renames make one {sort} of '{first[number]}' and '{name}'")

    def _words(self) -> list[int]:
        """A thing is not matched with a word that is no longer a thing, and so for each sort."""
        known = {name: at for at, name in enumerate(self.new.words)}
        numbers = dict(zip(self.old.words, self.match(self.old.words, known), strict=True))
        narrow: dict[str, list[set[str]]] = {}
        for sort, names in self.old.sorts.items():
            members = set(self.new.sorts.get(sort, ()))
            for name in names:
                narrow.setdefault(name, []).append(members)
        for name, sorts in narrow.items():
            fitting = (c for c in self.candidates(name) if all(c in members for members in sorts))
            numbers[name] = next(map(known.__getitem__, fitting), GONE)
        return [numbers[name] for name in self.old.words]

    def _places(self) -> Any:
        old, new = self.old, self.new
        (width, height), named = new.grid, {n: new.cells + at for at, n in enumerate(new.places)}
        y, x = np.divmod(np.arange(old.cells), max(old.grid[0], 1))
        cells = np.where((x < width) & (y < height), y * width + x, GONE)
        for name in self.renames.values():
            if (cell := _cell(name, new)) != GONE:
                named[name] = cell
        for name in (*self.renames, *self.drop):
            if (cell := _cell(name, old)) != GONE:
                cells[cell] = self.match([name], named)[0]
        return np.append(cells, np.array(self.match(old.places, named), np.int64))

    def _predicates(self) -> list[int]:
        """One whose arguments have changed is another predicate."""
        known = {
            (each.name, each.sort, each.sorts): at for at, each in enumerate(self.new.predicates)
        }
        found = (
            [
                known[key]
                for c in self.candidates(each.name)
                if (key := (c, each.sort, each.sorts)) in known
            ]
            for each in self.old.predicates
        )
        return [each[0] if each else GONE for each in found]

    def translate(self, to: str, values: Any, what: str | None = None) -> Translated:
        """Values of a field that `Refers` to this. Negative ones are left as they are.

        `what` is a noun for one value, under which those that are lost are counted and the load
        is refused. Without it they may be lost freely.
        """
        if to == "literal":
            return self.literals(values, what)
        if to == "atom":
            return self.atoms(values, what)
        values, numbers = np.asarray(values), self.numbers(to)
        require(values.size == 0 or values.max() < max(len(numbers), 1), f"{to}s")
        found = np.append(numbers, 0)[np.maximum(values, -1)]
        is_lost = found == GONE
        if what and is_lost.any():
            for index, count in zip(*np.unique(values[is_lost], return_counts=True), strict=True):
                self.lose(*self._name(to, int(index)), what, int(count))
        return Translated(np.where(values < 0, values, found).astype(values.dtype), is_lost)

    def atoms(self, atoms: Any, what: str | None = None) -> Translated:
        """An agent's atom is its id, which never changes."""
        atoms = np.asarray(atoms)
        translated, is_lost = atoms.copy(), np.zeros(atoms.shape, bool)
        for tag, numbering in (WORD, "word"), (PLACE, "place"):
            own = (atoms & ~INDEX) == tag
            indices, is_lost[own] = self.translate(numbering, atoms[own] - tag, what)
            translated[own] = tag + np.maximum(indices, 0)
        return Translated(translated, is_lost)

    def literals(self, literals: Any, what: str | None = None, gaps: Any = ()) -> Translated:
        repacked, is_lost = self._repacker(literals, gaps)
        if what and is_lost.any():
            self._blame(np.asarray(literals)[is_lost], np.asarray(gaps, np.int64), is_lost, what)
        return Translated(repacked, is_lost)

    def _blame(self, literals: Any, gaps: Any, is_lost: Any, what: str) -> None:
        """Count each lost literal under the first of its names that is gone."""
        predicates = literals >> self.old.predicate_shift
        is_left = ~self.translate("predicate", predicates, what).is_lost
        gaps = gaps[is_lost] if len(gaps) else np.zeros(len(literals), np.int64)
        for predicate in np.unique(predicates[is_left]).tolist():
            rows = np.flatnonzero(predicates == predicate)
            is_sound = np.ones(len(rows), bool)
            for at, (each, indices) in enumerate(self.old.arguments_of(literals[rows], predicate)):
                atoms = np.where(is_sound & (gaps[rows] >> at & 1 == 0), each.tag + indices, AGENT)
                is_sound &= ~self.atoms(atoms, what).is_lost
            if is_sound.any():
                name = self.old.predicates[predicate].name
                raise LimitExceeded(f"the facts of '{name}' have no room for so many agents now")

    def are_new(self, literals: Any, first_new_agent: int) -> Any:
        """Whether each of the new model's literals mentions a name that the old one lacked."""
        predicates = literals >> self.new.predicate_shift
        is_new = self.sources("predicate")[predicates] == GONE
        for predicate in np.unique(predicates[~is_new]).tolist():
            own = predicates == predicate
            for each, indices in self.new.arguments_of(literals[own], predicate):
                if each.tag == AGENT:
                    is_new[own] |= indices > first_new_agent
                elif each.tag in (WORD, PLACE):
                    is_new[own] |= self._novelties(each.sort)[indices]
        return is_new

    @functools.cached_property
    def _novelties(self) -> Any:
        """By sort, whether each of its atoms is new. A word is new as a thing if it was none."""

        @functools.cache
        def of(sort: str) -> Any:
            is_new = self.sources("place" if sort == "place" else "word") == GONE
            if sort in self.new.sorts:
                fresh = set(self.added(sort))
                is_new |= np.array([word in fresh for word in self.new.words], bool)
            return is_new

        return of

    def added(self, numbering: str) -> list[str]:
        fresh = np.flatnonzero(self.sources(numbering) == GONE).tolist()
        return [self.new.name(numbering, at) for at in fresh]

    def has_changed(self, *heads: str) -> bool:
        """Whether the forms with these heads differ in more than their order and the renames."""
        return any(self.changed(head) for head in heads)

    def changed(self, head: str, *options: str) -> set[str]:
        """The first arguments of the forms with this head that are new, gone or not as they were.

        With `options`, only those parts of a form count. The names are as they are now.
        """
        return self.patch.changed(head, options) if self.patch else set()

    def _name(self, numbering: str, index: int) -> Name:
        if numbering == "predicate":
            return self.old.predicates[index].sort, self.old.predicates[index].name
        if numbering == "word":
            word, sorts = self.old.words[index], self.old.sorts.items()
            return next((sort for sort, names in sorts if word in names), "symbol"), word
        name = self.old.name(numbering, index)
        is_cell = numbering == "place" and index < self.old.cells and name not in self.drop
        return ("cells of the", GRID) if is_cell else (numbering, name)

    def lose(self, sort: str, name: str, what: str, count: int = 1) -> None:
        """Note that so many of something, such as a `fact`, cannot be kept for want of a name."""
        if count:
            self.report.note_dropped(sort, name, what, count)
            if sort not in RULES and name not in self.drop and (sort, name) not in self.expendable:
                self._needs_leave.add((sort, name))

    def start(self, what: str, count: int) -> None:
        self.report.started += Counter({what: int(count)})

    def clamp(self, what: str, count: int) -> None:
        self.report.clamped += Counter({what: int(count)})

    def pass_over(self, form: Form) -> None:
        """Note a change to how the world starts, which has no new name to apply to."""
        self.report.passed_over.append(f"{form!s:.80}")

    def abandon(self, what: str, count: int) -> None:
        self.report.abandoned += Counter({what: int(count)})

    def check_names(self, old: Collection[str], new: Collection[str]) -> None:
        """Refuse a rename or a drop that can apply to nothing. These names are known besides."""
        for legend, more, names, whose in (
            (self.old, old, [*self.renames, *self.drop - {GRID}], "the save"),
            (self.new, new, self.renames.values(), "the new model"),
        ):
            known = {*legend.words, *more} if names else set()
            for name in names:
                if name not in known and name not in legend.places and _cell(name, legend) == GONE:
                    raise BadInput(f"in {whose}: {unknown('name', name, known)}")

    def finish(self) -> MigrationReport:
        """Refuse, unless the user has given leave for all that was lost."""
        dropped = self.report.dropped
        if lost := {name: dropped[name] for name in dropped if name in self._needs_leave}:
            lines = losses(lost)[:_MOST_LOSSES]
            lines += [f"and {len(lost) - len(lines):,} more"] * (len(lost) > len(lines))
            cause = "the new model has no name for some of what this world holds:"
            names = list(dict.fromkeys(name for _, name in lost))
            raise BadInput("\n  ".join([cause, *lines]) + f"\n{remedies(names)}")
        if self.patch:
            self._report_names()
        return self.report

    def _report_names(self) -> None:
        for at in np.flatnonzero(self.sources("predicate") == GONE).tolist():
            predicate = self.new.predicates[at]
            if not predicate.is_made_up:
                self.report.added.setdefault(predicate.sort, []).append(predicate.name)
        for sort in dict.fromkeys(("place", *self.new.sorts, *self.new.numberings)):
            if added := [name for name in self.added(sort) if " " not in name and sort != "tally"]:
                self.report.added[sort] = added
        for sort in dict.fromkeys(("place", "predicate", *self.old.sorts, *self.old.numberings)):
            for index in np.flatnonzero(self.numbers(sort) == GONE).tolist():
                if " " not in (name := self._name(sort, index))[1] and name not in self.expendable:
                    self.report.dropped.setdefault(name, Counter())


def remedies(names: Sequence[str]) -> str:
    """What to do about names that a new model lacks."""
    name = names[0]
    return (
        f"If a name has changed, pass renames={{'{name}': …}} (--rename {name}=…). "
        f"To lose what goes by it, pass drop=[{listed(map(repr, names))}] (--drop {name})"
    )


def _cell(name: str, legend: Legend) -> int:
    if not (cell := _CELL.fullmatch(name)):
        return GONE
    (x, y), (width, height) = map(int, cell.groups()), legend.grid
    return y * width + x if x < width and y < height else GONE
