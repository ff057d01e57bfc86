"""`tickwork view`."""

import threading
import webbrowser
from typing import Annotated

from typer import Option

from tickwork.cli.common import Seed, Settings, ThreadCount, Using, WorldName, open_world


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
) -> None:
    """Watch a world in a browser, and serve the JSON API over HTTP, until Ctrl-C."""
    from tickwork.viewer.director import Director
    from tickwork.viewer.server import listen, serving

    with listen(host, port) as listener:
        director = Director(open_world(name, settings, seed, threads, using))
        with serving(director, listener, host) as address:
            print(address, flush=True)
            if not no_browser:
                open_in_browser(address)
            director.run()


def open_in_browser(address: str) -> None:
    """On a thread of its own, since a browser in the terminal does not return until it quits."""
    threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
