"""The CEK machine against a plain evaluator, and at its limits."""

import math
import operator
import random

import numpy as np
import pytest

from tickwork.core import limits
from tickwork.core.errors import BadInput, DamagedSave, Mistake
from tickwork.core.kernel import COMPILED, kernel
from tickwork.core.notation.reader import read_one
from tickwork.logic import lisp as api
from tickwork.logic.lisp import Lisp, LispError, Machine, Programs, Status

compiled_only = pytest.mark.skipif(not COMPILED, reason="takes millions of steps")


class Wrong(Exception):
    pass


def strict(function, *types):
    def checked(*values):
        if [type(value) for value in values] != list(types):
            raise Wrong
        return function(*values)

    return checked


def truncated(a, b):
    if b == 0:
        raise Wrong
    return int(math.copysign(abs(a) // abs(b), a * b))


PRIMITIVES = {
    "+": strict(operator.add, int, int),
    "-": strict(operator.sub, int, int),
    "*": strict(operator.mul, int, int),
    "quotient": strict(truncated, int, int),
    "remainder": strict(lambda a, b: a - b * truncated(a, b), int, int),
    "<": strict(lambda a, b: a < b or None, int, int),
    ">=": strict(lambda a, b: a >= b or None, int, int),
    "cons": lambda a, b: (a, b),
    "car": strict(lambda pair: pair[0], tuple),
    "cdr": strict(lambda pair: pair[1], tuple),
    "not": lambda a: a is None or None,
}


def evaluate(x, names):
    """The oracle. Nil is None, and a pair is a tuple."""
    match x:
        case int():
            return x
        case str():
            return names[x]
        case ["quote", symbol]:
            return symbol
        case ["if", test, then, otherwise]:
            return evaluate(otherwise if evaluate(test, names) is None else then, names)
        case ["or", a, b]:
            return evaluate(b, names) if (value := evaluate(a, names)) is None else value
        case ["and", a, b]:
            return None if evaluate(a, names) is None else evaluate(b, names)
        case ["cond", [test, then], ["else", otherwise]]:
            return evaluate(["if", test, then, otherwise], names)
        case ["lambda", parameters, body]:
            return lambda *values: evaluate(
                body, names | dict(zip(parameters, values, strict=True))
            )
        case ["let", bindings, body]:
            return evaluate(body, names | {n: evaluate(value, names) for n, value in bindings})
        case ["let*", bindings, body]:
            for name, value in bindings:
                names = names | {name: evaluate(value, names)}
            return evaluate(body, names)
        case ["let", name, bindings, body]:
            inner = dict(names)
            inner[name] = evaluate(["lambda", [n for n, _ in bindings], body], inner)
            return inner[name](*(evaluate(value, names) for _, value in bindings))
    return evaluate(x[0], names)(*(evaluate(each, names) for each in x[1:]))


def random_program(chance, depth, names=()):
    def any_(*bound):
        return random_program(chance, depth - 1, (*names, *bound))

    def number():
        return ["let", [["n", any_()]], ["if", ["number?", "n"], "n", chance.randint(-3, 3)]]

    if depth == 0:
        return chance.choice([chance.randint(-9, 9), "nil", ["quote", "fish"], *names, *names])
    a, b = chance.sample("uvw", 2)
    again = ["loop", ["-", "i", 1], any_(a)]
    return chance.choice(
        [
            lambda: [chance.choice(list(PRIMITIVES)[:7]), number(), number()],
            lambda: [chance.choice(["car", "cdr"]), ["cons", any_(), any_()]],
            lambda: [chance.choice(["cons", "or", "and"]), any_(), any_()],
            lambda: [chance.choice(["not", "not", "note", "note", "note", "car"]), any_()],
            lambda: ["if", any_(), any_(), any_()],
            lambda: ["cond", [any_(), any_()], ["else", any_()]],
            lambda: ["let", [[a, any_()], [b, any_()]], any_(a, b)],
            lambda: ["let*", [[a, any_()], [b, any_(a)]], any_(a, b)],
            lambda: [[["lambda", [a], ["lambda", [b], any_(a, b)]], any_()], any_()],
            lambda: ["let", "loop", [["i", 2], [a, any_()]], ["if", ["<", "i", 1], a, again]],
        ]
    )()


def written(x):
    return f"({' '.join(map(written, x))})" if isinstance(x, list) else str(x)


def as_python(value):
    if not isinstance(value, tuple):
        return [] if value is None else value
    tail = as_python(value[1])
    return [as_python(value[0]), *(tail if isinstance(tail, list) else [".", tail])]


@pytest.mark.parametrize("seed", range(80 if COMPILED else 6))
def test_a_run_frozen_and_thawed_at_every_step_agrees_with_a_plain_evaluator(seed):
    program, expected_notes, notes = random_program(random.Random(seed), 4), [], []
    names = PRIMITIVES | {"nil": None, "number?": lambda a: type(a) is int or None}
    names["note"] = lambda value: expected_notes.append(as_python(value)) or len(expected_notes)
    lisp = Lisp(primitives={"note": lambda value: notes.append(value) or len(notes)})
    run, steps = lisp.start(written(program)), 1
    while run.resume(1) == Status.OUT_OF_FUEL:
        words, steps = run.freeze(), steps + 1
        run.machine.heap.cells[:] = -1
        assert api.thaw(run.machine, words)
    try:
        assert run_result(run) == as_python(evaluate(program, names))
    except Wrong:
        assert run.machine.status == Status.FAULT
    assert notes == expected_notes
    notes.clear()
    unbroken = lisp.start(written(program))
    unbroken.resume(10**6)
    assert unbroken.fuel_used == steps
    assert unbroken.freeze().tolist() == run.freeze().tolist()


def run_result(run):
    return run.result if run.machine.status == Status.DONE else Wrong


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("(list (+) (+ 1 2 3) (- 4) (- 9 1 2) (*) (* 2 3 4))", [0, 6, -4, 6, 1, 24]),
        ("(list (modulo -7 3) (modulo 7 -3) (abs -2) (min 1 2) (max 1 2))", [2, -2, 2, 1, 2]),
        ("(list (modulo 6 -3) (modulo -6 3) (modulo -7 -3) (modulo 7 3))", [0, 0, -1, 1]),
        (f"(modulo {2**59 - 2} {2**59 - 1})", 2**59 - 2),
        (f"(modulo {2 - 2**59} {1 - 2**59})", 2 - 2**59),
        ("(list (> 2 1) (<= 2 1) (= 'a 'a) (and) (or) (if 0 1))", [True, [], True, True, [], 1]),
        ("'(a (1 nil) () :b)", ["a", [1, []], [], ":b"]),
        ("(map (lambda (n) (* n n)) (filter number? '(1 a 3)))", [1, 9]),
        ("(list (find symbol? '(1 a b)) (find pair? '(1)) (any cdr '((1) (2 3))))", ["a", [], [3]]),
        ("(list (every number? '(1 a)) (every number? nil) (null? nil))", [[], True, True]),
        ("(append (reverse '(1 2)) (member '(3) '(2 (3) 4)))", [2, 1, [3], 4]),
        ("(list (length '(a b)) (nth 1 '(a b)) (nth 5 '(a)) (last '(a b)))", [2, "b", [], "b"]),
        ("(list (least abs '(3 -1 1)) (most abs '(-3 1 3)) (least abs nil))", [-1, -3, []]),
        ("(+ '1 '-3)", -2),
        ("(fold + 0 (map car (map list '(1 2 3))))", 6),
        ("(cond (nil 1) ((cdr '(1 2))) (else 3))", [2]),
        ("(let ((+ list)) (+ 1 2 3))", [1, 2, 3]),
        ("(define n 2) (define (f) (g)) (define (g) n) (begin 1 (f))", 2),
        (
            "(letrec ((even? (lambda (n) (or (= n 0) (odd? (- n 1)))))"
            "         (odd? (lambda (n) (and (> n 0) (even? (- n 1)))))) (map odd? '(7 8)))",
            [True, []],
        ),
        ("(or" + " nil" * 3000 + " 1)", 1),
        ("(let () " * limits.LISP_NESTING + "1" + ")" * limits.LISP_NESTING, 1),
        ("", []),
    ],
    ids=lambda each: str(each)[:30],
)
def test_forms_and_the_prelude(text, value):
    assert Lisp().evaluate(text) == value


def test_python_supplies_definitions_primitives_and_variables():
    lisp = Lisp("(define (twice f x) (f (f x)))", {"Wrap": lambda x: [x, None]})
    assert lisp.evaluate("(twice wrap x)", x=("A", 1)) == [[["a", 1], []], []]
    with pytest.raises(BadInput, match="no value for"):
        lisp.evaluate("x", x=1.5)
    with pytest.raises(Mistake, match="'list' is built in"):
        Lisp("(define (list x) x)")


@compiled_only
def test_a_million_tail_calls_run_in_constant_space():
    run = Lisp().start("(let loop ((n 0)) (cond ((= n 1000000) n) (else (or nil (loop (+ n 1))))))")
    while run.resume(100_003) == Status.OUT_OF_FUEL:
        assert len(run.freeze()) < 40
    assert run.result == 1_000_000
    assert len(run.machine.heap.cells) < 2000
    assert len(run.machine.continuation.cells) <= 16


@compiled_only
@pytest.mark.parametrize("body", ["(+ 1 (loop x))", "(loop (cons x x))", "(loop (lambda () x))"])
def test_a_runaway_faults_at_the_same_step_however_it_is_interrupted(body):
    whole, broken = (Lisp().start(f"(let loop ((x nil)) {body})") for _ in range(2))
    assert whole.resume(10**9) == Status.FAULT
    while broken.resume(99_991) == Status.OUT_OF_FUEL:
        assert api.thaw(broken.machine, broken.freeze())
    assert broken.fuel_used == whole.fuel_used
    assert len(whole.machine.heap.cells) < 4 * limits.LISP_CELLS
    with pytest.raises(LispError, match="holds over 262,144 cells"):
        _ = whole.result


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(list\n (car nil))", "2:2: this needs a list that is not empty"),
        ("(list 1 (find not 5))", "<program>:1:9: this needs a list"),
        ("(+ 1 'a)", "needs numbers"),
        ("(1 2)", "not a function"),
        ("((car (list car)) 1 2)", "wrong number of arguments"),
        ("(quotient 1 0)", "divides by zero"),
        ("(* 4294967296 4294967296)", "beyond"),
        ("(+ 576460752303423487 1)", "beyond"),
        ("(error 'lost)", "raised an error: lost"),
        ("(let loop () (loop))", "not finished after 100 steps"),
    ],
)
def test_a_fault_says_what_and_where(text, cause):
    with pytest.raises(LispError, match=cause):
        Lisp().evaluate(text, fuel=100)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(fnd car nil)", "did you mean 'find'"),
        ("(let ((goal 1)) gaol)", "did you mean 'goal'"),
        ("(lamda (x) x)", "did you mean 'lambda'"),
        ("(car 1 2)", "'car' takes 1 argument"),
        ("(let loop ((n 1)) (loop))", "'loop' takes 1 argument"),
        ("(let ((f (lambda () 1))) (f 1))", "'f' takes 0 argument"),
        ("(lambda (x x) x)", "bound twice"),
        ("(let ((nil 1)) nil)", "reserved"),
        ("(let (x 1) x)", "a name and its value"),
        ("(let loop ((n 1)))", "needs an expression"),
        ("(letrec ((x 1)) x)", "expected a lambda"),
        ("(if 1)", "takes 2 to 3"),
        ("(cond (else 1) (2 3))", "last clause"),
        ("(map if nil)", "special form"),
        ("(list (define x 1))", "belongs in a body"),
        ("(define x 1)", "needs an expression"),
        ("(list ')", "nothing to quote"),
        ("1.5", "whole number"),
        ('"fish"', "expected a name"),
        ("(not " * 150 + "1" + ")" * 150, "nest deeper"),
    ],
    ids=lambda text: text[:30],
)
def test_what_can_be_known_at_load_is_a_mistake(text, cause):
    with pytest.raises(Mistake, match=cause):
        Lisp().start(text)


def test_damaged_words_are_refused_or_run_safely():
    lisp, chance, refused = Lisp(), random.Random(1), 0
    run = lisp.start("(let ((n 2)) (list 1 (if (map (lambda (x) (+ x n)) '(1 2 3)) 'a 'b)))")
    trials = 3000 if COMPILED else 50
    run.resume(32)
    sound = run.freeze()
    for _ in range(trials):
        words = sound[: chance.choice([len(sound)] * 9 + [chance.randint(1, len(sound))])].copy()
        at = chance.randrange(len(words))
        nearby = words[at] + chance.randint(-40, 40)
        words[at] = chance.choice([nearby, chance.choice(sound), chance.randint(-(2**63), 2**63)])
        if not api.thaw(run.machine, words):
            refused += 1
        run.resume(200)
        assert api.thaw(run.machine, run.freeze())
    assert trials // 4 < refused < trials
    with pytest.raises(DamagedSave):
        lisp.thaw([])
    resumed = lisp.thaw(sound)
    assert resumed.resume(1000) == Status.DONE
    assert resumed.result == [1, "a"]


LINK = 3


@kernel
def find_negative(machine, entry, words):
    """Play a host that is frozen in the middle of every call."""
    api.start(machine, entry)
    support = api.NIL
    for word in words:
        support = api.cons(machine, api.box(machine, LINK, word), support)
    api.give(machine, support)
    while api.run(machine, 1000) == Status.CALL and api.thaw(machine, api.freeze(machine)):
        link = api.argument(machine, 0)
        if api.pending(machine) == 1 and api.is_box(machine, link, LINK):
            api.answer(machine, api.truth(api.unbox(machine, link) < 0))
        else:
            api.refuse(machine, link)
    return api.unbox(machine, machine.value) if machine.status == Status.DONE else 0


def test_a_kernel_can_be_the_host():
    programs = Programs({"other": 0, "negative?": 1})
    machine, words = Machine(programs=programs), np.array([-1, -(2**63) + 6, 2**63 - 1])
    entry = programs.add(["support"], read_one("(find negative? support)"))
    assert find_negative(machine, entry, words) == words[1]
    find_negative(machine, programs.add(["support"], read_one("(negative? support)")), words)
    assert "wrong kind" in programs.explain(machine.fault, machine.site).cause
