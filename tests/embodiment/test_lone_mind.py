"""A mind that sees everything, in a world that nothing else changes, is never wrong."""

import random

from tests.minds import kit

OBJECTS = {"place": ["a", "b", "c"], "thing": ["x", "y"], "agent": ["self", "me", "bo"]}


class Author:
    """Writes random actions, and a goal that is made of their effects."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.predicates = {f"p{at}": self.sorts(2) for at in range(rng.randint(1, 3))}
        self.effects = []

    def sorts(self, most):
        return self.rng.choices(list(OBJECTS), k=self.rng.randint(0, most))

    def some(self, write, most):
        return [write() for _ in range(self.rng.randint(0, most))]

    def argument(self, sort, scope):
        variables = [name for name in scope if scope[name] == sort]
        return self.rng.choice(OBJECTS[sort] + 4 * variables)

    def fact(self, scope):
        name, sorts = self.rng.choice(list(self.predicates.items()))
        return f"({' '.join([name, *(self.argument(sort, scope) for sort in sorts)])})"

    def condition(self, scope):
        place, thing = self.argument("place", scope), self.argument("thing", scope)
        others = f"(at self {place})", f"(holds self {thing} 2)", "(near self bo 0)"
        literal = self.rng.choice([self.fact(scope)] * 4 + [*others, f"(near self {place} 1)"])
        return f"(not {literal})" if self.rng.random() < 0.2 else literal

    def action(self, name):
        scope = {f"?v{at}": sort for at, sort in enumerate(self.sorts(3))}
        parameters = " ".join(f"{variable} - {sort}" for variable, sort in scope.items())
        pre, add = self.some(lambda: self.condition(scope), 2), self.fact(scope)
        used = [each for each in pre if each.startswith("(p")] + [self.fact(scope)]
        does = [f"({verb} {self.argument('thing', scope)} self 1)" for verb in ("put", "take")]
        self.effects.append(add)
        for variable, sort in scope.items():
            self.effects[-1] = self.effects[-1].replace(variable, self.argument(sort, {}))
        return f"""(action {name} ({parameters}) :pre ({" ".join(pre)}) :add ({add})
          :del ({" ".join(self.rng.choices(used, k=self.rng.randint(0, 2)))})
          :does ({" ".join(self.rng.sample(does, self.rng.randint(0, 2)))}))"""

    def world(self):
        names = [f"act{at}" for at in range(self.rng.randint(2, 4))]
        actions = [self.action(name) for name in names]
        wishes = [*self.effects, "(holds self y 3)"]
        goal = f"(and {' '.join(self.rng.choices(wishes, k=2))})"
        facts = [each.replace("self", "me") for each in self.some(lambda: self.fact({}), 4)]
        return (
            goal.replace("self", "me"),
            f"""
        (places a b c) (path a b) (path b c) (things x y) {" ".join(actions)}
        {" ".join(f"(predicate {p} ({' '.join(sorts)}))" for p, sorts in self.predicates.items())}
        {" ".join(f"(fact {each})" for each in facts)}
        (sense sight :of (at {" ".join(self.predicates)}) :range 2 :agents true)
        (need wish :if ((is self person)) :goal {goal})
        (kind person :needs (wish) :senses (sight) :actions (go {" ".join(names)})
          :reach {self.rng.choice([0, 2])})
        (agent me :kind person :at a :holds (x 3)) (kind post) (agent bo :kind post :at c)""",
        )


def test_its_first_plan_works_step_for_step_and_reaches_the_goal():
    planned = 0
    for seed in range(80):
        goal, text = Author(seed).world()
        world = kit.world(text, ":budget 20000 :slice 20000")
        if plans := kit.of(world.step(1, events=True), "plan"):
            events = world.step(len(plans[0]["steps"]) + 1, events=True)
            assert kit.terms(events, "done") == plans[0]["steps"], seed
            assert world.query(goal) and not kit.of(events, "surprise"), seed
            planned += 1
    assert planned >= 20
