"""Mistakes in a user's classes. Each is two lines: where and why, and then the line itself."""

import inspect
import linecache
import re
import sys
from pathlib import Path

from tickwork.core.errors import BadInput


class ClassError(BadInput):
    """Code that cannot be compiled, or that failed as it ran."""

    def __init__(self, cause: str, file: str, line: int) -> None:
        text = linecache.getline(file, line).strip()
        super().__init__(cause, file, line, text)
        self.cause, self.file, self.line, self._text = cause, file, line, text

    def __reduce__(self) -> tuple[type, tuple[str]]:
        """A sweep's worker sends it to a process that may not have the file."""
        return BadInput, (str(self),)

    def __str__(self) -> str:
        return f"{shown(self.file, self.line)}: {self.cause}" + f"\n  {self._text}" * bool(
            self._text
        )


def shown(file: str, line: int) -> str:
    path = Path(file)
    name = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    return f"{name}:{line}" if line else str(name)


def refusal(cls: type, cause: str, member: str = "") -> ClassError:
    """A mistake in a class's body, at the line that declares a member if that can be found."""
    codes = [each.__code__ for each in vars(cls).values() if inspect.isfunction(each)]
    module = sys.modules.get(cls.__module__)
    file = codes[0].co_filename if codes else getattr(module, "__file__", None) or "<class>"
    lines, found = linecache.getlines(file), 0
    for pattern in (rf"class {cls.__name__}\b", *[rf"(def )?{member}\b"] * bool(member)):
        matches = (at for at in range(found, len(lines)) if re.match(rf"\s*{pattern}", lines[at]))
        found = next(matches, found - 1) + 1
    return ClassError(f"in {cls.__name__}, {cause}", file, found)
