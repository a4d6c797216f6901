"""Commands that run the server, the worker and the app."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from scenesift.controller.cli.commands.options import PATHS, Incident, load_settings

app = Typer()

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000


@app.command("open")
def open_collection(
    paths: Annotated[list[Path] | None, PATHS] = None,
    incident: Incident = None,
) -> None:
    """Open the app, and import the paths while results appear.

    With no display, import them, serve the API and print its address.
    """
    from scenesift.controller.cli.opening import open_collection

    open_collection(load_settings(), paths or [], incident, DEFAULT_HOST, DEFAULT_PORT)


@app.command()
def serve(
    host: Annotated[str, Option(help="0.0.0.0 lets other machines in.")] = DEFAULT_HOST,
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = DEFAULT_PORT,
    worker: Annotated[bool, Option(help="Run background jobs too.")] = True,
) -> None:
    """Serve the API."""
    from scenesift.controller.cli.running import serve

    serve(load_settings(), host, port, with_worker=worker)


@app.command()
def worker(
    heartbeat: Annotated[
        Path | None, Option(metavar="FILE", help="Keep touching this file, for health checks.")
    ] = None,
) -> None:
    """Run background jobs only."""
    from scenesift.controller.cli.running import work

    work(load_settings(), heartbeat)


@app.command("app")
def show_app(
    server: Annotated[
        str | None, Option(metavar="URL", help="A team's server, to sign in to.")
    ] = None,
) -> None:
    """Open the app only."""
    from scenesift.controller.cli.opening import show_app

    settings = load_settings()
    settings.url = server or settings.url
    show_app(settings, DEFAULT_HOST, DEFAULT_PORT)
