"""Reactions: which percepts trigger one, and the queue in which triggers wait their turn.

The queue begins with the trigger of the running reaction, if there is one. The rest are in order of
priority, and then of arrival.
"""

from tickwork.core.containers.ragged import cells, delete, insert, resize
from tickwork.core.containers.vector import live
from tickwork.core.kernel import kernel
from tickwork.core.limits import TRIGGERS
from tickwork.core.notation.terms import BuiltIn, predicate_of, subject_of
from tickwork.minds.acting.plans import cut_short, drop_plan, is_busy
from tickwork.minds.acting.reactions import fill_in
from tickwork.minds.beliefs.conditions import answer, satisfy, shows, unbound
from tickwork.minds.beliefs.store import whose
from tickwork.minds.context import EventKind, Interruption, MindContext, log
from tickwork.minds.goals.insistence import top_goal
from tickwork.minds.state import IDLING, ORDERS, PURSUIT, Mind, Trigger
from tickwork.minds.traits import NEVER, NONE, Reaction


@kernel(inline=True)
def priority_of(context: MindContext, activity: int) -> int:
    if activity < 0:
        return NEVER if activity == ORDERS else 0
    return context.traits.reactions[activity].priority


@kernel(inline=True)
def note_triggers(context: MindContext, mind: Mind) -> None:
    """Queue each fresh percept that fires a reaction which the mind is free to heed."""
    traits = context.traits
    for index in cells(traits.installed, mind.temperament):
        reaction = traits.reactions[index]
        for literal in live(context.news):
            is_alike = literal & reaction.mask == reaction.value
            if is_alike and _heeds(context, mind, index) and _fires(context, reaction, literal):
                _enqueue(context, mind, index, literal)


@kernel
def _heeds(context: MindContext, mind: Mind, reaction: int) -> bool:
    """Anything outranks idling, and a running reaction lets those of its own priority wait."""
    if mind.activity == IDLING or (mind.activity == PURSUIT and mind.goal == NONE):
        return True
    margin = priority_of(context, reaction) - priority_of(context, mind.activity)
    return margin > 0 or (margin == 0 and mind.activity >= 0)


@kernel
def _fires(context: MindContext, reaction: Reaction, literal: int) -> bool:
    """If it does, its bindings are answer 0."""
    condition = context.traits.conditions[reaction.condition]
    bindings = unbound(context.bindings, condition.variables)
    is_shown = shows(
        context.knowledge.layouts, context.traits.patterns[reaction.trigger], literal, bindings
    )
    return is_shown and satisfy(context, condition, bindings) > 0


@kernel
def _enqueue(context: MindContext, mind: Mind, reaction: int, literal: int) -> None:
    """News on the same matter replaces a trigger, and restarts the reaction if it is running."""
    _retire(context, mind)
    queue, at = cells(context.minds.triggers, context.slot), 0
    for index in range(len(queue)):
        trigger = queue[index]
        if trigger.reaction == reaction and _is_same_matter(context, trigger.literal, literal):
            trigger.literal, trigger.tick = literal, context.minds.tick
            if trigger.is_running:
                _begin(context, mind, trigger)
            return
        is_ahead = priority_of(context, trigger.reaction) >= priority_of(context, reaction)
        at += trigger.is_running or is_ahead
    queue = insert(context.minds.triggers, context.slot, at)
    trigger = queue[at]
    trigger.literal, trigger.tick, trigger.reaction = literal, context.minds.tick, reaction
    trigger.is_running, mind.has_triggers = False, True
    if len(queue) > TRIGGERS:
        last = queue[TRIGGERS]
        name = context.traits.reactions[last.reaction].name
        log(context, mind.id, EventKind.OVERLOOK, name, last.literal, 0)
        resize(context.minds.triggers, context.slot, TRIGGERS)


@kernel(inline=True)
def _is_same_matter(context: MindContext, one: int, other: int) -> bool:
    """An agent is in one place at a time, so where it is now supersedes where it was."""
    if predicate_of(one) == BuiltIn.AT_AGENT:
        return whose(context, one) == whose(context, other)
    return subject_of(one) == subject_of(other)


@kernel
def _retire(context: MindContext, mind: Mind) -> None:
    """Forget the trigger of a reaction that has ended, however it ended."""
    queue = cells(context.minds.triggers, context.slot)
    if len(queue) and queue[0].is_running and queue[0].reaction != mind.activity:
        delete(context.minds.triggers, context.slot, 0)


@kernel
def react(context: MindContext, mind: Mind) -> None:
    """Start on the first trigger whose turn has come, passing over any that no longer fire."""
    triggers, slot = context.minds.triggers, context.slot
    _retire(context, mind)
    while True:
        queue = cells(triggers, slot)
        at = 1 if len(queue) and queue[0].is_running else 0
        if at == len(queue) or not _is_due(context, mind, queue[at]):
            break
        if not _still_fires(context, mind, queue[at]):
            delete(triggers, slot, at)
            continue
        if at:
            delete(triggers, slot, 0)
        cut_short(context, mind, Interruption.REACTION)
        _begin(context, mind, cells(triggers, slot)[0])
    mind.has_triggers = len(cells(triggers, slot)) > 0


@kernel(inline=True)
def _is_due(context: MindContext, mind: Mind, trigger: Trigger) -> bool:
    """Only a fresh trigger cuts a step short."""
    if mind.activity >= 0 or mind.activity == ORDERS:
        return priority_of(context, trigger.reaction) > priority_of(context, mind.activity)
    return trigger.tick == context.minds.tick or not is_busy(context)


@kernel(inline=True)
def _still_fires(context: MindContext, mind: Mind, trigger: Trigger) -> bool:
    """One that was heeded only for want of a goal gives way to any that has opened since."""
    reaction, tick = context.traits.reactions[trigger.reaction], context.minds.tick
    is_pastime = reaction.priority <= 0 and trigger.tick < tick
    if is_pastime and top_goal(context, mind, False, tick) != NONE:
        return False
    return _fires(context, reaction, trigger.literal)


@kernel
def _begin(context: MindContext, mind: Mind, trigger: Trigger) -> None:
    reaction = context.traits.reactions[trigger.reaction]
    log(context, mind.id, EventKind.REACT, reaction.name, trigger.literal, trigger.tick)
    drop_plan(context, mind)
    trigger.is_running, mind.activity, mind.waiting = True, trigger.reaction, 0
    mind.steps = reaction.script_stop - reaction.script
    steps = resize(context.minds.plans, context.slot, mind.steps)
    bindings = answer(context, 0, max(context.traits.conditions[reaction.condition].variables, 1))
    for at in range(mind.steps):
        fill_in(context, steps[at], context.traits.scripts[reaction.script + at], bindings)


@kernel
def forget_triggers(context: MindContext, mind: Mind) -> None:
    resize(context.minds.triggers, context.slot, 0)
    mind.has_triggers = False
