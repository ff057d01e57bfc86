"""Which substrate brings which forms. A world imports only the substrates that it uses."""

import functools
import pkgutil
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from tickwork.core.errors import Mistakes
from tickwork.core.notation.syntax import Form
from tickwork.core.substrate import Substrate


class Registration(NamedTuple):
    name: str
    home: str
    """`module:Class`."""
    heads: str
    """The forms that it reads, separated by spaces. Any one of them brings it in."""
    needs: tuple[str, ...] = ()
    """The substrates that it stands on."""
    options: Mapping[str, str] = {}
    """Options of other substrates' forms that bring it in too, by head."""
    knobs: str = ""
    """`module:name` of the names that can be set as parameters without being declared."""


_DOMAINS = "tickwork.domains.substrates"
_MINDFUL = ":idle :actions :needs :senses :reactions :pace :memory :commitment :blame"

REGISTRY = [
    Registration(
        "truth",
        "tickwork.truth.substrate:TruthSubstrate",
        "places path paths grid tiles things symbols emoji predicate stock fact kind agent agents"
        " law probe attribute formula space changing-paths",
        options={"world": ":until"},
    ),
    Registration("events", "tickwork.truth.events:EventsSubstrate", "event", needs=("truth",)),
    Registration(
        "reach", f"{_DOMAINS}.reach:ReachSubstrate", "device cable gates key control automation"
    ),
    Registration(
        "messages",
        f"{_DOMAINS}.messages:MessagesSubstrate",
        "channel contact network reads",
        needs=("truth",),
    ),
    Registration(
        "economy", f"{_DOMAINS}.economy:EconomySubstrate", "economy account accounts flow flows"
    ),
    Registration("work", f"{_DOMAINS}.machine_work:WorkSubstrate", "floor machine wire"),
    Registration("detection", f"{_DOMAINS}.detection:DetectionSubstrate", "desk observer alarm"),
    Registration(
        "lattice",
        "tickwork.lattice.substrate:LatticeSubstrate",
        "lattice knobs body winding string beam rail gas probe",
        knobs="tickwork.lattice.knobs:SPELLINGS",
    ),
    Registration(
        "minds",
        "tickwork.embodiment.substrate:MindsSubstrate",
        "sense filter rule action reaction need policy belief define board",
        needs=("truth",),
        options={"kind": _MINDFUL, "agent": _MINDFUL, "agents": _MINDFUL},
    ),
]
"""In the order in which they declare, build and step. The user's own come just before the minds."""

OWN_HEADS = ("world", "param", "on-tick", "metric", "tool", "component")
_HEADS = {*OWN_HEADS, *(head for entry in REGISTRY for head in entry.heads.split())}
_resolved = functools.cache(pkgutil.resolve_name)


def known_heads(users: Iterable[Any]) -> set[str]:
    return _HEADS.union(*(getattr(user, "heads", ()) for user in users))


def substrates_for(
    forms: Sequence[Form], users: Mapping[str, Any], mistakes: Mistakes
) -> dict[str, type[Substrate]]:
    """The substrates that these forms use, in order. A form that none reads is a mistake."""
    known = known_heads(users.values())
    for form in forms:
        if form.head not in known:
            with mistakes.gather():
                form.items[0].one_of("form", sorted(known))
    by_head = _by_head(forms)
    used = {entry.name for entry in REGISTRY if _is_used(entry, by_head)}
    used.update(name for user in users.values() for name in getattr(user, "needs", ()))
    for entry in reversed(REGISTRY):
        used.update(entry.needs if entry.name in used else ())
    chosen = {e.name: _resolved(e.home) for e in REGISTRY if e.name in used}
    last = {"minds": chosen.pop("minds")} if "minds" in chosen else {}
    return {**chosen, **users, **last}


def knobs_for(forms: Sequence[Form]) -> list[str]:
    by_head = _by_head(forms)
    homes = (entry.knobs for entry in REGISTRY if entry.knobs and _is_used(entry, by_head))
    return [name for home in homes for name in _resolved(home)]


def _is_used(entry: Registration, by_head: Mapping[str, Sequence[Form]]) -> bool:
    return not by_head.keys().isdisjoint(entry.heads.split()) or any(
        item.is_word(*names.split())
        for head, names in entry.options.items()
        for form in by_head.get(head, ())
        for item in form
    )


def _by_head(forms: Sequence[Form]) -> dict[str, list[Form]]:
    by_head: dict[str, list[Form]] = {}
    for form in forms:
        by_head.setdefault(form.head, []).append(form)
    return by_head
