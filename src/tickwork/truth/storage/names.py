"""The names that agents are given at birth. Like an id, a name is given only once."""

import numpy as np

from tickwork.core.notation.reader import read_one
from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.state import require
from tickwork.truth.state import Truth


def give_name(truth: Truth, vocabulary: Vocabulary, agent: int, name: str) -> None:
    truth.names.extend(np.frombuffer(f"{agent} {name}\n".encode(), np.int8))
    vocabulary.name_at_birth(agent, name)


def recall_names(truth: Truth, vocabulary: Vocabulary) -> None:
    """Put them in the vocabulary. A patch may since have declared one, and that then wins."""
    vocabulary.forget_names_at_birth()
    for line in np.asarray(truth.names.values).tobytes().decode(errors="replace").split("\n")[:-1]:
        agent, _, name = line.partition(" ")
        is_an_id = agent.isdecimal() and len(agent) < 10 and int(agent) < truth.population.born
        require(is_an_id, "agents' names")
        if vocabulary.find(name, "agent") is None:
            vocabulary.name_at_birth(int(agent), read_one(name).name())
