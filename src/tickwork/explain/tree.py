"""An explanation is a tree of sentences. Each carries the facts that it was worded from."""

from collections.abc import Iterable, Iterator
from typing import Any

from tickwork.core.text import counted, printable


class Reason:
    """`print` draws it, and `data` gives it as dicts and lists."""

    def __init__(
        self, kind: str, text: str, children: Iterable["Reason | None"] = (), **fields: Any
    ) -> None:
        self.kind, self.text, self.fields = kind, text, fields
        self.children = [child for child in children if child is not None]

    def __getitem__(self, field: str) -> Any:
        return self.fields[field]

    def __iter__(self) -> Iterator["Reason"]:
        """This reason and all that lie under it, in the order in which they are drawn."""
        yield self
        for child in self.children:
            yield from child

    def __contains__(self, text: str) -> bool:
        return any(text in reason.text for reason in self)

    def find(self, kind: str) -> list["Reason"]:
        return [reason for reason in self if reason.kind == kind]

    def data(self) -> dict[str, Any]:
        children = [child.data() for child in self.children]
        return {"kind": self.kind, "text": self.text, **self.fields, "children": children}

    def lines(self) -> Iterator[str]:
        yield printable(self.text)
        for child in self.children:
            branch, trunk = ("└─ ", "   ") if child is self.children[-1] else ("├─ ", "│  ")
            for number, line in enumerate(child.lines()):
                yield (trunk if number else branch) + line

    def __str__(self) -> str:
        return "\n".join(self.lines())

    __repr__ = __str__


def ticks(count: int) -> str:
    return counted(count, "tick")
