"""What a proof rests on: its assertions and rules, nearest first and each once."""

from tickwork.core.containers.vector import append, live, push
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import NO_FACT, SELF
from tickwork.logic.facts import packed
from tickwork.logic.indexing import row
from tickwork.logic.knowledge import ONE, Assertion, Note, find, note_key, strength, testimony
from tickwork.logic.rules import NONE
from tickwork.logic.tableau import Prover
from tickwork.logic.unify import term_at
from tickwork.logic.values import ValueRequest, is_evaluated, request


@kernel
def trace(prover: Prover, solution: int) -> None:
    """Fill `prover.support` for a solution of the last search, breadth first."""
    queue = prover.facts
    queue.count = prover.support.count = 0
    _enqueue_premises(prover, solution)
    at, depth, deeper = 0, 0, queue.count
    while at < queue.count:
        if at == deeper:
            depth, deeper = depth + 1, queue.count
        _cite_premise(prover, queue.cells[at], depth)
        at += 1


@kernel
def weakest(prover: Prover) -> int:
    """The strength of the lineage in `prover.support`."""
    least = ONE
    for link in live(prover.support):
        least = min(least, link.strength)
    return least


@kernel(inline=True)
def cite(prover: Prover, assertion: Assertion, literal: int, rule: int, depth: int) -> None:
    link = push(prover.support)
    link.literal, link.rule, link.depth = literal, rule, depth
    link.source, link.tick, link.strength = assertion.source, assertion.tick, strength(assertion)


@kernel(inline=True)
def _enqueue_premises(prover: Prover, last: int) -> None:
    """Queue the attempts that led to this one, in the order of the rule's body."""
    queue, low = prover.facts, prover.facts.count
    while row(prover.attempts, last).previous != NONE:
        append(queue, last)
        last = row(prover.attempts, last).previous
    high = queue.count - 1
    while low < high:
        queue.cells[low], queue.cells[high] = queue.cells[high], queue.cells[low]
        low, high = low + 1, high - 1


@kernel(inline=True)
def _cite_premise(prover: Prover, index: int, depth: int) -> None:
    """Cite whatever took a rule past one goal. A `not` rests on a denial, or else on nothing."""
    attempt = row(prover.attempts, index)
    asked = row(prover.attempts, attempt.previous).table
    if asked == NONE:
        return
    table = row(prover.tables, asked)
    if attempt.answer == NONE:
        term, reason, could_be_fact = table.subgoal, NONE, table.is_ground
        is_cited, table.is_cited = table.is_cited, True
    else:
        answer = row(prover.answers, attempt.answer)
        term, reason, could_be_fact = answer.term, answer.reason, answer.is_flat
        is_cited, answer.is_cited = answer.is_cited, True
    if is_cited:
        return
    fact = NO_FACT
    if could_be_fact:
        fact = packed(prover.knowledge, table.predicate, term_at(prover.terms, term).arguments)
    if reason != NONE:
        _cite_rule(prover, fact, row(prover.attempts, reason).rule, depth)
        _enqueue_premises(prover, reason)
    elif fact != NO_FACT and is_evaluated(prover.knowledge, table.predicate):
        first = prover.support.count
        request(prover.knowledge, ValueRequest.CITE, fact)
        for link in live(prover.support)[first:]:
            link.depth = depth
    elif fact != NO_FACT:
        for said in testimony(prover.knowledge, fact):
            cite(prover, said, said.literal, NONE, depth)


@kernel(inline=True)
def _cite_rule(prover: Prover, conclusion: int, rule: int, depth: int) -> None:
    knowledge = prover.knowledge
    note = find(knowledge.own, note_key(Note.RULE, rule))
    if note >= 0:
        cite(prover, knowledge.own[note], conclusion, rule, depth)
    else:
        link = push(prover.support)
        link.literal, link.rule, link.depth = conclusion, rule, depth
        link.source, link.tick, link.strength = SELF, 0, prover.rules.innate[knowledge.kind, rule]
