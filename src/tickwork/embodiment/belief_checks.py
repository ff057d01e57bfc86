"""The checks of a save that must look at every belief and goal, and so are kernels."""

import numpy as np

from tickwork.core.containers.vector import Vector, append
from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import kernel
from tickwork.core.notation.soundness import Language, is_sound
from tickwork.core.notation.terms import AGENT, INDEX, INDEX_BITS, PLACE, WORD, ground
from tickwork.core.rows import Array, Cube, Matrix
from tickwork.logic.aspects import Aspects, PlaceRecord, record_key, record_with
from tickwork.logic.knowledge import FRESH, OUT_OF_VIEW, Assertion
from tickwork.minds.state import Mind, NeedState
from tickwork.minds.traits import NONE, Traits, goal_patterns


@kernel
def sift_beliefs(
    language: Language,
    lengths: Array[np.int32],
    beliefs: Array[Assertion],
    notes: Vector[np.int64],
    counts: Array[np.int32],
) -> bool:
    """Whether each mind's assertions are in order and sound. Lists and counts its notes."""
    start = 0
    for slot in range(len(lengths)):
        for at in range(start, start + lengths[slot]):
            if at > start and beliefs[at].literal <= beliefs[at - 1].literal:
                return False
            if beliefs[at].literal < 0:
                append(notes, at)
                counts[slot] += 1
                if beliefs[at].place != OUT_OF_VIEW:
                    return False
            elif not _is_sound_belief(language, beliefs[at]):
                return False
        start += lengths[slot]
    return True


@kernel(inline=True)
def _is_sound_belief(language: Language, belief: Assertion) -> bool:
    words, places = language.sizes[WORD >> INDEX_BITS], language.sizes[PLACE >> INDEX_BITS]
    has_source = 0 <= belief.source < words or AGENT <= belief.source <= AGENT + INDEX
    is_placed = belief.place == OUT_OF_VIEW or (
        belief.tick == FRESH and 0 <= belief.place <= places
    )
    return has_source and belief.tick <= FRESH and is_placed and is_sound(language, belief.literal)


@kernel
def records_are_sound(
    aspects: Aspects,
    belief_counts: Array[np.int32],
    beliefs: Array[Assertion],
    record_counts: Array[np.int32],
    records: Array[PlaceRecord],
) -> bool:
    """Whether each mind's are in order, fit their senses and share no subject with an assertion."""
    first_belief = first_record = 0
    for slot in range(len(belief_counts)):
        own = window(records, first_record, record_counts[slot])
        last_key, is_faulty = -1, False
        for record in own:
            key = record_key(record.place, record.sense)
            is_faulty |= (key <= last_key) | (record.tick > FRESH) | (record.aspects == 0)
            is_faulty |= record.aspects & ~aspects.shown[record.sense] != 0
            last_key = key
        if is_faulty:
            return False
        for belief in window(beliefs, first_belief, belief_counts[slot]):
            if record_with(aspects, own, belief.literal) >= 0:
                return False
        first_belief += belief_counts[slot]
        first_record += record_counts[slot]
    return True


@kernel
def goals_are_sound(
    language: Language,
    traits: Traits,
    minds: Array[Mind],
    need_states: Matrix[NeedState],
    subjects: Cube[np.int32],
) -> bool:
    """Whether each goal that has been taken up has a subject that fits it."""
    for slot in range(len(minds)):
        mind = minds[slot]
        for goal in range(traits.temperaments[mind.temperament].needs if mind.id != NONE else 0):
            need_state = need_states[slot, goal]
            if need_state.woke or need_state.shelved or mind.goal == goal:
                for pattern in goal_patterns(traits, traits.needs[mind.temperament, goal]):
                    literal = ground(language.layouts, pattern, subjects[slot, goal])
                    if not is_sound(language, literal):
                        return False
    return True
