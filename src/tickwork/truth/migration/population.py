"""The agents of a saved world under another model. Each keeps its id, whatever the file's order."""

import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.errors import BadInput, Mistake
from tickwork.core.migration.literals import GONE
from tickwork.core.migration.migration import Migration
from tickwork.core.migration.patch import Patch, renamed
from tickwork.core.notation.syntax import Form
from tickwork.core.state import Snapshot, require_within
from tickwork.core.substrate import Roster, Stage
from tickwork.truth.load.columns import draws
from tickwork.truth.load.kinds import Cohort, Kind
from tickwork.truth.state import NOBODY, UNPLACED, Death, Places, Truth
from tickwork.truth.storage.population import make_room, reindex


def roster_for(
    patch: Patch, cohorts: Sequence[Cohort], kinds: Sequence[Kind], founders: int, born: int
) -> Roster:
    """Match the new model's `agent` and `agents` forms with the old one's.

    A crowd is matched with one of its kind: one that is written alike, or else the next in order.
    Only a new name brings new agents, so a further crowd of an old kind is empty.
    """

    def names(name: str) -> set[str]:
        return set() if name in patch.drop else {name, patch.renames.get(name, name)}

    forms = [form for form in patch.new_forms if form.head in ("agent", "agents")]
    old_kinds = set().union(*(names(kind.name) for kind in kinds))
    waiting: dict[tuple[str, str], list[Cohort]] = {}
    present = set(map(_identity, forms))
    for cohort in cohorts:
        head, name = _identity(cohort.form)
        now = patch.renames.get(name, name)
        if name not in patch.drop:
            waiting.setdefault((head, now if (head, now) in present else name), []).append(cohort)
    matched: dict[int, Cohort] = {}
    for must_be_alike in True, False:
        for at, form in enumerate(forms):
            own = waiting.get(_identity(form), []) if at not in matched else []
            for position, cohort in enumerate(own):
                if not must_be_alike or renamed(str(cohort.form), patch.renames) == str(form):
                    matched[at] = own.pop(position)
                    break
    spans, first = [], born
    for at, form in enumerate(forms):
        if at in matched:
            spans.append((matched[at].first, matched[at].count))
        else:
            is_more = form.head == "agents" and _identity(form)[1] in old_kinds
            spans.append((first, 0 if is_more else _size(form)))
            first += spans[-1][1]
    return Roster(tuple(spans), founders + first - born)


def _identity(form: Form) -> tuple[str, str]:
    """An agent's name, or a crowd's kind. A mistake in the form is reported when it is built."""
    pairs = zip(form.items, form.items[1:], strict=False)
    key = ":kind" if form.head == "agents" else "agent"
    return form.head, next((str(value) for item, value in pairs if item.is_word(key)), "")


def _size(form: Form) -> int:
    with contextlib.suppress(Mistake):
        return 1 if form.head == "agent" else form.arguments(1, 1)[0].integer(0, limits.POPULATION)
    return 0


def cohorts_of(ids: Any, cohorts: Sequence[Cohort]) -> Any:
    """For each agent, the position of its cohort, or GONE if it is of none."""
    spans = sorted((each.first, each.first + each.count, at) for at, each in enumerate(cohorts))
    firsts, stops, positions = np.array(
        [(NOBODY, NOBODY, GONE), *(s for s in spans if s[0] < s[1])]
    ).T
    latest = np.searchsorted(firsts, ids, "right") - 1
    return np.where(ids < stops[latest], positions[latest], GONE)


class Recasting:
    """Edits the population in a snapshot whose numbers have been translated."""

    def __init__(
        self, stage: Stage, places: Places, cohorts: Sequence[Cohort], kinds: Sequence[Kind]
    ) -> None:
        self._stage, self._places, self._cohorts, self._kinds = stage, places, cohorts, kinds

    def settle(self, snapshot: Snapshot, saved: Snapshot, migration: Migration) -> None:
        """The file has the last word on an agent's kind, and on what it can carry."""
        ids, kinds, places = (snapshot[f"population.{name}"] for name in ("ids", "kinds", "places"))
        require_within(ids, NOBODY, int(snapshot["population.born"]), "agents' ids")
        cohorts = cohorts_of(ids, self._cohorts)
        has_cohort = cohorts != GONE
        kinds[has_cohort] = np.array([c.kind for c in self._cohorts], np.int32)[cohorts[has_cohort]]
        is_named = np.isin(ids, self._lost_names(ids, migration))
        is_leaving = (ids != NOBODY) & ((kinds == GONE) | is_named)
        migration.translate("kind", saved["population.kinds"][is_leaving & ~is_named], "agent")
        is_displaced = (ids != NOBODY) & (places == GONE) & ~is_leaving
        migration.translate("place", saved["population.places"][is_displaced], "agent's place")
        kinds[kinds == GONE] = 0
        self._remove(snapshot, np.flatnonzero(is_leaving))
        places[(ids == NOBODY) & (places == GONE)] = 0
        carries = [each.outfit.carries for each in self._cohorts]
        carries += [each.outfit.carries for each in self._kinds]
        outfits = np.where(has_cohort, cohorts, len(self._cohorts) + kinds)
        snapshot["population.carries"] = np.array([*carries, 0], np.int32)[outfits]
        self._place(ids, places, np.flatnonzero(is_displaced))
        for cohort in self._cohorts:
            if cohort.count != _size(cohort.form):
                migration.pass_over(cohort.form)

    def _lost_names(self, ids: Any, migration: Migration) -> list[int]:
        old, new = migration.old.agents, migration.new.agents
        ids_now = migration.match(old.values(), {name: agent for agent, name in new.items()})
        migration.refuse_merges("agent", list(old.values()), ids_now)
        gone = [agent for agent, now in zip(old, ids_now, strict=True) if now != agent]
        living = np.array(gone, np.int64)[np.isin(gone, ids)].tolist()
        for agent in living:
            migration.lose("agent", old[agent], "agent")
        if fresh := [name for agent, name in new.items() if agent not in old]:
            migration.report.added["agent"] = fresh
        return living

    def _remove(self, snapshot: Snapshot, rows: Any) -> None:
        """As if they had died on this tick, so that those who had them in view see them go."""
        ids, places = snapshot["population.ids"], snapshot["population.places"]
        died = np.zeros(len(rows), Death)
        died["row"], died["id"], died["place"] = rows, ids[rows], np.maximum(places[rows], 0)
        ids[rows] = NOBODY
        snapshot["population.alive"] = np.asarray(snapshot["population.alive"] - len(rows))
        for name, more in {"population.leaving": rows, "journal.pending.died": died}.items():
            cells = snapshot[f"{name}.cells"]
            snapshot[f"{name}.cells"] = np.concatenate([cells, more.astype(cells.dtype)])

    def _place(self, ids: Any, places: Any, rows: Any) -> None:
        """Put the agents in these rows at random places that have room."""
        count, capacity = self._places.count, self._places.capacity
        if not capacity:
            places[rows] = draws(self._stage, "new place", ids[rows]) % max(count, 1)
            return
        cells = self._places.grid.width * self._places.grid.height
        standing = places[(ids != NOBODY) & (places != UNPLACED)]
        room = np.minimum(capacity - np.bincount(standing, minlength=count)[:cells], len(rows))
        if (room < 0).any() or (room.sum() < len(rows) and cells == count):
            raise BadInput(f"there is no room for this world's agents, at {capacity} to a cell")
        if len(rows):
            order = np.argsort(draws(self._stage, "new place", np.arange(cells)))
            order = order[: np.searchsorted(room[order].cumsum(), len(rows)) + 1]
            spots = np.append(order.repeat(room[order]), np.full(len(rows), cells))
            places[rows] = spots[: len(rows)]

    def add_newcomers(self, truth: Truth) -> int:
        """Bear the agents of the cohorts that are new, and return how many there are."""
        population = truth.population
        cohorts = [each for each in self._cohorts if each.first >= population.born]
        sizes = [cohort.count for cohort in cohorts]
        if not (count := sum(sizes)):
            return 0
        make_room(truth, count, self._stage.vocabulary)
        population.free.count -= count
        rows = np.array(population.free.cells[population.free.count :][:count][::-1])
        population.ids[rows] = population.born + np.arange(count)
        population.kinds[rows] = np.repeat([cohort.kind for cohort in cohorts], sizes)
        population.carries[rows] = np.repeat([cohort.outfit.carries for cohort in cohorts], sizes)
        population.places[rows] = np.concatenate([cohort.places for cohort in cohorts])
        population.born, population.alive = population.born + count, population.alive + count
        ids, places = np.asarray(population.ids), np.asarray(population.places)
        self._place(ids, places, rows[places[rows] == UNPLACED])
        if truth.journal.open:
            truth.journal.pending.born.extend(rows)
        reindex(truth)
        return count
