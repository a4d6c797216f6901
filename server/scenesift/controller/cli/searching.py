"""Searching from the command line."""

import json
from collections.abc import Mapping
from typing import Any

from rich.table import Table

from scenesift.controller.cli.connecting import find_server
from scenesift.controller.cli.terminal import counted, results
from scenesift.settings import Settings
from scenesift_client.api import Client


def search(settings: Settings, fields: Mapping[str, Any]) -> Any:
    """Return the body of GET /search. A running server is asked, since its index is loaded."""
    if server := find_server(settings):
        with Client(*server) as client:
            return client.request("GET", "/search", params=fields).json()

    from scenesift.controller.cli.running import prepare
    from scenesift.controller.encoder import load_features
    from scenesift.controller.inputs import PageFields
    from scenesift.model.retrieval.searcher import Searcher
    from scenesift.view.schemas import SearchOut

    asked = PageFields.model_validate(fields)
    wanted = asked.search()
    page = Searcher(prepare(settings), load_features(settings)).page(wanted, limit=asked.limit)
    return SearchOut.of(page).model_dump(mode="json")


def print_page(page: Mapping[str, Any], *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(page))
        return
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
