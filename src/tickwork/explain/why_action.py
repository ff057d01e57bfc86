"""Why a mind does what it does, or does not: from its act back through its plan to its goal."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tickwork.core.errors import Mistakes, unknown
from tickwork.core.forms import items_of
from tickwork.core.limits import THOUGHT_FUEL
from tickwork.core.notation.symbols import Term
from tickwork.core.notation.syntax import Form, Node
from tickwork.explain import known_rules as lore
from tickwork.explain.mind_view import MindView, records
from tickwork.explain.outcomes import Outcomes
from tickwork.explain.tree import Reason
from tickwork.explain.why_belief import Justification
from tickwork.explain.why_job import on_hand, reserved_by_others
from tickwork.explain.why_no_plan import impasse
from tickwork.logic.matching import filled, unify
from tickwork.minds.load.trait_tables import ground_step
from tickwork.minds.state import EFFECT, VAIN
from tickwork.minds.traits import ASK, TELL, WANDER, Commitment
from tickwork.planning.schemas import GO, Step


class Explanation:
    """`outcomes` has watched the agent since the tick `first`."""

    def __init__(self, mind: MindView, outcomes: Outcomes, first: int) -> None:
        self._mind, self._outcomes, self._first = mind, outcomes, first
        self._vocabulary, self._justification = mind.vocabulary, Justification(mind)
        self._reality = self._justification.reality

    def of_conduct(self) -> Reason:
        mind, doing = self._mind, self._mind.doing
        act = "is doing nothing"
        if doing:
            act = f"is doing {doing['step']}, from tick {doing['first']} to {doing['last']}"
        elif mind.plan:
            act = f"is about to do {mind.plan[0]}"
        reasons = [
            self._reality.trap() if self._vocabulary.place_count > 1 else None,
            self._prospects(),
            self._motive(),
            *self._needs(),
            *on_hand(mind, self._outcomes, self._first),
            self._outcomes.failure(self._first),
            self._outcomes.surprise(self._first),
            self._forgery(),
            lore.summary([*lore.lore_of(self._justification)]),
        ]
        return Reason("act", act, reasons, doing=doing, activity=mind.activity)

    def of(self, question: Node) -> Reason:
        """A fact, a step, or the name of a need, a rule or an action."""
        if not isinstance(question, Form):
            return self._of_name(question)
        if question.is_form("and"):
            parts = map(self.of, items_of(question))
            return Reason("parts", f"has this to say of each part of {question}", parts)
        if not question.is_form(*self._mind.assembly.repertoire.actions):
            return self._of_fact(question)
        if question.head not in self._vocabulary.predicate_ids:
            return self._of_step(question)
        return self._of_either(question)

    def _of_either(self, form: Form) -> Reason:
        """A name may be both an action's and a predicate's. Each reading that fits is answered."""
        answers, mistakes = [], Mistakes()
        for answer in (self._of_fact, self._of_step):
            with mistakes.gather():
                answers.append(answer(form))
        if not answers:
            raise mistakes
        answers[0].children += answers[1:]
        return answers[0]

    def _of_fact(self, question: Form) -> Reason:
        term = self._mind.inward(self._term(question))
        reason = self._justification.belief(term)
        for need, name in enumerate(self._mind.need_names):
            if any(unify(part, term, {}) is not None for part in self._mind.goal_of(need)):
                reason.children.append(self._need(name))
        surprise = self._outcomes.surprise(self._first)
        if surprise and any(each["term"] == reason["term"] for each in surprise):
            reason.children.append(surprise)
        if (forgery := self._forgery()) and forgery["term"] == reason["term"]:
            reason.children.append(forgery)
        return reason

    def _forgery(self) -> Reason | None:
        """The mind itself cannot tell, so its beliefs name the one whom it seemed to be from."""
        message = self._outcomes.since("read", self._first)
        if not message or message["author"] == message["sender"]:
            return None
        text = "at tick {tick} it read {term} as from {sender} [really sent by {author}]"
        return Reason("forgery", text.format_map(message), term=message["term"])

    def _term(self, node: Node) -> Term:
        """A fact, a cell with or without a value, or a condition as the mind's forms have it."""
        form, vocabulary, scope = node.form(), self._vocabulary, {"self": "agent"}
        if found := vocabulary.find_condition(str(form)):
            return found
        cell = form.items[1] if form.is_form("=") and form.items[1:] else form
        is_cell = cell.is_form(*vocabulary.attributes)
        return vocabulary.cell(cell, scope) if is_cell else vocabulary.term(form, scope)

    def _of_name(self, node: Node) -> Reason:
        mind, name = self._mind, node.name()
        if name in mind.needs:
            return Reason("needs", f"has the need {name}", [self._need(name)])
        known = [each for each in lore.lore_of(self._justification) if each["name"] == name]
        if known:
            return Reason("knows", f"knows {name}", map(lore.describe, known))
        names = [*mind.assembly.repertoire.needs, *mind.assembly.rule_names]
        names += [schema.name for schema in mind.assembly.library.schemas]
        if name not in names:
            raise node.mistake(unknown("need, rule or action", name, names))
        return Reason("knows", f"was not born with {name}, and has not learned it")

    def _of_step(self, form: Form) -> Reason:
        mind = self._mind
        written = mind.assembly.repertoire.step(form, {"self": "agent"})
        if written.action in (TELL, ASK):
            raise form.mistake("ask about what is said, rather than about the saying of it")
        inward = mind.inward(Term(0, written.arguments)).arguments
        step = np.array(
            [ground_step(mind.assembly.stage.vocabulary, written._replace(arguments=inward), {})],
            Step,
        )[0]
        shown = mind.wording.step(step)
        if mind.doing and mind.doing["step"] == shown:
            return self.of_conduct()
        reasons: list[Reason | None] = [
            *self._conditions_for(step),
            *self._reality.hindrances(step),
        ]
        if written.action == WANDER:
            reasons.append(self._reality.trap())
        elif not mind.schemas.get(written.action, {}).get("held"):
            reasons.insert(0, Reason("unknown-action", f"{form.head} is not among its actions"))
        failure = self._outcomes.failure(self._first)
        reasons += [failure if failure and failure["term"] == shown else None, self._motive()]
        text = f"plans to do {shown}" if shown in mind.plan else f"is not doing {shown}"
        return Reason(
            "step", text, [*reasons, *self._needs()], step=shown, planned=shown in mind.plan
        )

    def _conditions_for(self, step: Any) -> Iterator[Reason]:
        atoms = step["arguments"].tolist()
        schema = self._mind.assembly.library.schemas[step["action"]]
        bindings = dict(zip(schema.variables, atoms, strict=False))
        terms = [self._mind.inward(filled(term, bindings)) for term in schema.needs]
        if step["action"] == GO:
            paths = self._reality.paths_from(self._mind.here)
            terms = [term for target, gate in paths if target == atoms[0] for term in gate]
        return map(self._justification.belief, terms)

    def _prospects(self) -> Reason | None:
        step = self._mind.intent
        hindrances = [] if step is None else self._reality.hindrances(step)
        return Reason("doomed", "as things stand it will fail", hindrances) if hindrances else None

    def _motive(self) -> Reason:
        mind, activity = self._mind, self._mind.activity
        if activity in ("thinking", "waiting"):
            return self._wait()
        if activity == "reacting":
            return self._reaction()
        if activity == "exploring":
            return self._search()
        if activity == "pursuing":
            return self._plan()
        text = {
            "obeying": f"it was ordered to: {self._progress()}",
            "asking": f"it is asking about what its last search lacked: {self._progress()}",
            "stuck": "it idles, since every goal that it has is shelved",
            "idle": "it idles, since no need presses",
        }[activity]
        if activity == "stuck" and any(need["state"] == "open" for need in mind.needs.values()):
            text = "it has just shelved one goal, and turns to the next"
        if mind.tick == 0:
            text = "it has not had a tick yet"
        elif activity == "obeying" and mind.intent is not None and mind.row["cursor"] == 0:
            text = f"it is finishing that, and then it is under orders: {' '.join(mind.plan)}"
        return Reason(activity, text, steps=mind.plan)

    def _progress(self) -> str:
        steps = list(map(self._mind.wording.step, self._mind.steps))
        return f"step {self._mind.steps_over + 1} of {' '.join(steps)}"

    def _plan(self) -> Reason:
        mind, made = self._mind, self._outcomes.since("plan", self._first)
        how = "recalled" if mind.row["is_recalled"] else "found"
        how += f" by {made['by']} at tick {made['tick']}" if made else ""
        how += f", with the habit {made['habit']} as a step," if made and "habit" in made else ""
        text = f"{self._progress()}, a plan for {mind.goal} {how} for {mind.row['effort']:,} fuel"
        fields = {"steps": mind.plan, "goal": mind.goal, "fuel": mind.row["effort"]}
        fields |= {name: made and made[name] for name in ("by", "tick")}
        return Reason("plan", text, self._reliances(), **fields)

    def _reliances(self) -> Iterator[Reason]:
        mind = self._mind
        for expected in records(mind.minds.expectations[mind.slot]):
            if expected["is_first"] and expected["step"] >= max(mind.steps_over, EFFECT + 1):
                steps = mind.steps[expected["step"] :]
                user = mind.wording.step(steps[0]) if len(steps) else "the goal"
                belief = self._justification.belief(self._vocabulary.unpack(expected["predicted"]))
                text = f"{user} relies on {belief['term']}"
                yield Reason("reliance", text, [belief], step=user, term=belief["term"])

    def _reaction(self) -> Reason:
        """A reaction that was running in a save of an earlier release has no trigger on record."""
        mind = self._mind
        name = self._vocabulary.name(int(mind.minds.traits.reactions["name"][mind.row["activity"]]))
        text, beliefs = f"{self._progress()}, the reaction {name}", []
        for trigger in records(mind.minds.triggers[mind.slot]):
            if trigger["is_running"]:
                text += f" to {self._vocabulary.show(trigger['literal'])} at tick {trigger['tick']}"
                beliefs = [self._justification.belief(self._vocabulary.unpack(trigger["literal"]))]
        return Reason("reaction", text, beliefs, reaction=name, steps=mind.plan)

    def _search(self) -> Reason:
        mind, begun = self._mind, self._outcomes.latest.get("explore")
        sought = begun["term"] if begun else "what a shelved goal lacks"
        place = self._vocabulary.name(int(mind.steps[-1]["arguments"][0]))
        text = f"it is on its way to {place}, to look for {sought}"
        return Reason("exploring", text, steps=mind.plan, to=place)

    def _wait(self) -> Reason:
        mind = self._mind
        since, fuel = mind.row["waiting"], mind.row["effort"]
        if mind.row["is_thinking"]:
            text = f"it has been thinking since tick {since}, and has spent {fuel:,} fuel so far"
        elif since:
            queued = np.asarray(mind.minds.rows["waiting"])
            text = f"it has waited since tick {since} for a share of the budget for thought"
            text += f", which {np.count_nonzero(queued):,} minds want"
        elif mind.intent is not None:
            text = "it has dropped its plan, and will think again when this step ends"
        else:
            text = "its last thought was out of date by the time it ended, so it will think again"
        return Reason(mind.activity, text, goal=mind.goal, since=since, fuel=fuel)

    def _needs(self) -> Iterator[Reason]:
        """The pursued one with its rivals under it, or else each by itself."""
        needs = self._mind.needs
        names = sorted(
            needs, key=lambda n: (needs[n]["state"] != "pursued", -needs[n]["insistence"])
        )
        reasons = list(map(self._need, names))
        if self._mind.goal is not None:
            reasons[0].children += reasons[1:]
        return iter(reasons if self._mind.goal is None else reasons[:1])

    def _need(self, name: str) -> Reason:
        need = self._mind.needs[name]
        factors = (f"{factor} {need[factor]:.3g}" for factor in ("drive", "urgency", "weight"))
        pressure = f"insistence {need['insistence']:.3g} = {' × '.join(factors)}"
        title, grounds = f"{name}, for {need['goal']}", []
        if need["state"] == "met":
            is_driven = self._mind.assembly.repertoire.needs[name].condition is None
            text = f"{title}, " + ("does not press" if self._mind.tick else "is yet to be felt")
            text += f" (drive {need['drive']:.3g})" * is_driven
            if self._mind.need_states[self._mind.need_names.index(name)]["is_kept"]:
                text = f"{title}, is met, and is kept against lesser needs and idling"
            grounds = self._delusions(name)
        elif need["state"] == "shelved":
            text = f"{title}, is shelved until tick {need['until']}: {pressure}"
            grounds = self._obstacles(name)
        elif need["state"] == "open":
            text = f"{title}, waits its turn: {pressure}{self._why_it_waits(name)}"
        else:
            text = f"it pursues {title}, open since tick {need['since']}: {pressure}"
        return Reason("need", text, grounds, need=name, **need)

    def _delusions(self, name: str) -> list[Reason]:
        """The parts of a need's goal that it only believes to be met."""
        goal = self._mind.goal_of(self._mind.need_names.index(name))
        unmet = (term for term in goal if not term.variables and not self._reality.is_so(term))
        beliefs = map(self._justification.belief, unmet)
        return [each for each in beliefs if each["believed"] and not each.find("rule")]

    def _why_it_waits(self, name: str) -> str:
        """Where a rival is the more insistent, something else must be holding it back."""
        mind = self._mind
        if mind.goal is None:
            return ""
        rival, bar = mind.standing(mind.need_names.index(name))
        if (
            rival
            <= mind.needs[name]["insistence"]
            <= mind.needs[mind.need_names[mind.row["goal"]]]["insistence"]
        ):
            return ""
        if mind.temperament["commitment"] != Commitment.OPEN_MINDED:
            commitment = Commitment(mind.temperament["commitment"]).name.lower().replace("_", "-")
            return f"; a {commitment} mind keeps to its goal"
        is_first_step = mind.steps_over == 0
        if is_first_step and mind.need_states[mind.need_names.index(name)]["vain_tries"] == VAIN:
            return "; having been tried again in vain, it lets another goal take a step first"
        overdue = f"; being overdue, it counts for {rival:.3g}" * (
            rival > mind.needs[name]["insistence"]
        )
        if rival <= bar:
            return f"{overdue}; it must pass {bar:.3g} to take over"
        return (
            f"{overdue}; it will at the next pause" if overdue else "; goals switch between steps"
        )

    def _obstacles(self, name: str) -> list[Reason]:
        mind = self._mind
        found = [self._impasse(name), *filter(None, [reserved_by_others(mind)])]
        if mind.need_states[mind.need_names.index(name)]["is_held_back"]:
            kept = [
                n
                for n, state in zip(mind.need_names, mind.need_states, strict=True)
                if state["is_kept"]
            ]
            found.insert(
                0,
                Reason("kept", f"it may not undo what it keeps for {', '.join(kept)}", needs=kept),
            )
        return found

    def _impasse(self, name: str) -> Reason:
        need = self._mind.need_names.index(name)
        if times := int(self._mind.need_states[need]["give_ups"]):
            text = f"it gave up, having found no plan in {THOUGHT_FUEL:,} fuel"
            text += f", {times} times in a row" * (times > 1) + "; there may still be one"
            return Reason("gave-up", text, times=times)
        return impasse(self._justification, need)
