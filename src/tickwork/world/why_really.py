"""Asking why something is really so, and putting a question to a mind or to truth as it needs."""

import contextlib
import functools
from typing import TYPE_CHECKING

from tickwork.core.errors import BadInput, Mistake
from tickwork.core.notation.reader import fold
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import FIRST_AGENT
from tickwork.explain.tree import Reason, ticks
from tickwork.world.agents import NoSuchAgent, Who
from tickwork.world.persistence.history import INTERVAL
from tickwork.world.queries import check_questions, truth_of
from tickwork.world.why import RECENT, Replayable, quick_ticks, read_question, why

if TYPE_CHECKING:
    from tickwork.explain.laws.inquiry import Inquiry


def who_and_what(
    world: Replayable, who: Who | None, term: str | None
) -> tuple[int | None, str | None]:
    """A fact, or the name of a law, may stand in the place of the agent."""
    if isinstance(who, str) and term is None:
        truth, name = world.simulation.truth, fold(who.strip())
        is_a_law = truth and name in truth.laws and not truth.stage.vocabulary.find(name, "agent")
        if is_a_law or name.startswith("("):
            return None, who
    if who is None and term is None:
        raise BadInput("ask why about an agent, a fact, a value or a law")
    return None if who is None else world.agents.id_of(who), term


def answer(
    world: Replayable, who: Who | None, term: str | None, tick: int | None, past: bool | None
) -> Reason:
    agent, term = who_and_what(world, who, term)
    question, tick = read_question(term), world.tick if tick is None else world.check_is_past(tick)
    if not isinstance(past, bool | None):
        raise BadInput(f"'past' is True, False or None, not {past!r:.80}")
    if question is not None:
        check_questions(world.stage, question)
    if agent is None or not _has_mind(world, agent, tick):
        is_beside_the_point = agent is not None and _is_a_step(world, question)
        return _of_truth(world, agent, None if is_beside_the_point else question, tick, past)
    try:
        reason = why(world, agent, term, tick, past)
    except Mistake:
        if question is None or not _is_for_truth(world, question):
            raise
        return _of_truth(world, agent, question, tick, past)
    if isinstance(question, Form) and past is not False:
        with contextlib.suppress(Mistake):  # It asks about a step.
            then = _at(world, tick)
            most = tick if past else min(2 * RECENT, quick_ticks(then))
            really = _investigate(then, agent, question, most).answer()
            really.text = f"really, {really.text}"
            reason.children += [really] * bool(really.find("change") or really.find("unfired"))
    return reason


def _has_mind(world: Replayable, agent: int, tick: int) -> bool:
    if not world.simulation.minds:
        return False
    agents = world.agents if agent in world.agents else _at(world, tick).agents
    return agent in agents and agents[agent].inspection() is not None


def _is_a_step(world: Replayable, question: Node | None) -> bool:
    if not (question and (minds := world.simulation.minds)):
        return False
    is_a_fact = question.is_form(*world.stage.vocabulary.predicate_ids)
    return question.is_form(*minds.repertoire.actions) and not is_a_fact


def _is_for_truth(world: Replayable, question: Node) -> bool:
    truth = truth_of(world.stage)
    is_a_number = question.is_form("amount", *truth.stage.vocabulary.attributes)
    return is_a_number or question.is_word(*truth.laws)


def _at(world: Replayable, tick: int) -> Replayable:
    return world if tick == world.tick else world.fork(tick)


def _of_truth(
    world: Replayable, agent: int | None, question: Node | None, tick: int, past: bool | None
) -> Reason:
    then = _at(world, tick)
    name = None if agent is None else then.agents.name_of(agent)
    if agent is not None and agent >= truth_of(then.stage).births():
        raise NoSuchAgent(f"there is no agent {name} at tick {tick}")
    most = quick_ticks(then) if past is None and then is world else tick * (past is not False)
    inquiry = _investigate(then, agent, question, most)
    reason = inquiry.answer()
    if not inquiry.is_settled and (left := inquiry.since - _earliest(then)) > 0:
        text = f"what came before is left out, since it takes a replay of up to {ticks(left)}"
        reason.children.append(Reason("unreplayed", text))
    reason.text = f"At tick {tick}, {reason.text}"
    reason.fields |= {"agent": name, "tick": tick}
    return reason


def _earliest(world: Replayable) -> int:
    return world.earliest_tick if world.history.origin else 0


def _investigate(
    world: Replayable, agent: int | None, question: Node | None, most: int
) -> "Inquiry":
    """Replay ever earlier stretches of the past, `most` ticks in all, until the answer is in.

    Each starts from a checkpoint if there is one, and none has a reload inside it.
    """
    from tickwork.explain.laws.inquiry import Inquiry

    history, atom = world.history, None if agent is None else FIRST_AGENT + agent
    breaks = [_earliest(world) if most else 0, *(each.tick for each in history.reloads)]
    inquiry = Inquiry(truth_of(world.stage), atom, question, max(breaks))
    while not inquiry.is_settled and (end := inquiry.since) > breaks[0]:
        goal = end - max(world.tick - end, INTERVAL // 2)
        start = max(
            [each for each in breaks if each < end]
            + [each for each in history.checkpoints if each <= goal]
        )
        if world.tick - start > most:
            break
        twin = world.fork(start)
        twin.history = history.entries(end)
        # Watching nobody's events still has other substrates give their reasons for refusing.
        inquiry.watch(truth_of(twin.stage), functools.partial(twin.step, 1, ()))
    return inquiry
