"""Which temperaments can take the short cut of `sensing/quiet_hops.py`."""

import numpy as np

from tickwork.core.notation.terms import PREDICATE_SHIFT, BuiltIn
from tickwork.core.rows import Array
from tickwork.embodiment.state import Bodies, QuietHop
from tickwork.minds.traits import NONE, READS_BITS, WANDER

_THOUGHTFUL = "is_watchful", "keeps", "interrupts", "explores", "learns"
"""The flags of a temperament for which any visit may have work to do."""


def quiet_hops_of(bodies: Bodies) -> Array[QuietHop]:
    """By temperament, or empty if none can."""
    minds = bodies.minds
    has_more_to_see = minds.values.is_used or minds.traits.senses_show_derived
    if has_more_to_see or minds.aspects.scenery:
        return np.zeros(0, QuietHop)
    kinds = range(len(minds.traits.temperaments))
    rows = [(_sole_sense(bodies, kind), _only_wanders(bodies, kind)) for kind in kinds]
    return np.array(rows if any(sense != NONE for sense, _ in rows) else [], QuietHop)


def _sole_sense(bodies: Bodies, kind: int) -> int:
    """Its one sense, if that shows just the aspects of its own place, and no goal reads those."""
    senses, traits = bodies.senses, bodies.minds.traits
    if len(senses.installed[kind]) != 1:
        return NONE
    index = int(senses.installed[kind][0])
    sense, temperament = np.asarray(senses.rows)[index], np.asarray(traits.temperaments)[kind]
    sees_further = any(sense[name] for name in ("range", "sight", "sees_agents", "sees_nowhere"))
    predicates = np.asarray(bodies.minds.aspects.rows)["fact"] >> PREDICATE_SHIFT
    is_read = (temperament["reads"] >> predicates % READS_BITS & 1).any()
    is_simple = not (sees_further or senses.shows_more[index] or sense["condition"] != NONE)
    return index if is_simple and not is_read and not temperament["explores"] else NONE


def _only_wanders(bodies: Bodies, kind: int) -> bool:
    """Whether it idles by wandering, and no need or reaction cares where it is."""
    traits = bodies.minds.traits
    temperament = np.asarray(traits.temperaments)[kind]
    script = np.asarray(traits.scripts)[temperament["idle"] :][: temperament["idle_steps"]]
    triggers = np.asarray(traits.reactions)["trigger"][traits.installed[kind]]
    heeds_position = temperament["reads"] >> BuiltIn.AT_AGENT & 1 or (
        BuiltIn.AT_AGENT in np.asarray(traits.patterns)["predicate"][triggers]
    )
    is_thoughtful = any(temperament[flag] for flag in _THOUGHTFUL)
    return script["action"].tolist() == [WANDER] and not (heeds_position or is_thoughtful)
