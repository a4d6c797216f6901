"""The commands and their options. Each imports its work when run, so that --help is quick."""

import os
import signal
import sys
from typing import Annotated

from typer import Exit, Option, Typer

from scenesift.controller.cli.commands import (
    accounts,
    batches,
    finding,
    importing,
    keeping,
    layers,
    learning,
    running,
)
from scenesift.controller.logs import configure_logging

app = Typer(
    help="Find photos by what they show, where and when.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (running, importing, batches, finding, layers, learning, accounts, keeping):
    app.add_typer(group.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"scenesift {version('scenesift')}")
        raise Exit


@app.callback()
def _options(
    _: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # NumPy's idle threads spin, which takes cores from the encoder and the scan.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Leaving by an exception lets child processes be stopped in good order.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    configure_logging()
    try:
        app()
    except Exception as error:
        from scenesift.view.problems import explain
        from scenesift_client.api import ClientError

        problem = explain(error)
        if problem is None and not isinstance(error, ClientError):
            raise
        sys.exit(f"Error: {problem.detail if problem else error}")
