"""The tables for jobs and events, which follow from the rest of a world's minds."""

from collections.abc import Collection, Sequence

import numpy as np

from tickwork.core.notation.symbols import patterns
from tickwork.minds.load.jobs import by_tag, signs_of_use
from tickwork.minds.load.parse import Repertoire
from tickwork.minds.traits import NONE, Traits
from tickwork.planning.schemas import Schema


def tabulate_jobs(traits: Traits, repertoire: Repertoire, schemas: Sequence[Schema]) -> None:
    """Each version of an action has that action's options. What is learned has none."""
    numbers = {name: at for at, name in enumerate(repertoire.actions)}
    jobs = [repertoire.jobs.get(schema.name) for schema in schemas]
    jobs[traits.written :] = [None] * (len(jobs) - traits.written)
    traits.written_as = np.array([numbers.get(schema.name, NONE) for schema in schemas])
    traits.reserves = np.array([sum(1 << at for at in job.reserves) if job else 0 for job in jobs])
    traits.is_resumable = np.array([bool(job and job.is_resumable) for job in jobs])


def mark_predicates(traits: Traits, repertoire: Repertoire, events: Collection[int]) -> None:
    predicates = np.arange(traits.covers.shape[1])
    traits.is_event = np.isin(predicates, list(events))
    traits.is_beyond_doubt = np.isin(predicates, [*events, *repertoire.board_predicates])
    traits.is_spoken_for = np.isin(predicates, [b.spoken_for for b in repertoire.board.values()])
    traits.spoken_for = np.array([each.spoken_for for each in by_tag(repertoire.board)])
    signs = (
        sign
        for name, job in repertoire.jobs.items()
        for sign in signs_of_use(repertoire.actions[name].schema, job, repertoire.board)
    )
    traits.signs_of_use = patterns(list(dict.fromkeys(signs)), ["?it"])
