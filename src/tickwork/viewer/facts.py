"""The facts that are drawn on the map: those about places, or about the world at large."""

from typing import Any

from tickwork.core.notation.reader import read_one
from tickwork.core.notation.symbols import Term, Vocabulary
from tickwork.core.notation.terms import NUMBER, PLACE, BuiltIn
from tickwork.world.queries import truth_of
from tickwork.world.world import World

MOST_FACTS = 1500
MOST_PREDICATES = 32


def patterns(vocabulary: Vocabulary) -> list[Term]:
    """Of the world's own predicates that are about places or the world at large."""
    own = list(enumerate(vocabulary.predicates))[len(BuiltIn) :]
    facts = [(index, sorts) for index, (name, sorts) in own if name in vocabulary.predicate_ids]
    drawn = [(index, sorts) for index, sorts in facts if "agent" not in sorts]
    return [open_term(index, len(sorts)) for index, sorts in drawn[:MOST_PREDICATES]]


def open_term(predicate: int, arity: int) -> Term:
    return Term(int(predicate), tuple(f"?v{position}" for position in range(arity)))


def facts_in_view(world: World, visible: Any, tiled: list[str]) -> list[Term]:
    """A predicate with too many facts in view is left out whole, since a part would mislead."""
    vocabulary, facts = world.stage.vocabulary, list[Term]()
    cells = vocabulary.grid[0] * vocabulary.grid[1]
    for pattern in patterns(vocabulary):
        found, _ = truth_of(world.stage).ask([read_one(vocabulary.show(pattern))]).batch()
        if (place := place_in(vocabulary, pattern)) is not None:
            places = found.column(place) - PLACE
            is_tile = (places < cells) & (vocabulary.predicates[pattern.predicate].name in tiled)
            found = found.select(visible[places] & ~is_tile)
        if len(facts) + found.rows <= MOST_FACTS:
            columns = [found.column(variable).tolist() for variable in pattern.variables]
            rows = zip(*columns, strict=True) if columns else [()] * found.rows
            facts += [Term(pattern.predicate, row) for row in rows]
    return facts


def place_in(vocabulary: Vocabulary, term: Term) -> Any:
    sorts = vocabulary.predicates[term.predicate].sorts
    return term.arguments[sorts.index("place")] if "place" in sorts else None


def mark_of(vocabulary: Vocabulary, term: Term) -> dict[str, Any]:
    """Its `words` leave out the place at which it is drawn, and any count."""
    place = place_in(vocabulary, term)
    words = [vocabulary.name(a) for a in term.arguments if a != place and int(a) < NUMBER]
    head = [vocabulary.predicates[term.predicate].name] * (term.predicate >= len(BuiltIn))
    at = None if place is None else place - PLACE
    return {"term": vocabulary.show(term), "place": at, "words": [*head, *words]}
