"""Clearing the shared table of the macros that no mind has any longer."""

from tickwork.core.containers.hashmap import HashMap, store
from tickwork.core.containers.ragged import Ragged, cells
from tickwork.core.kernel import kernel
from tickwork.logic.knowledge import Assertion, Note, note_index, notes
from tickwork.minds.acting.reactions import get_wide
from tickwork.minds.state import Minds
from tickwork.minds.thinking.drafts import MACRO
from tickwork.minds.traits import NONE
from tickwork.planning.macros.store import Macros

INTERVAL = 1024
"""In ticks. The table is state, so when it is cleared must not depend on the machine."""


def prune(macros: Macros, minds: Minds) -> None:
    in_use = HashMap()
    find_macros(minds, in_use)
    macros.keep(set(in_use.items()[0].tolist()))


@kernel
def find_macros(minds: Minds, keys: HashMap) -> None:
    for slot in range(len(minds.rows)):
        store(keys, minds.rows[slot].macro, 0)
        _find_noted(minds.beliefs, slot, keys)
        if minds.rows[slot].is_thinking:
            _find_noted(minds.forks, slot, keys)
            for draft in cells(minds.plans, slot):
                if draft.action == NONE:
                    store(keys, get_wide(draft, MACRO), 0)


@kernel
def _find_noted(layers: Ragged[Assertion], slot: int, keys: HashMap) -> None:
    for macro in notes(cells(layers, slot), Note.MACRO):
        store(keys, note_index(macro.literal), 0)
