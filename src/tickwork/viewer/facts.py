"""The facts that are drawn on the map: those about places, or about the world at large."""

from typing import Any

from tickwork.core.notation.reader import read_one
from tickwork.core.notation.symbols import Term, Vocabulary
from tickwork.core.notation.terms import NUMBER, PLACE, BuiltIn
from tickwork.core.substrate import Stage
from tickwork.world.queries import truth_of
from tickwork.world.world import World

MOST_FACTS = 1500
MOST_PREDICATES = 32


def scaffolding(stage: Stage) -> set[str]:
    """Predicates that minds reason with, which the world's author never wrote and truth lacks."""
    return set(stage.declared["minds"].predicates if "minds" in stage.declared else ()) - {
        "reserved"
    }


def own_predicates(stage: Stage) -> dict[str, tuple[str, ...]]:
    """The sorts of each predicate that is the world's own, and not built in."""
    vocabulary, hidden = stage.vocabulary, scaffolding(stage)
    own = vocabulary.predicates[len(BuiltIn) :]
    return {n: sorts for n, sorts in own if n in vocabulary.predicate_ids and n not in hidden}


def patterns(stage: Stage) -> list[Term]:
    """Of the world's own predicates that are about places or the world at large."""
    drawn = [(name, sorts) for name, sorts in own_predicates(stage).items() if "agent" not in sorts]
    ids = stage.vocabulary.predicate_ids
    return [open_term(ids[name], len(sorts)) for name, sorts in drawn[:MOST_PREDICATES]]


def open_term(predicate: int, arity: int) -> Term:
    return Term(int(predicate), tuple(f"?v{position}" for position in range(arity)))


def facts_in_view(world: World, visible: Any, tiled: list[str]) -> tuple[list[Term], list[str]]:
    """And the predicates with too many, which are left out whole, since a part would mislead."""
    vocabulary, facts, left_out = world.stage.vocabulary, list[Term](), list[str]()
    cells = vocabulary.grid[0] * vocabulary.grid[1]
    for pattern in patterns(world.stage):
        found, _ = truth_of(world.stage).ask([read_one(vocabulary.show(pattern))]).batch()
        if (place := place_in(vocabulary, pattern)) is not None:
            places = found.column(place) - PLACE
            is_tile = (places < cells) & (vocabulary.predicates[pattern.predicate].name in tiled)
            found = found.select(visible[places] & ~is_tile)
        if len(facts) + found.rows <= MOST_FACTS:
            columns = [found.column(variable).tolist() for variable in pattern.variables]
            rows = zip(*columns, strict=True) if columns else [()] * found.rows
            facts += [Term(pattern.predicate, row) for row in rows]
        else:
            left_out.append(vocabulary.predicates[pattern.predicate].name)
    return facts, left_out


def words_of(term: str) -> list[str]:
    return term.replace("(", " ").replace(")", " ").split()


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
