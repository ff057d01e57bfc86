"""Runs a fuzzer in a child process, so that a crash or a hang is a finding like any other.

    TICKWORK_FUZZ_SECONDS=120 NUMBA_BOUNDSCHECK=1 pytest tests/fuzz

Without the variable, each fuzzer tries a fixed few seeds. `TICKWORK_FUZZ_FROM` is the first seed.
"""

import collections
import itertools
import multiprocessing
import os
import random
import resource
import signal
import time
import traceback
import warnings

import psutil

from tickwork.core.errors import BadInput

HANG_SECONDS = 30
"""Of processor time, which leaves room to compile a kernel that no sample needed."""
MEMORY = 2 * 2**30


def campaign(mutate, consume, cases):
    """Fail unless each `mutate(random)` is consumed or refused as bad input, and some of each."""
    seed = int(os.environ.get("TICKWORK_FUZZ_FROM", 0))
    seconds = float(os.environ.get("TICKWORK_FUZZ_SECONDS", 0))
    last, deadline = seed + cases, time.monotonic() + seconds
    tally, findings = collections.Counter(), {}

    def is_due(seed):
        return seed < last or time.monotonic() < deadline

    while is_due(seed):
        for outcome, report in _outcomes(mutate, consume, seed, is_due):
            tally[outcome] += 1
            if report:
                mutant = mutate(random.Random(seed))
                findings.setdefault(outcome, f"seed {seed}: {mutant!s:.700}\n{report}")
            seed += 1
    print(dict(tally))
    assert not findings, "\n\n".join(findings.values())
    assert tally["accepted"] and tally["refused"]


def _outcomes(mutate, consume, first, is_due):
    """Those of one child, of which the last may be its death."""
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)
    seeds = itertools.takewhile(is_due, itertools.count(first))
    child = context.Process(target=_work, args=(mutate, consume, seeds, writer))
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child.start()
    writer.close()
    try:
        while True:
            yield reader.recv()
    except EOFError:
        child.join()
    if child.exitcode:
        ending = "hung" if child.exitcode == -signal.SIGPROF else f"exit {child.exitcode}"
        yield f"{ending} after seed {first}", ending


def _work(mutate, consume, seeds, writer):
    cap = psutil.Process().memory_info().vms + MEMORY
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    for seed in seeds:
        mutant = mutate(random.Random(seed))
        signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
        writer.send(_outcome(consume, mutant))


def _outcome(consume, mutant):
    try:
        consume(mutant)
    except (BadInput, MemoryError) as error:
        str(error)
        return "refused", None
    except Exception as error:
        spot = traceback.extract_tb(error.__traceback__)[-1]
        report = "".join(traceback.format_exception(error, limit=-4))
        return f"{type(error).__name__} in {spot.name}", report
    return "accepted", None
