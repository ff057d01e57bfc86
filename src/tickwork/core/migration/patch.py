"""A change of model, and which of its forms have changed in more than their names."""

import itertools
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from tickwork.core.notation.syntax import Form

_WORD = re.compile(r"[^\s()]+")


def renamed(text: str, renames: Mapping[str, str]) -> str:
    return _WORD.sub(lambda word: renames.get(word[0], word[0]), text) if renames else text


class _Text(NamedTuple):
    name: str
    """A form's first argument."""
    body: str


class Patch(NamedTuple):
    old_forms: Sequence[Form]
    new_forms: Sequence[Form]
    renames: Mapping[str, str]
    drop: Collection[str]

    def candidates(self, name: str) -> tuple[str, ...]:
        """What an old name may be called now. A rename applies wherever its new name exists."""
        return () if name in self.drop else (renamed(name, self.renames), name)

    def changed(self, head: str, options: Sequence[str]) -> set[str]:
        old, new = (_texts(forms, head, options) for forms in (self.old_forms, self.new_forms))
        return {text.name for text in {self._as_now(text, new) for text in old} ^ new}

    def _as_now(self, old: _Text, new: set[_Text]) -> _Text:
        """A word may be renamed as a thing and stay as it was as an action, so either may match."""
        now = _Text(renamed(old.name, self.renames), renamed(old.body, self.renames))
        if now in new or not self.renames:
            return now
        return next((each for each in new if self._may_become(old, each)), now)

    def _may_become(self, old: _Text, new: _Text) -> bool:
        if new.name not in self.candidates(old.name) or _shape(old) != _shape(new):
            return False
        pairs = zip(_WORD.findall(old.body), _WORD.findall(new.body), strict=True)
        return all(now in self.candidates(word) for word, now in pairs)


def _shape(text: _Text) -> str:
    return _WORD.sub("_", text.body)


def _texts(forms: Iterable[Form], head: str, options: Sequence[str]) -> set[_Text]:
    def body(form: Form) -> str:
        pairs = itertools.pairwise(form.items)
        parts = sorted(f"{key} {value}" for key, value in pairs if key.is_word(*options))
        return " ".join(parts) if options else str(form)

    own = (form for form in forms if form.head == head and form.items[1:])
    return {_Text(str(form.items[1]), body(form)) for form in own}
