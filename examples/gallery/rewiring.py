"""A network that rewires (Holme and Newman, 2006). People copy a friend, or swap it for someone of
their own mind. Above a `rewiring` of about 0.46, one large community gives way to many small."""

import tickwork as tw


class Person(tw.Agent):
    opinion: int

    def step(self):
        if not (friends := self.links()):
            return
        friend = self.choice(friends)
        if self.random() >= self.model.rewiring:
            self.opinion = friend.opinion
            return
        other = self.choice([each for each in self.model.agents() if each.opinion == self.opinion])
        if other is not self and not self.is_linked(other):
            self.unlink(friend)
            self.link(other)


class Rewiring(tw.Model):
    people: int = 400
    degree: int = 4
    rewiring: float = 0.46
    kinds = (Person,)

    def setup(self):
        for _ in range(self.people):
            self.create(Person).opinion = self.randrange(self.people // 10)
        for _ in range(self.people * self.degree // 2):
            one, other = self.random_agent(), self.random_agent()
            if one is not other:
                one.link(other)

    def step(self):
        self.activate(Person)
        if all(f.opinion == each.opinion for each in self.agents() for f in each.links()):
            self.stop()

    @tw.metric
    def largest(self):
        """The share of people who hold the commonest opinion."""
        holders = [0] * self.people
        for person in self.agents():
            holders[person.opinion] += 1
        return max(holders) / self.people
