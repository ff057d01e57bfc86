"""The prover beside SWI-Prolog, and what the minds pay for a small question or program."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.table import Figure, Options, Row, measure, seconds
from tickwork.core.kernel import kernel
from tickwork.core.limits import PROOF_FUEL
from tickwork.core.notation.reader import read_one
from tickwork.core.rows import Array
from tickwork.logic.lisp import Lisp, Machine, Programs, Status, answer, give, integer, run, start
from tickwork.logic.prover import ALL, Proof, Prover, prove
from tickwork.logic.reasoner import Reasoner, consult

PROLOG = Path(__file__).parent / "peers" / "proofs.pl"

REVERSE = """
(rule none (items ?n nil) :if ((last-item ?n)))
(rule more (items ?n (cons ?n ?t)) :if ((next ?n ?m) (items ?m ?t)))
(rule nrev-0 (nrev nil nil))
(rule nrev-1 (nrev (cons ?h ?t) ?r) :if ((nrev ?t ?rt) (app ?rt (cons ?h nil) ?r)))
(rule app-0 (app nil ?l ?l))
(rule app-1 (app (cons ?h ?t) ?l (cons ?h ?r)) :if ((app ?t ?l ?r)))
"""

REACH = """
(rule hop (path ?x ?y) :if ((edge ?x ?y)))
(rule far (path ?x ?z) :if ((path ?x ?y) (edge ?y ?z)))
"""

FISHY = """
(fact (reeks cave fish) (wet cave) (wet river) (reeks home smoke))
(rule fishy (at fish ?p) :if ((reeks ?p fish) (wet ?p)))
"""

FIBONACCI = "(define (fib n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))"


def rows(options: Options) -> Iterator[Row]:
    work = 20_000 if options.quick else 500_000
    for length in (30, 300):
        yield _reverse(length, work, options)
    for nodes in (1000, 10_000):
        yield _reach(nodes, work // 5, options)
    for title, fact in ("An assertion", "(wet cave)"), ("A rule and two facts", "(at fish cave)"):
        yield Row(f"{title}, with lineage", _small_question(fact, work, options))
    yield Row("Lisp, the default deliberation", _deliberation(work, options), limit=60e-9)
    yield Row("Lisp, Fibonacci", _fibonacci(15 if options.quick else 27, options))


def _reverse(length: int, work: int, options: Options) -> Row:
    inferences = (length + 1) * (length + 2) // 2 + 2 * (length + 1)
    chain = " ".join(f"(next {n} {n + 1})" for n in range(length))
    reasoner = Reasoner(f"(fact {chain} (last-item {length})) {REVERSE}")
    times = work // inferences + 1
    question = "(items 0 ?l) (nrev ?l ?r)"
    reply = reasoner.ask(question, most=1)
    assert reply.answers[0]["?r"].startswith(f"(cons {length - 1} (cons {length - 2} ")
    assert len(reply.support) == inferences
    goal = f"reverse_with_proof({length}, {times})"
    ours, theirs = (
        figure.rate(inferences * times, "inferences")
        for figure in _race(reasoner, question, 1, times, goal, options)
    )
    title = f"Naive reverse of {length}, with lineage"
    return Row(title, ours, "SWI-Prolog, proof trees", theirs, target=4)


def _reach(nodes: int, work: int, options: Options) -> Row:
    edges = " ".join(f"(edge {a} {(a * k + 1) % nodes})" for a in range(nodes) for k in (1, 3, 7))
    reasoner, times = Reasoner(f"(fact {edges}) {REACH}"), work // nodes + 1
    assert len(reasoner.ask("(path 0 ?y)").answers) == nodes
    ours, theirs = _race(reasoner, "(path 0 ?y)", ALL, times, f"reach({nodes}, {times})", options)
    title = f"Left recursion over {nodes:,} nodes"
    return Row(title, ours / times, "SWI-Prolog, tabled", theirs / times, target=2)


def _race(
    reasoner: Reasoner, question: str, most: int, times: int, goal: str, options: Options
) -> tuple[Figure, Figure]:
    """Neither side's time includes its start, or the reading of the program."""
    bindings = reasoner.pose(question).bindings
    _consult_often(reasoner.prover, bindings, most, 1)
    ours, theirs = [], []
    for _ in range(options.repeats):
        ours.append(seconds(lambda: _consult_often(reasoner.prover, bindings, most, times)))
        command = ["swipl", "-O", "-g", goal, "-t", "halt", str(PROLOG)]
        theirs.append(float(subprocess.check_output(command)))
    return Figure(tuple(ours)), Figure(tuple(theirs))


def _small_question(fact: str, times: int, options: Options) -> Figure:
    reasoner = Reasoner(FISHY)
    literal = reasoner.vocabulary.literal(read_one(fact))
    assert _prove_often(reasoner.prover, literal, times) == times
    return measure(lambda: _prove_often(reasoner.prover, literal, times), options.repeats) / times


def _deliberation(times: int, options: Options) -> Figure:
    programs = Programs({"goap-plan": 1, "fol-plan": 1})
    entry = programs.add(["goal"], read_one("(or (goap-plan goal) (fol-plan goal))"))
    machine = Machine(programs=programs)
    assert _deliberate_often(machine, entry, times) == times
    return measure(lambda: _deliberate_often(machine, entry, times), options.repeats) / times


def _fibonacci(n: int, options: Options) -> Figure:
    lisp = Lisp(FIBONACCI)
    counted = lisp.start("(fib n)", n=n)
    assert counted.resume(10**9) == Status.DONE
    figure = measure(lambda: lisp.evaluate("(fib n)", n=n), options.repeats)
    return figure.rate(counted.fuel_used, "steps")


@kernel
def _consult_often(prover: Prover, bindings: Array[np.int32], most: int, times: int) -> None:
    for _ in range(times):
        prover.fuel = PROOF_FUEL
        consult(prover, bindings, most)


@kernel
def _prove_often(prover: Prover, literal: int, times: int) -> int:
    proved = 0
    for _ in range(times):
        prover.fuel = PROOF_FUEL
        proved += prove(prover, literal) == Proof.PROVED
    return proved


@kernel
def _deliberate_often(machine: Machine, entry: int, times: int) -> int:
    done = 0
    for goal in range(times):
        start(machine, entry)
        give(machine, integer(goal))
        while run(machine, 100) == Status.CALL:
            answer(machine, integer(goal))
        done += machine.status == Status.DONE
    return done
