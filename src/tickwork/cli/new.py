"""`tickwork new`."""

import re
import shlex
from pathlib import Path
from typing import Annotated

import typer

from tickwork.cli.common import say
from tickwork.core.errors import BadInput, Source

_STARTER = Path(__file__).with_name("starter.world")


def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="NAME.world is written.")],
    origin: Annotated[
        str | None, typer.Option("--from", metavar="WORLD", help="Start from a copy of this world.")
    ] = None,
) -> None:
    """Write a commented world file to start from."""
    from tickwork.world.persistence.atomic_files import replacing

    path = Path(name if name.lower().endswith(".world") else f"{name}.world")
    if path.exists():
        raise BadInput(f"{path} exists already")
    text = _renamed(_source_of(origin or str(_STARTER)), path.stem)
    with replacing(path) as file:
        file.write(text.encode())
    say(f"Wrote {path}. Try: tickwork run {shlex.quote(str(path))}")


def _source_of(origin: str) -> Source:
    from tickwork.world.load import start_of
    from tickwork.world.model.recipes import recipe_of
    from tickwork.world.persistence.save import is_save, read_save

    if is_save(Path(origin)):
        save = read_save(Path(origin))
        model, plugins = save.model, len(save.model.plugins)
    else:
        model = start_of(recipe_of(origin), {}, None).model
        plugins = len(model.plugins)
    if model.arrays or plugins:
        raise BadInput(
            f"{origin} uses Python's arrays or functions, which a world file cannot hold"
        )
    return model.source


def _renamed(source: Source, title: str) -> str:
    """The text, with the title as its world's name if that can be a name."""
    from tickwork.core.notation.reader import read

    name = re.sub(r"[^\w-]+", "-", title).strip("-")
    header = next((form for form in read(source) if form.is_form("world")), None)
    if header is None or not re.match(r"[^\W\d]", name):
        return source.text
    start = header.form().arguments(1, 1)[0].offset
    return source.text[:start] + re.sub(r"[^\s();]+", name, source.text[start:], count=1)
