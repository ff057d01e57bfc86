"""What one tab wants to see."""

from typing import Annotated

import msgspec

from tickwork.core import limits

Index = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
Name = Annotated[str, msgspec.Meta(max_length=200)]


class Style(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each is a name, or "" for none, or None for whatever suits the world."""

    colour: Name | None = None
    size: Name | None = None
    heat: Name | None = None
    links: Name | None = None


class Lens(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pane: Name | None = None
    """The substrate to draw. By default the first."""
    window: tuple[Index, Index, Index, Index] | None = None
    """The cells in view."""
    agent: Index | None = None
    question: Annotated[str, msgspec.Meta(max_length=limits.COMMAND_CHARACTERS)] | None = None
    """The term that its `why` is about."""
    believed: bool = False
    """Whether to draw the map as the agent believes it."""
    slice: Index | None = None
    style: Style = Style()
