"""The programs on truth for the `:takes` of actions and the `:pace` of kinds that are computed."""

from collections.abc import Sequence

import numpy as np

from tickwork.core import limits
from tickwork.core.notation.syntax import Form, Node
from tickwork.embodiment.acting.timing import Timing, time_step
from tickwork.embodiment.state import Worker
from tickwork.language import tree
from tickwork.language.reader import Reader
from tickwork.minds.load.parse import Repertoire
from tickwork.minds.load.trait_tables import Profile
from tickwork.minds.traits import NONE
from tickwork.planning.schemas import Schema
from tickwork.truth.substrate import TruthSubstrate


class TimingModel:
    def __init__(
        self, truth: TruthSubstrate, repertoire: Repertoire, profiles: Sequence[Profile]
    ) -> None:
        self._truth, self._takes, self._paces = truth, dict[str, int](), list[int]()
        for name, action in repertoire.actions.items():
            if action.takes:
                scope = {"self": "agent", **dict(zip(*action.schema[1:3], strict=True))}
                with truth.stage.mistakes.gather():
                    program = truth.number(action.takes, scope, whole=True, given=action.givens)
                    self._takes[name] = program.index
        for profile in profiles:
            with truth.stage.mistakes.gather():
                self._paces.append(self._pace(profile.options.get("pace")))

    def _pace(self, node: Node | None) -> int:
        """One that reads nothing is settled for life, as any trait is."""
        if not isinstance(node, Form) or node.is_form("data"):
            return NONE
        scope = {"self": "agent"}
        number = Reader(self._truth.stage, "pace", scope, [node]).number(node)
        if not tree.terms_read(number) and not any(
            isinstance(p, tree.Tick) for p in tree.walk(number)
        ):
            return NONE
        if tree.is_random(number):
            cause = "a :pace that changes cannot also be drawn"
            raise node.mistake(f"{cause}; draw the :start of an attribute, and read that")
        return self._truth.number(node, scope).index

    def equip(self, worker: Worker, schemas: Sequence[Schema]) -> None:
        if self._takes or max(self._paces, default=NONE) != NONE:
            timing = Timing(
                worker=worker,
                takes=[self._takes.get(schema.name, NONE) for schema in schemas],
                paces=self._paces,
                bindings=np.zeros(1 + limits.ARITY, np.int32),
            )
            worker.timing.bind(time_step, timing)
