"""What a migration did, as the user is told it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

_MOST_LISTED = 12

Name = tuple[str, str]
"""A sort, such as `thing` or `action`, and a name of that sort."""


@dataclass
class MigrationReport:
    """It is false if nothing was added, renamed or dropped."""

    added: dict[str, list[str]] = field(default_factory=dict)
    """By sort, the new names."""
    renamed: dict[str, str] = field(default_factory=dict)
    dropped: dict[Name, Counter[str]] = field(default_factory=dict)
    """For each name that is gone, how many facts, beliefs and so on went with it."""
    started: Counter[str] = field(default_factory=Counter)
    """How many agents, facts, drives and so on came with the new names."""
    clamped: Counter[str] = field(default_factory=Counter)
    """How many values lay outside their new `:min` and `:max`."""
    abandoned: Counter[str] = field(default_factory=Counter)
    """How many plans, habits and thoughts no longer fitted, and are left to be thought again."""
    passed_over: list[str] = field(default_factory=list)
    """The forms that have changed, but say only how a world starts."""

    def note_dropped(self, sort: str, name: str, what: str, count: int = 1) -> None:
        self.dropped.setdefault((sort, name), Counter())[what] += count

    def data(self) -> dict[str, Any]:
        """As plain data, with the same in words as `text`."""
        dropped = [{"sort": s, "name": n, "lost": dict(c)} for (s, n), c in self.dropped.items()]
        return vars(self) | {"dropped": dropped, "text": str(self)}

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def __str__(self) -> str:
        lines = [f"added {sort}: {listed(names)}" for sort, names in self.added.items()]
        lines += [f"started {counted(self.started)}"] * bool(self.started)
        lines += [f"renamed {old} to {new}" for old, new in self.renamed.items()]
        lines += [f"dropped {line}" for line in losses(self.dropped)]
        lines += [f"clamped {counted(self.clamped)}"] * bool(self.clamped)
        lines += [f"abandoned {counted(self.abandoned)}"] * bool(self.abandoned)
        lines += [f"passed over {form}, which is for a new start" for form in self.passed_over]
        return "\n".join(lines) or "nothing was added, renamed or dropped"


def listed(names: Iterable[str]) -> str:
    names = list(names)
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + f" and {more:,} more" * (more > 0)


def counted(counts: Counter[str]) -> str:
    """The plural of `note of trust` is `notes of trust`."""
    parts = ((count, *what.partition(" of ")) for what, count in counts.items())
    return ", ".join(
        f"{count:,} {noun}{'s' * (count != 1)}{of}{rest}" for count, noun, of, rest in parts
    )


def losses(dropped: dict[Name, Counter[str]]) -> list[str]:
    return [
        f"the {sort} '{name}'" + f": {counted(counts)}" * bool(counts)
        for (sort, name), counts in dropped.items()
    ]
