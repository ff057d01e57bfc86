"""What can go wrong with a user's input. The command line reports all of it with exit status 2."""

import bisect
import contextlib
import difflib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_MOST_LISTED = 12


class BadInput(ValueError):
    """Input that cannot be used. The message names the cause."""


class LimitExceeded(BadInput):
    """Input, or a run, went past one of `core.limits`."""


class DamagedSave(BadInput):
    """A save that is not whole, or whose contents make no sense."""


class NoSuchKey(BadInput, KeyError):
    """A name that was looked up in brackets."""

    __str__ = BadInput.__str__


class WorldWarning(UserWarning):
    """What a world allows, but is unlikely to do what its author meant."""


@contextlib.contextmanager
def refusing_damage(path: object) -> Iterator[None]:
    """Contents that cannot even be checked, such as arrays of unequal length, are damage too."""
    try:
        yield
    except DamagedSave as error:
        raise DamagedSave(f"{path} is damaged: {error}") from None
    except BadInput:
        raise
    except (
        ValueError,
        TypeError,
        LookupError,
        ArithmeticError,
        SyntaxError,
        RecursionError,
    ) as error:
        raise DamagedSave(f"{path} is damaged: {error}") from error


class Source(NamedTuple):
    name: str
    text: str


class Mistake(BadInput):
    """Something wrong at one spot in a source."""

    def __init__(self, cause: str, source: Source, offset: int) -> None:
        super().__init__(cause, source, offset)
        self.cause, self.source, self.offset = cause, source, offset

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.offset) + 1

    @property
    def column(self) -> int:
        return self.offset - self.source.text.rfind("\n", 0, self.offset)

    def __str__(self) -> str:
        start = self.offset - min(self.column - 1, 60)
        excerpt = self.source.text[start : start + 120].partition("\n")[0]
        shown = "".join(each if each.isprintable() else " " for each in excerpt).rstrip()
        caret = " " * (self.offset - start) + "^"
        return f"{self.source.name}:{self.line}:{self.column}: {self.cause}\n  {shown}\n  {caret}"


class Mistakes(BadInput):
    """All the mistakes in a world, gathered so that they can be reported at once."""

    MOST = 100

    def __init__(self) -> None:
        super().__init__()
        self.found: list[Mistake] = []
        self._warnings: dict[object, Mistake] = {}

    @property
    def warnings(self) -> list[Mistake]:
        return list(self._warnings.values())

    def warn(self, warning: Mistake) -> None:
        self._warnings.setdefault(warning.args, warning)

    def gather(self) -> contextlib.AbstractContextManager[None]:
        """Note a mistake raised in the block, and go on after it."""
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if not isinstance(error, Mistake):
            return False
        if all(error.args != earlier.args for earlier in self.found):
            self.found.append(error)
        if len(self.found) >= self.MOST:
            raise self from None
        return True

    def check(self) -> None:
        if self.found:
            raise self

    def __str__(self) -> str:
        return "\n".join(map(str, sorted(self.found, key=lambda mistake: mistake.offset)))


def _shortlist(name: str, known: list[str], most: int = 200) -> list[str]:
    """Among very many names: a slip leaves either the start of a name as it was, or its end."""
    if len(known) <= 10 * most:
        return known
    known.sort()
    at, end = bisect.bisect(known, name), name[len(name) // 2 :]
    same_end = [each for each in known if each.endswith(end)]
    return known[max(at - most, 0) : at + most] + same_end[:most]


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """The message for a misspelt name, with the nearest known one, or else all if they are few."""
    message = f"unknown {what} '{name}'"
    # That two options both start with a colon is no likeness.
    spelt = {each.removeprefix(":"): each for each in _shortlist(name, list(known))}
    if nearest := difflib.get_close_matches(name.removeprefix(":"), spelt, n=1, cutoff=0.5):
        return f"{message}; did you mean '{spelt[nearest[0]]}'?"
    return message + f"; known: {', '.join(spelt.values())}" * (0 < len(spelt) <= _MOST_LISTED)
