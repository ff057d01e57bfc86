"""A small Lisp on a CEK machine that is metered, stops at any step, and is plain data."""

from tickwork.logic.lisp.freezing import freeze, thaw
from tickwork.logic.lisp.interpreter import Lisp, LispError, Run
from tickwork.logic.lisp.machine import answer, argument, give, pending, refuse, run, start
from tickwork.logic.lisp.memory import Machine, Status, box, cons, first, is_box, rest, unbox
from tickwork.logic.lisp.programs import Programs
from tickwork.logic.lisp.values import NIL, TRUE, Tag, integer, payload, tag_of, tagged, truth

__all__ = [
    "NIL",
    "TRUE",
    "Lisp",
    "LispError",
    "Machine",
    "Programs",
    "Run",
    "Status",
    "Tag",
    "answer",
    "argument",
    "box",
    "cons",
    "first",
    "freeze",
    "give",
    "integer",
    "is_box",
    "payload",
    "pending",
    "refuse",
    "rest",
    "run",
    "start",
    "tag_of",
    "tagged",
    "thaw",
    "truth",
    "unbox",
]
