"""Join the colony, and earn 10 coins before the second dawn.

    python examples/colony_game.py

You are an agent with no needs, so you do only what you are told. The others think for themselves.
"""

from importlib import resources

import tickwork as tw

PLAYER = """
(kind settler :senses (sight) :actions (go))
(agent you :kind settler :at yard)
"""
PLACES = ["yard", "workshop", "market", "hall", "woods"]
CHORES = ["(fell-tree)", "(take-wood)", "(make-chair)", "(sell-chair-to dee)"]
STEPS = [*(f"(go {place})" for place in PLACES), *CHORES]
FORTUNE = 10
HELP = """A chair takes 3 wood, and Dee pays 5 coins for one. The gate to the woods shuts at night.
Type a number, or a step such as 'go woods', or: wait, why NAME, undo, help, quit."""


def colony() -> tw.World:
    text = resources.files("tickwork").joinpath("worlds/colony.world").read_text("utf-8")
    return tw.Builder.from_text(text).add(PLAYER).build()


class Game:
    def __init__(self) -> None:
        self.world = colony()
        self.world.step()
        self.you = self.world.agents["you"]
        self.turns: list[int] = []
        """The tick on which each turn began, for undoing it."""

    @property
    def coins(self) -> int:
        return self.you.holds.get("coin", 0)

    @property
    def is_over(self) -> bool:
        return self.coins >= FORTUNE or self.world.tick >= self.world.default_ticks

    def hindrances(self, step: str) -> list[str]:
        reasons = self.you.why(step, past=False).children
        return [each.text for each in reasons if each.kind in ("missing", "gate", "no-path")]

    def choices(self) -> list[str]:
        staying = f"(go {self.you.place})"
        return [step for step in STEPS if step != staying and not self.hindrances(step)]

    def draw(self) -> None:
        print(f"\nTick {self.world.tick}, {'night' if self.world.query('(night)') else 'day'}")
        for place in PLACES:
            stocks = self.world.query(f"(at wood {place} ?n)")
            here = [f"{each['?n']} wood" for each in stocks]
            here += [
                f"{agent.name} {agent.doing['step']}" if agent.doing else agent.name
                for agent in self.world.agents
                if agent.place == place
            ]
            print(f"  {'>' if place == self.you.place else ' '} {place:9} {', '.join(here)}")
        held = ", ".join(f"{count} {thing}" for thing, count in self.you.holds.items())
        print(f"You hold {held or 'nothing'}.")
        print("   ".join(f"{n}) {step[1:-1]}" for n, step in enumerate(self.choices(), 1)))

    def obey(self, line: str) -> None:
        match line.lower().split():
            case ["help"]:
                print(HELP)
            case ["why", name, *term]:
                print(self.world.why(name, " ".join(term) or None))
            case ["undo"]:
                self.world.rewind(self.turns.pop() if self.turns else self.world.tick)
            case [] | ["wait"]:
                self.turns.append(self.world.tick)
                self.world.step()
            case [number] if number.isdecimal():
                menu = {str(n): step for n, step in enumerate(self.choices(), 1)}
                if number not in menu:
                    raise tw.BadInput(f"choose from 1 to {len(menu)}")
                self.take(menu[number])
            case words:
                self.take(f"({' '.join(words).strip('()')})")

    def take(self, step: str) -> None:
        """Give the order, and let the world run until it has been carried out."""
        self.world.command(f"(do you {step})")
        self.turns.append(self.world.tick)
        events = self.world.step(events=["you"])
        while self.you.plan:
            events += self.world.step(events=["you"])
        if any(event["event"] == "failed" for event in events):
            print(self.you.why(past=True).find("failure")[0])


def main() -> None:
    game = Game()
    print(f"Earn {FORTUNE} coins by tick {game.world.default_ticks}.\n{HELP}")
    while not game.is_over:
        game.draw()
        try:
            if (line := input("> ")).strip() == "quit":
                return
            game.obey(line)
        except tw.BadInput as error:
            print(error)
        except (EOFError, KeyboardInterrupt):
            return
    outcome = "You win" if game.coins >= FORTUNE else "Time is up"
    print(f"{outcome}, with {game.coins} coins at tick {game.world.tick}.")


if __name__ == "__main__":
    main()
