"""Boids (Reynolds, 1987). Birds that keep near, keep apart and match their headings form flocks."""

import math

import tickwork as tw


class Bird(tw.Agent):
    velocity: tuple[float, float]

    def step(self):
        model, (vx, vy) = self.model, self.velocity
        if flock := self.neighbours(model.vision):
            turn_x = turn_y = 0.0
            for other in flock:
                dx, dy = self.offset_to(other)
                is_too_near = dx * dx + dy * dy < model.separation * model.separation
                pull = model.cohere - model.separate * is_too_near
                turn_x += pull * dx + model.match * other.velocity[0]
                turn_y += pull * dy + model.match * other.velocity[1]
            vx, vy = vx + turn_x / len(flock), vy + turn_y / len(flock)
            speed = math.hypot(vx, vy)
            self.velocity = vx / speed, vy / speed
        self.move_by(*self.velocity)


class Boids(tw.Model):
    birds: int = 200
    side: float = 100.0
    vision: float = 5.0
    separation: float = 1.0
    cohere: float = 0.03
    separate: float = 0.015
    match: float = 0.05
    kinds = (Bird,)

    def space(self):
        return tw.Space(self.side, self.side, wrap=True)

    def setup(self):
        for _ in range(self.birds):
            self.create(Bird).velocity = self.uniform(-1, 1), self.uniform(-1, 1)

    @tw.metric
    def company(self):
        """How many others a bird sees, on average."""
        return sum(len(bird.neighbours(self.vision)) for bird in self.agents()) / self.count()
