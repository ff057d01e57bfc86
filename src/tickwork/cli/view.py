"""`tickwork view`."""

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Option

from tickwork.cli.common import (
    Drops,
    NewModel,
    Renames,
    Seed,
    Settings,
    ThreadCount,
    Using,
    WorldName,
    open_world,
    revision,
)


def view(
    name: WorldName,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="Any free one by default.")
    ] = 0,
    host: Annotated[str, Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    seed: Seed = None,
    threads: ThreadCount = None,
    settings: Settings = None,
    using: Using = None,
    model: NewModel = None,
    renames: Renames = None,
    drop: Drops = None,
) -> None:
    """Watch a world in a browser, and serve the JSON API over HTTP, until Ctrl-C.

    Editing the world's file reloads it in place.
    """
    from tickwork.viewer.director import Director
    from tickwork.viewer.server import listen, serving
    from tickwork.world.persistence.save import is_save

    with listen(host, port) as listener:
        world = open_world(
            name, settings, seed, threads, using, **revision(name, model, renames, drop)
        )
        director = Director(world, model or (None if is_save(Path(name).expanduser()) else name))
        with serving(director, listener, host) as address:
            print(address, flush=True)
            if not no_browser:
                open_in_browser(address)
            director.run()


def open_in_browser(address: str) -> None:
    """On a thread of its own, since a browser in the terminal does not return until it quits."""
    threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
