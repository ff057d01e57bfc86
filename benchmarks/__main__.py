"""Run every area's benchmark beside its peers, and print the table."""

import argparse
import multiprocessing
import os
import platform
import re
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from benchmarks.table import HEADINGS, Options, Row, markdown, rows_of


def areas() -> list[str]:
    """The modules that define `rows`. They are not imported here, since each is to start fresh."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    return [file.stem for file in files if re.search(rb"^def rows\(", file.read_bytes(), re.M)]


def show(rows: list[Row]) -> None:
    table = Table(*HEADINGS)
    for row in rows:
        table.add_row(*map(Text, row.cells()), style="red" if row.met is False else None)
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"of {', '.join(areas())}")
    parser.add_argument("--pddl", type=Path, metavar="DIR", help="a folder of planning problems")
    parser.add_argument(
        "--baseline", type=Path, metavar="DIR", help="a checkout to time the village beside"
    )
    parser.add_argument("--quick", action="store_true", help="small sizes and few repeats")
    parser.add_argument("--markdown", action="store_true", help="print the table as Markdown")
    arguments = parser.parse_args()
    if strangers := sorted(set(arguments.areas) - set(areas())):
        parser.error(f"unknown area '{strangers[0]}'; there are {', '.join(areas())}")
    if arguments.pddl and not arguments.pddl.is_dir():
        parser.error(f"{arguments.pddl} is not a folder")
    if arguments.baseline and not (arguments.baseline / "src" / "tickwork").is_dir():
        parser.error(f"{arguments.baseline} is not a checkout of Tickwork")

    options, rows, failed = Options(arguments.quick, arguments.pddl, arguments.baseline), [], []
    for area in arguments.areas or areas():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            try:
                rows += process.submit(rows_of, area, options).result()
            except Exception:
                traceback.print_exc()
                failed.append(area)

    if arguments.markdown:
        print(markdown(rows))
    else:
        show(rows)
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"\nMedians ± half the range. {machine}, Python {platform.python_version()}.")
    if failed:
        print(f"Failed to run: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
