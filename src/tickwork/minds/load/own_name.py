"""A mind knows itself only as `self`, so one that its forms name gets its own copy of them."""

from typing import Any, TypeVar

from tickwork.core.notation.symbols import Term
from tickwork.core.notation.terms import SELF
from tickwork.logic.clauses import NestedLiteral
from tickwork.minds.load.parse import WrittenStep
from tickwork.planning.schemas import CountTransfer

T = TypeVar("T")


def as_self(written: T, name: int | None) -> T:
    """What is written, with `self` for the agent whose atom is `name`."""

    def own(argument: Any) -> Any:
        return SELF if argument == name else argument

    def within(part: Any) -> Any:
        match part:
            case Term() | NestedLiteral():
                return part._replace(arguments=tuple(map(own, part.arguments)))
            case WrittenStep():
                arguments = tuple(map(own, part.arguments))
                return part._replace(arguments=arguments, said=within(part.said))
            case CountTransfer():
                return part._replace(holder=own(part.holder))
            case tuple() if hasattr(part, "_fields"):
                return type(part)(*map(within, part))
        return type(part)(map(within, part)) if type(part) in (list, tuple) else part

    return written if name is None else within(written)
