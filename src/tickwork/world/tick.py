"""One pass of the clock. The order is the schedule.

Minds meet the world through two queues that are drained at fixed points: intents at step 1, and
percepts at step 5. That is what makes a run deterministic.
"""

from collections.abc import Iterable

from tickwork.core.notation.syntax import Node
from tickwork.core.substrate import Effect
from tickwork.world.script import perform
from tickwork.world.simulation import Simulation


def world_tick(world: Simulation, commands: Iterable[tuple[Node, Effect]]) -> None:
    stage, truth, minds = world.stage, world.truth, world.minds
    stage.tick += 1
    if minds:
        minds.open_tick()
    for system in world.systems:
        system.begin_tick()

    # 1. Apply what was decided: outside, by the model, and by minds. Then the world acts by itself.
    for command, effect in commands:
        perform(stage, command, effect)
    world.script.apply_due_events()
    if minds:
        minds.finish_intents()
    for system in world.systems:
        system.step()

    # 2. What changed is what can be perceived.
    changes = truth.collect_changes() if truth else None

    if minds and changes:
        # 3. Daemons turn changes into percepts. If no step 4 follows, they run just before step 5.
        minds.sense(changes)

        # 4. Filters transform the queue: fear, illusion.
        minds.filter_percepts()

        # 5 and 6. Deliver into minds, and run the reflex arbiter, which never plans.
        minds.deliver_and_arbitrate()

        # 7. The only expensive thing, and it is rationed.
        minds.deliberate()

    world.drop_unread()
