"""Finding a state from which to replay, and refusing a past that cannot be replayed truly."""

from collections.abc import Sequence

from tickwork.core.errors import BadInput, refusing_damage
from tickwork.core.threads import Threads
from tickwork.world.model.model import Model
from tickwork.world.persistence.history import INTERVAL, History, Origin, Reload
from tickwork.world.persistence.reloading import reloaded
from tickwork.world.simulation import Simulation
from tickwork.world.tick import world_tick


class NoPast(BadInput):
    """The ticks before a save of an earlier release, which today's rules do not reproduce."""


def run_tick(simulation: Simulation, history: History, last: int = 0) -> Simulation:
    """One tick with its commands, and then any reloads that followed it.

    A world that has nothing but Python classes may run on towards the tick `last`, in one call.
    """
    tick, classes = simulation.stage.tick, simulation.classes
    logged = history.log.get(tick + 1)
    if classes and classes.is_alone and not logged and not classes.is_watched:
        ends = [last, tick - tick % INTERVAL + INTERVAL]
        ends += [each.tick for each in history.reloads if each.tick > tick]
        ends += [t - 1 for t in history.log.keys() & range(tick + 2, min(ends) + 1)]
        classes.run_alone(max(min(ends) - tick, 1))
    else:
        world_tick(simulation, list(map(simulation.read_command, logged)) if logged else ())
    return _reloaded(simulation, history.reloads) if history.reloads else simulation


def _reloaded(simulation: Simulation, reloads: Sequence[Reload]) -> Simulation:
    for reload in reloads:
        if reload.tick == simulation.stage.tick:
            stage = simulation.stage
            earlier = Simulation(reload.before, stage.threads)
            simulation, _ = reloaded(earlier, simulation.snapshot(), reload)
            simulation.stage.events, simulation.stage.watched = stage.events, stage.watched
    return simulation


def start_for(
    tick: int, history: History, model: Model, threads: Threads, spare: Simulation | None = None
) -> Simulation:
    """The latest state that is known at or before a tick.

    `model` is the one after all the reloads. A `spare` is overwritten, if it has the right one.
    """
    require_past(tick, history, model, threads)
    reloads, origin = history.reloads, history.origin
    models = [*(each.before for each in reloads), model]
    if checkpoint := history.latest(tick):
        own = history.model_at(int(checkpoint["tick"]), model)
        blank = spare if spare and spare.model is own else Simulation(own, threads).prepare()
        return blank.restore(checkpoint)
    if origin and origin.tick <= tick:
        return _reloaded(
            _at_origin(origin, models[origin.reloads], threads), reloads[origin.reloads :]
        )
    return _reloaded(Simulation(models[0], threads).begin(), reloads)


def _at_origin(origin: Origin, model: Model, threads: Threads) -> Simulation:
    """Its state may have come from a file."""
    with refusing_damage(f"the state saved for tick {origin.tick}"):
        return Simulation(model, threads).prepare().restore(origin.state, trusted=False)


def earliest(history: History, model: Model, threads: Threads) -> int:
    """The first tick that can be gone back to. To find out may take a replay, once."""
    if (origin := history.origin) is None:
        return 0
    if origin.is_reachable is None:
        origin.is_reachable = _arrives(origin, history, model, threads)
    return 0 if origin.is_reachable else origin.tick


def require_past(tick: int, history: History, model: Model, threads: Threads) -> None:
    if (origin := history.origin) and tick < origin.tick and earliest(history, model, threads):
        raise NoPast(
            f"cannot go back to tick {tick}: this world was saved at tick {origin.tick} by release "
            f"{origin.release}, and replaying it under today's rules does not arrive at the saved "
            f"state, so its past would not be the one that happened"
        )


def _arrives(origin: Origin, history: History, model: Model, threads: Threads) -> bool:
    models = [*(each.before for each in history.reloads), model]
    wanted = _at_origin(origin, models[origin.reloads], threads).digest()
    before = History(history.log, reloads=history.reloads[: origin.reloads])
    try:
        simulation = start_for(0, before, models[origin.reloads], threads)
        while simulation.stage.tick < origin.tick:
            simulation = run_tick(simulation, before)
    except BadInput:
        return False
    return simulation.digest() == wanted
