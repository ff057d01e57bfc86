"""Which attribute colours or sizes the agents, which is a heat map, and which links are drawn."""

from typing import Any

import msgspec
import numpy as np

from tickwork.core.notation.attribute import Attribute
from tickwork.core.notation.reader import read_one
from tickwork.core.notation.terms import FIRST_AGENT
from tickwork.truth.state import NOBODY
from tickwork.truth.substrate import TruthSubstrate
from tickwork.viewer.facts import own_predicates
from tickwork.viewer.ground import value_range
from tickwork.viewer.lens import Style

MOST_LINKS = 4000
_BINS = 24

Ranges = dict[str, tuple[int | float, int | float]]
"""By attribute, the least and the greatest value that have been drawn."""


def choices(truth: TruthSubstrate) -> dict[str, list[str]]:
    vocabulary = truth.stage.vocabulary
    attributes = vocabulary.attributes.values()
    pairs = [n for n, sorts in own_predicates(truth.stage).items() if sorts == ("agent", "agent")]
    of_agents = [each for each in attributes if each.sorts == ("agent",)]
    positions = ("x", "y") if vocabulary.extent else ()
    numbers = [each.name for each in of_agents if not each.is_link and each.name not in positions]
    return {
        "colour": numbers,
        "size": numbers,
        "heat": [each.name for each in attributes if each.sorts == ("place",)],
        "links": pairs + [each.name for each in of_agents if each.is_link],
    }


def settled(truth: TruthSubstrate, style: Style, offered: dict[str, list[str]]) -> dict[str, str]:
    """A world with emoji has its looks already. One without shows the first that it has of each."""
    is_plain = not any(kind.name in truth.stage.vocabulary.emoji for kind in truth.kinds)
    usual = {
        "colour": offered["colour"][:1] * (is_plain and len(truth.kinds) == 1),
        "size": [],
        "heat": offered["heat"][:1],
        "links": offered["links"][:1] * is_plain,
    }
    asked = msgspec.structs.asdict(style)
    is_valid = {what: name in ("", *offered[what]) for what, name in asked.items()}
    return {what: asked[what] if is_valid[what] else "".join(usual[what]) for what in asked}


def spread(truth: TruthSubstrate, attribute: Attribute, ranges: Ranges) -> dict[str, Any]:
    """An attribute's range, and a histogram of it over all the living.

    The range never narrows, or values that draw together would seem to stay as far apart as ever.
    """
    values = truth.state.values.column(attribute)[np.asarray(truth.state.population.ids) != NOBODY]
    ends = *value_range(attribute, values), *ranges.get(attribute.name, ())
    low, high = ranges[attribute.name] = min(ends), max(ends)
    bins = _BINS if attribute.is_real else min(int(high - low) + 1, _BINS)
    places = ((values - float(low)) * (bins / (high - low + (not attribute.is_real) or 1))).astype(
        int
    )
    counts = np.bincount(np.minimum(places, bins - 1), minlength=bins)
    each = range(int(low), int(high) + 1) if not attribute.is_real and high - low < _BINS else ()
    return {
        "name": attribute.name,
        "low": low,
        "high": high,
        "counts": counts,
        "has_bar_each": bool(each),
        "labels": [attribute.labels.get(v, str(v)) for v in each]
        if attribute.labels and each
        else None,
    }


def links(truth: TruthSubstrate, name: str, ids: Any) -> Any:
    """Pairs of ids, both in view. None if there are too many, since a part would mislead."""
    if attribute := truth.stage.vocabulary.attributes.get(name):
        pairs = np.c_[truth.state.population.ids, truth.state.values.column(attribute)]
    else:
        batch, _ = truth.ask([read_one(f"({name} ?a ?b)")]).batch()
        pairs = np.c_[batch.column("?a"), batch.column("?b")] - FIRST_AGENT
    pairs = np.unique(np.sort(pairs[np.isin(pairs, ids).all(axis=1)], axis=1), axis=0)
    return pairs if len(pairs) <= MOST_LINKS else None
