"""The events that a mind remembers, and the way by which word of one reached it."""

import itertools

from tickwork.core.notation.symbols import Term
from tickwork.core.notation.terms import FIRST_AGENT
from tickwork.explain.believed import Believed
from tickwork.explain.mind_view import MindView, Record, records, view_of
from tickwork.explain.tree import Reason
from tickwork.logic.matching import unify

LONGEST_CHAIN = 50


def memories(mind: MindView, pattern: Term | None = None) -> list[Record]:
    """The occurrences that it believes in, earliest first."""
    believed, vocabulary, found = Believed(mind), mind.vocabulary, []
    for row in records(mind.minds.memories[mind.slot]):
        term = vocabulary.unpack(row["literal"])
        is_wanted = pattern is None or unify(mind.inward(pattern), term, {}) is not None
        is_remembered = not row["is_lie"] and not believed.is_too_old(row)
        if is_wanted and is_remembered and believed.believes(term):
            found.append(
                {
                    "term": vocabulary.show(term),
                    "tick": row["tick"],
                    "source": vocabulary.name(row["source"]),
                    "witnessed": row["source"] < FIRST_AGENT,
                }
            )
    return sorted(found, key=lambda each: each["tick"])


def hearsay(mind: MindView, term: Term, teller: int, tick: int) -> Reason | None:
    """Follow a report back through what each teller remembers, to a witness or a liar."""
    vocabulary, public, links = mind.vocabulary, mind.outward(term), list[Reason]()
    while teller >= FIRST_AGENT and len(links) < LONGEST_CHAIN:
        if (source := view_of(mind.substrate, teller - FIRST_AGENT)) is None:
            break
        literal, name = vocabulary.pack(source.inward(public)), source.name
        rows = records(source.minds.memories[source.slot])
        rows = [row for row in rows if row["literal"] == literal and row["tick"] == tick]
        if not rows:
            break
        teller = rows[0]["source"]
        if rows[0]["is_lie"]:
            links.append(Reason("lie", f"{name} made it up, at tick {tick}", agent=name))
        elif teller >= FIRST_AGENT:
            text = f"{name} had it from {vocabulary.name(teller)}"
            links.append(Reason("retelling", text, agent=name, source=vocabulary.name(teller)))
        else:
            text = f"{name} witnessed it, by {vocabulary.name(teller)}, at tick {tick}"
            links.append(Reason("witness", text, agent=name))
    for link, earlier in itertools.pairwise(links):
        link.children.append(earlier)
    return links[0] if links else None
