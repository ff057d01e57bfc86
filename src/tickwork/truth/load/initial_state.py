"""A world's names, and its state at tick 0."""

from collections.abc import Sequence

import numpy as np

from tickwork.core import limits
from tickwork.core.forms import blaming
from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.notation.syntax import Form
from tickwork.core.random import purpose
from tickwork.core.substrate import Stage
from tickwork.language.attributes import declare_attribute
from tickwork.truth.load.kinds import Cohort
from tickwork.truth.space.scatter import Movers, scatter
from tickwork.truth.state import UNPLACED, Places, Truth
from tickwork.truth.storage.by_row import private_predicates
from tickwork.truth.storage.population import index_population, most_rows

_AMPLE_BIRTHS = 10**7


def declare_names(stage: Stage) -> None:
    for head, sort in ("things", "thing"), ("symbols", "symbol"):
        for form in stage.each(head):
            for node in form.items[1:]:
                with stage.mistakes.gather():
                    stage.vocabulary.declare(node, sort)
    stage.read_each("emoji", lambda form: _read_emoji(stage.vocabulary, form))
    stage.read_each("predicate", lambda form: declare_predicate(stage.vocabulary, form))
    stage.read_each("attribute", lambda form: declare_attribute(stage.vocabulary, form))
    stage.vocabulary.private = private_predicates(stage)


def check_ids(stage: Stage, cohorts: Sequence[Cohort]) -> None:
    """Refuse more agents than facts can name, and warn if births could soon come to that."""
    vocabulary = stage.vocabulary
    if sum(cohort.count for cohort in cohorts) > (most := most_rows(vocabulary)):
        cause = f"the predicate with the most arguments can name {most:,} agents at once"
        raise cohorts[-1].form.mistake(cause)
    name = vocabulary.births_limited_by
    declared = stage.each("predicate", "attribute", "event")
    forms = [form for form in declared if form.items[1:] and str(form.items[1]) == name]
    if vocabulary.most_agents < _AMPLE_BIRTHS and "spawn" in vocabulary.sorts["symbol"] and forms:
        cause = f"'{name}' is so wide that a run stops after {vocabulary.most_agents:,} births"
        stage.mistakes.warn(forms[0].mistake(f"{cause}; split it, or use it in laws alone"))


def _read_emoji(vocabulary: Vocabulary, form: Form) -> None:
    items = form.items[1:]
    if len(items) % 2:
        raise items[-1].mistake('each name needs a picture after it, as in fish "🐟"')
    for name, picture in zip(items[::2], items[1::2], strict=True):
        vocabulary.emoji[name.name()] = picture.text()


def declare_predicate(vocabulary: Vocabulary, form: Form) -> int:
    form.options()
    name, *types = form.arguments(1, 2)
    sorts = [each.one_of("type", vocabulary.sorts) for listed in types for each in listed.form()]
    if len(sorts) > limits.ARITY:
        raise form.mistake(f"a predicate may have {limits.ARITY} arguments at most")
    if name.is_word("not", "and", "or"):
        raise name.mistake(f"the name '{name}' is reserved")
    with blaming(name):
        return vocabulary.add_predicate(name.name(), sorts)


def mentions_holdings(stage: Stage) -> bool:
    options = (item for form in stage.each("kind", "agent", "agents") for item in form)
    return "holds" in stage.vocabulary.sorts["symbol"] or any(o.is_word(":holds") for o in options)


def check_room(stage: Stage, places: Places, cohorts: Sequence[Cohort]) -> None:
    """Refuse agents that the grid's capacity leaves no room for."""
    cells = places.grid.width * places.grid.height
    crowd, agents = np.zeros(cells, np.int64), 0
    for cohort in cohorts if places.capacity else ():
        with stage.mistakes.gather():
            named = cohort.places[(cohort.places != UNPLACED) & (cohort.places < cells)]
            np.add.at(crowd, named, 1)
            agents += cohort.count
            is_full = cells == places.count and agents > cells * places.capacity
            if is_full or (crowd[named] > places.capacity).any():
                cause = f"there is no room for these agents, at {places.capacity} to a cell"
                raise cohort.form.mistake(cause)


def populate(truth: Truth, cohorts: Sequence[Cohort]) -> None:
    """Give each of the first agents the row of its id, and its place if that is named."""
    population, sizes = truth.population, [cohort.count for cohort in cohorts]
    population.born = population.alive = sum(sizes)
    population.ids = np.arange(sum(sizes), dtype=np.int32)
    population.kinds = np.array([cohort.kind for cohort in cohorts], np.int32).repeat(sizes)
    population.carries = np.array([c.outfit.carries for c in cohorts], np.int32).repeat(sizes)
    population.places = np.concatenate([np.zeros(0, np.int32), *(c.places for c in cohorts)])
    truth.facts.set_rows(sum(sizes))
    truth.values.set_rows(sum(sizes))
    index_population(truth)


def place_by_lot(truth: Truth) -> None:
    """The rest can be placed only once it is known which cells are blocked to them."""
    unplaced = np.flatnonzero(truth.population.places == UNPLACED)
    if len(unplaced):
        scatter(truth, [Movers(unplaced, purpose("first place"))])
