"""`tickwork worlds`."""

import itertools


def worlds() -> None:
    """List the built-in worlds."""
    from tickwork.world.model.sources import built_in_worlds

    found = built_in_worlds()
    width = max(map(len, found))
    for name, path in found.items():
        print(f"{name:<{width}}  {_first_sentence(path.read_text(encoding='utf-8'))}")


def _first_sentence(text: str) -> str:
    """Of the comment with which a world starts."""
    comment = itertools.takewhile(lambda line: line.startswith(";"), text.splitlines())
    sentence, stop, _ = " ".join(line.lstrip("; ") for line in comment).partition(". ")
    return sentence + stop.strip()
