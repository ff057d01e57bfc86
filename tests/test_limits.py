import contextlib
import re
import resource
from pathlib import Path

import psutil
import pytest

import tickwork as tw
from tickwork.core import limits
from tickwork.core.errors import BadInput, LimitExceeded, Source
from tickwork.planning.pddl import solve

CROWD = "(grid 9 9) (predicate met (agent agent)) (kind k) (agents 20000 :kind k :at random)"


@contextlib.contextmanager
def memory_cap(megabytes):
    """So much address space beyond what the process has."""
    before = resource.getrlimit(resource.RLIMIT_AS)
    cap = psutil.Process().memory_info().vms + megabytes * 2**20
    resource.setrlimit(resource.RLIMIT_AS, (cap, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)


def load(forms):
    return tw.loads(f"(world w) {forms}", threads=1, unattended=True)


def many(template, count):
    return " ".join(template.format(n) for n in range(count))


def test_the_manual_lists_every_limit_with_its_value():
    page = (Path(__file__).parents[1] / "docs/limits.md").read_text("utf-8")
    rows = re.findall(r"^\| `([A-Z_]+)` \| ([\d,]+) \|", page, re.MULTILINE)
    stated = {name: int(value.replace(",", "")) for name, value in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}


WORLDS = {
    "words": (lambda: "a " * (limits.FILE_TOKENS + 1), "5,000,000 words"),
    "nesting": (lambda: "(" * 100_000, "deeper than 200"),
    "population": (lambda: "(places a) (kind k) (agents 2000000000 :kind k :at a)", "20,000,000"),
    "cohorts": (lambda: "(places a) (kind k)" + "(agents 9000000 :kind k :at a)" * 9, "20,000,000"),
    "grid": (lambda: "(grid 60000 60000)", "16,777,216"),
    "predicates": (lambda: many("(predicate p{} ())", 1100), "1024 predicates"),
    "lattice": (lambda: "(lattice 1000000)", "65,536"),
    "body": (lambda: "(lattice 4096) (body (9 9 9) :radius 1000)", "to 32"),
    "floor": (lambda: "(floor 60000 60000) (machine m :position (0 0))", "67,108,864|to 1,118"),
    "contacts": (lambda: CROWD + "(contact k k :by email)", "134,217,728"),
}


@pytest.mark.parametrize("name", WORLDS)
def test_a_world_past_a_limit_is_refused_in_little_memory(name):
    text, cause = WORLDS[name]
    with memory_cap(400), pytest.raises(BadInput, match=cause):
        load(text())


def test_an_endless_file_is_refused_in_little_memory():
    with memory_cap(400), pytest.raises(LimitExceeded, match="64 MB"):
        tw.load("/dev/zero")


def test_a_join_past_the_limit_is_refused_before_it_is_made():
    world = load(CROWD)
    with memory_cap(400), pytest.raises(LimitExceeded, match="50,000,000"):
        world.query("(is ?a k) (is ?b k)")


def test_a_grounding_past_the_limit_is_refused_in_little_memory():
    domain = """(define (domain d) (:predicates (p ?a ?b ?c ?d) (q))
        (:action a :parameters (?a ?b ?c ?d) :effect (and (p ?a ?b ?c ?d) (q))))"""
    problem = f"(define (problem p) (:domain d) (:objects {many('o{}', 200)}) (:init) (:goal (q)))"
    with memory_cap(400), pytest.raises(BadInput, match="1,000,000"):
        solve(Source("domain", domain), Source("problem", problem))


def test_running_out_of_memory_in_mid_run_names_the_tick_and_can_be_rewound():
    breed = "(law breed :if ((is ?a k) (at ?a ?p)) :does ((spawn k ?p)))"
    world = load(f"(places a) (kind k) (agents 9 :kind k :at a) {breed}").run(1)
    with memory_cap(100), pytest.raises(LimitExceeded, match=r"out of memory at tick \d+"):
        world.step(30)
    world.rewind(3)
    assert len(world.agents) == 72
