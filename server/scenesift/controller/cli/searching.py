"""Searching from the command line."""

import json
from collections.abc import Mapping
from typing import Any

from rich.table import Table

from scenesift.controller.cli.connecting import find_server
from scenesift.controller.cli.terminal import counted, notes, results
from scenesift.settings import Settings
from scenesift_client.api import Client


def _warn_if_unfinished(status: Any) -> None:
    if unfinished := status.pending + status.failed:
        notes.print(
            f"Results may be incomplete: {counted(unfinished, 'background task')} still to do. "
            "They run during `scenesift open`, `serve` and `worker`."
        )


def _read_as(term: Mapping[str, Any]) -> str:
    readings = (" and ".join(r["concepts"]) or f'"{r["text"]}"' for r in term["alternatives"])
    return ("without " if term["excluded"] else "") + " or ".join(readings)


def search(settings: Settings, fields: Mapping[str, Any]) -> Any:
    """Return the body of GET /search. A running server is asked, since its index is loaded."""
    if server := find_server(settings):
        with Client(*server) as client:
            _warn_if_unfinished(client.status())
            return client.request("GET", "/search", params=fields).json()

    from scenesift.controller.cli.running import prepare
    from scenesift.controller.encoder import load_features
    from scenesift.controller.inputs import PageFields
    from scenesift.model.library.status import read_status
    from scenesift.model.retrieval.searcher import Searcher
    from scenesift.view.schemas import SearchOut

    asked = PageFields.model_validate(fields)
    wanted = asked.search()
    library = prepare(settings)
    page = Searcher(library, load_features(settings)).page(wanted, limit=asked.limit)
    with library.database.reading() as db:
        _warn_if_unfinished(read_status(db))
    return SearchOut.of(page).model_dump(mode="json")


def print_page(page: Mapping[str, Any], *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(page))
        return
    if page["terms"]:
        results.print(f"Read as: {'; '.join(map(_read_as, page['terms']))}")
    if not page["total"]:
        results.print(f"None detected in {counted(page['searched'], 'photo')}.")
        return
    table = Table("Id", "Score", "File", "Taken", "Place", "Keywords", box=None, pad_edge=False)
    table.columns[2].overflow = "fold"
    for photo in page["items"]:
        table.add_row(
            str(photo["id"]),
            "" if photo["score"] is None else f"{photo['score']:.3f}",
            photo["filename"],
            (photo["taken_at"] or "")[:16].replace("T", " "),
            photo["place"],
            ", ".join(photo["keywords"][:3]),
        )
    results.print(table)
    results.print(
        f"{len(page['items']):,} of {counted(page['total'], 'photo')}, "
        f"{page['unlocated']:,} without a position."
    )
