"""A planner's working memory. None of it is state, and no result depends on what it held before."""

from typing import Annotated

import numpy as np

from tickwork.core.containers.hashmap import HashMap
from tickwork.core.containers.heap import Ranked
from tickwork.core.containers.vector import Vector
from tickwork.core.limits import ARITY
from tickwork.core.rows import I1, I4, I8, Array, Flag, Row
from tickwork.core.state import Moving, Tables
from tickwork.logic.aspects import PlaceRecord
from tickwork.logic.knowledge import Assertion
from tickwork.planning.count_effects import CountEffect
from tickwork.planning.outlines import Outline
from tickwork.planning.schemas import Step
from tickwork.planning.search.solve import Search
from tickwork.planning.search.task import Task, TaskDraft


class Reliance(Row):
    literal: I8
    step: I4
    """The index of the step that needs it. One past the last stands for the goal."""


class Supposition(Row):
    literal: I8
    was: I4
    """The count that is really believed."""


class Imagination(Tables):
    """A fork of a mind's own beliefs."""

    real: Moving[Array[Assertion]]
    real_records: Moving[Array[PlaceRecord]]
    real_place: int
    layer: Vector[Assertion]
    records: Vector[PlaceRecord]
    """A fact moves from these to the layer when something is first supposed of it."""
    suppositions: Vector[Supposition]
    originals: Vector[Assertion]
    """What each supposition replaced."""
    index: HashMap
    """By subject, its supposition."""


class Recollection(Tables):
    """A macro that is being bound."""

    bound: Array[Step]
    chosen: Array[Step]
    """One row each: the objects of its variables so far, and the best way yet to add to them."""
    turn: int
    """The index of the step in hand."""
    is_priced: int
    """Whether any of its steps has a computed cost."""
    weighs: int
    """Whether, for that or any other reason, a step may cost more with some objects than others."""
    bids: Vector[Ranked]
    refusals: int
    is_hindered: int
    """Whether objects have been refused for want of something that the mind might bring about."""
    least_forgone: int
    """The shortest walk to a site that was refused so, for the step in hand."""
    forgone: int
    """The most that the plan could have saved by all those."""
    cost_of_steps: int
    least_walk: int
    """No choice of sites could do with less walking."""
    has_weighed_a_site: int


class Visit(Row):
    """A slot of the cache that leads from a place and a reach to a neighbourhood."""

    tag: I4
    neighbourhood: I4


class Neighbourhood(Row):
    """Its places are `here` plus each of a run of offsets, so a regular map needs very few."""

    shape: I8
    first: I4
    count: I4
    centre: I4


class Neighbourhoods(Tables):
    visits: Array[Visit]
    rows: Vector[Neighbourhood]
    offsets: Vector[np.int32]
    index: HashMap
    slots: HashMap
    order: Vector[Ranked]


class Fluent(Row):
    """A subject of the frame that is being compiled."""

    subject: I8
    top: I4
    """Counts above this are all alike."""
    is_wanted: Annotated[Array[np.int8], 2]
    """Raised, and lowered."""
    changes: Flag


class FrameSubject(Row):
    """A subject of a frame, with holes that the objects of each situation fill."""

    base: I8
    top: I4
    slots: Annotated[Array[np.int32], ARITY]
    shifts: Annotated[Array[np.int8], ARITY]
    holes: I1
    changes: Flag
    is_borne: Flag
    """Whether it is something that the mind holds."""


class FrameOperator(Row):
    """An operator of a frame. The subjects of its effects are cells."""

    cost: I8
    first_effect: I4
    last_effect: I4


class Frame(Row):
    """Its first cells are the mind's possible positions, and its first move is the goal."""

    task: I8
    first_cell: I4
    last_cell: I4
    first_move: I4
    last_move: I4
    places: I4
    carries: I4
    fuel: I4
    form: I4


class FrameResult(Row):
    """What a search of a frame came to."""

    cost: I8
    fuel: I4
    result: I4
    first: I4
    count: I4


class CountBounds(Row):
    least: I4
    most: I4


class Subgoal(Row):
    cost: I8
    parent: I4
    move: I4
    next_alike: I4


class Counting(Tables):
    """For the search of a frame that has counts. A lane is a cell that some move changes."""

    lanes: Vector[np.int32]
    lane_of: Vector[np.int32]
    most_load: int
    work: int
    moves: Vector[np.int32]
    effects: Vector[CountEffect]
    """By usable move and lane."""
    subgoals: Vector[Subgoal]
    bounds: Vector[CountBounds]
    """By subgoal and lane."""
    alike: HashMap
    frontier: Vector[Ranked]


class Frames(Tables):
    """The cache of compiled frames, and of the answers found in them."""

    room: int
    """The most rows that one of the caches may hold before it is emptied."""
    index: HashMap
    rows: Vector[Frame]
    cells: Vector[FrameSubject]
    moves: Vector[FrameOperator]
    steps: Vector[Step]
    """By move. The argument `~i` stands for object `i`."""
    effects: Vector[CountEffect]
    tasks: Vector[np.int64]
    answer_index: HashMap
    answers: Vector[FrameResult]
    plans: Vector[np.int32]
    compiled: int
    searched: int
    start: Vector[np.int32]
    fluents: Vector[Fluent]
    fluent_index: HashMap
    wanted: Vector[np.int64]
    grounded: Vector[Step]
    grounded_index: HashMap
    draft: TaskDraft
    task: Task
    search: Search
    counting: Counting


class Errand(Row):
    """See `macros/errands.py`. A `first_` field and the count after it are a run in `Errands`."""

    goal: I8
    site: I8
    blank: I8
    """With `site`, the outline of what its place must have. It is 0 if any place will do."""
    takes: I8
    first_need: I4
    needs: I4
    first_step: I4
    steps: I4
    first_reliance: I4
    reliances: I4


class Errands(Tables):
    """The cache of errands, by macro and repertoire."""

    index: HashMap
    rows: Vector[Errand]
    needs: Vector[np.int64]
    steps: Vector[Step]
    reliances: Vector[Reliance]


class Survey(Row):
    """What a goal regresses to, whatever is believed: a run of `Bearings.outlines`."""

    first: I4
    last: I4
    first_riddance: I4
    """Those from here on matter only as ways to carry less."""
    last_step: I4
    """The least that the step which completes the goal could cost."""
    first_rival: I4
    last_rival: I4
    """In `Bearings.rivals`, each schema that serves each of those outlines."""
    has_other_choices: Flag
    """Whether a rule, a number, a gate or a way of travelling offers a choice as well."""
    acts_from_afar: Flag
    """Whether a step could involve a place that the mind has not walked to."""


class Rival(Row):
    """A schema that serves an outline. Those for one outline stand together."""

    action: I4
    outline: I4
    part: I1
    """The outline's `relevance.Part`s."""


class Bearings(Tables):
    """The cache of what goals regress to, whatever is believed."""

    index: HashMap
    surveys: Vector[Survey]
    rivals: Vector[Rival]
    outlines: Vector[Outline]
    seen: HashMap
    """By outline, its `relevance.Part`s."""
