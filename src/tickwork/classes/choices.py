"""Choices by lot. They take the user's own lists, so are compiled with all the checks."""

from collections.abc import Callable, Iterable, MutableSequence, Sequence
from typing import Any, TypeVar

from tickwork.classes.handles import Handle

T = TypeVar("T")


class Choices(Handle):
    randrange: Any

    def randint(self, low: int, high: int) -> int:
        """Both ends are included."""
        return low + self.randrange(high - low + 1)

    def choice(self, options: Sequence[T]) -> T:
        return options[self.randrange(len(options))]

    def shuffle(self, values: MutableSequence[T]) -> None:
        for at in range(1, len(values)):
            other = self.randrange(at + 1)
            values[at], values[other] = values[other], values[at]

    def best(self, options: Iterable[T], key: Callable[[T], Any]) -> T | None:
        """The option with the highest key, by lot among equals. None if there are no options."""
        rest = iter(options)
        for chosen in rest:
            highest, equals = key(chosen), 1
            for option in rest:
                score = key(option)
                if score > highest:
                    chosen, highest, equals = option, score, 1
                elif score == highest:
                    equals += 1
                    if self.randrange(equals) == 0:
                        chosen = option
            return chosen
        return None
