"""What all figures share."""

from typing import Any

STYLE: Any = {
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.titlesize": "medium",
}


def over_ticks(panel: Any, title: str) -> None:
    panel.set(title=title, xlabel="tick")
    panel.locator_params("x", integer=True)
