"""A saved truth as a snapshot in today's layout and the new names. It has yet to be checked."""

import numpy as np

from tickwork.core.migration.carry import Remapper
from tickwork.core.migration.literals import GONE
from tickwork.core.migration.migration import Migration
from tickwork.core.state import Snapshot, nest, part, stored
from tickwork.core.substrate import Stage
from tickwork.truth.migration.facts import ledger_of
from tickwork.truth.migration.population import Recasting
from tickwork.truth.migration.values import carried_changes, carried_columns
from tickwork.truth.state import Truth


def carried_without_facts(
    stage: Stage, truth: Truth, recasting: Recasting, saved: Snapshot, migration: Migration
) -> Snapshot:
    """`truth` is as it was built. Sparse values are left out too."""
    rows = len(stored(saved, "population.ids", np.int32, 1))
    truth.facts.set_rows(rows)
    truth.values.set_rows(rows)
    rest = {name: v for name, v in saved.items() if not name.startswith(("facts.", "values."))}
    carrier = Remapper(migration, {"row": rows})
    snapshot = carrier.carry(truth, rest)
    for column in "population.kinds", "population.places":
        snapshot[column][carrier.harmed.get(column, [])] = GONE
    snapshot |= nest("facts", truth.facts.snapshot())
    recasting.settle(snapshot, saved, migration)
    changes = snapshot["journal.pending.facts.cells"]
    snapshot |= nest("journal.ledger", ledger_of(changes, truth.facts, stage.legend))
    values = carried_columns(
        truth.values, part("values", saved), migration, snapshot["population.ids"]
    )
    changes = values["pending.cells"] = carried_changes(saved, stage.vocabulary, migration)
    return snapshot | nest(
        "values", values | nest("ledger", ledger_of(changes, truth.facts, stage.legend))
    )
