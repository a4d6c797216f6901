"""Saving exports and reports from the command line."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rich.progress import FileSizeColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from scenesift.controller.cli import searching, terminal
from scenesift.controller.cli.connecting import find_server
from scenesift.errors import InvalidInputError
from scenesift.settings import Settings
from scenesift.view.wording import counted
from scenesift_client.api import Client
from scenesift_client.api.saving import Saved, save


def export(settings: Settings, fields: Mapping[str, Any], path: Path) -> Saved:
    extension = _extension(path, ["geojson", "kmz", "csv", "zip"])
    return _save(settings, "/export", {**fields, "format": extension}, path)


def report(settings: Settings, fields: Mapping[str, Any], path: Path) -> Saved:
    _extension(path, ["pdf"])
    return _save(settings, "/report", fields, path)


def print_saved(saved: Saved, path: Path, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps({"file": str(path)} | asdict(saved)))
        return
    terminal.results.print(
        f"Wrote {path}: {counted(saved.total, 'photo')}, {saved.unlocated:,} without a position."
    )


def _extension(path: Path, allowed: list[str]) -> str:
    extension = path.suffix.lower().removeprefix(".")
    if extension not in allowed:
        endings = " or ".join(f".{each}" for each in allowed)
        raise InvalidInputError(f"The output's name must end in {endings}: {path}")
    return extension


def _save(settings: Settings, route: str, fields: Mapping[str, Any], path: Path) -> Saved:
    with _fetch(settings, route, fields) as (saved, chunks):
        columns = (TextColumn("Writing"), SpinnerColumn(), FileSizeColumn(), TimeElapsedColumn())
        with Progress(*columns, console=terminal.notes) as bar:
            task = bar.add_task("", total=None)

            def watched() -> Iterator[bytes]:
                for chunk in chunks:
                    bar.advance(task, len(chunk))
                    yield chunk

            save(watched(), path)
    return saved


@contextmanager
def _fetch(
    settings: Settings, route: str, fields: Mapping[str, Any]
) -> Iterator[tuple[Saved, Iterable[bytes]]]:
    """Ask a running server, since its index is loaded, or else do its work here."""
    if server := find_server(settings):
        with Client(*server) as client:
            searching.warn_if_unfinished(client.status())
            with client.download(route, fields) as reply:
                yield reply
        return

    from scenesift.controller.inputs import SearchFields
    from scenesift.model.retrieval.search.results import Results
    from scenesift.view import exports
    from scenesift.view.tiles import BaseMaps

    wanted = SearchFields.model_validate(fields).search()
    library, searcher = searching.open_searcher(settings)
    results = Results(library, searcher, wanted)
    saved = Saved(len(results), results.unlocated)
    if route == "/export":
        yield saved, exports.export(results, fields["format"])
    else:
        from scenesift.view.report import write_report

        tiles = BaseMaps(settings, library.places).in_use(library.database)
        yield saved, [write_report(results, tiles, fields.get("layer"))]
