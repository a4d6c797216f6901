"""Searching from the command line."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from rich.table import Table

from scenesift.controller.cli.connecting import find_server
from scenesift.controller.cli.terminal import notes, results
from scenesift.settings import Settings
from scenesift.view.wording import counted, file_or_frame, read_as
from scenesift_client.api import Client

if TYPE_CHECKING:
    from scenesift.model.library.library import Library
    from scenesift.model.retrieval.search.searcher import Searcher


def warn_if_unfinished(status: Any) -> None:
    if unfinished := status.pending - status.tiling + status.failed:
        notes.print(
            f"Results may be incomplete: {counted(unfinished, 'background task')} still to do. "
            "They run during `scenesift open`, `serve` and `worker`."
        )


def open_searcher(settings: Settings) -> tuple["Library", "Searcher"]:
    """Load the index in this process, for when no server has it."""
    from scenesift.controller.cli.running import prepare
    from scenesift.controller.encoder import load_features
    from scenesift.model.library.work.status import read_status
    from scenesift.model.retrieval.search.searcher import Searcher

    library = prepare(settings)
    with library.database.reading() as db:
        warn_if_unfinished(read_status(db))
    return library, Searcher(library, load_features(settings))


def search(settings: Settings, fields: Mapping[str, Any]) -> Any:
    """Return the body of GET /search. A running server is asked, since its index is loaded."""
    if server := find_server(settings):
        with Client(*server) as client:
            warn_if_unfinished(client.status())
            return client.request("GET", "/search", params=fields).json()

    from scenesift.controller.inputs import PageFields
    from scenesift.view.replies.searches import SearchOut

    asked = PageFields.model_validate(fields)
    wanted = asked.search()
    _, searcher = open_searcher(settings)
    return SearchOut.of(searcher.page(wanted, limit=asked.limit)).model_dump(mode="json")


def _marks(photo: Mapping[str, Any]) -> str:
    return ", ".join(filter(None, [photo["priority"] and "priority", photo["damage"]]))


def print_page(page: Mapping[str, Any], *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(page))
        return
    if page["terms"]:
        results.print(f"Read as: {read_as(page['terms'])}")
    if waiting := page["awaiting_closer_look"]:
        notes.print(
            f"Small things may be missed in {counted(waiting, 'large photo')} not yet tiled."
        )
    if not page["total"]:
        results.print(f"None detected in {counted(page['searched'], 'photo')}.")
        return
    table = Table("Id", "Score", "File", "Taken", "Place", "Keywords", box=None, pad_edge=False)
    if has_marks := any(map(_marks, page["items"])):
        table.add_column("Marks")
    table.columns[2].overflow = "fold"
    for photo in page["items"]:
        alike = photo["stack_size"] - 1
        table.add_row(
            str(photo["id"]),
            "" if photo["score"] is None else f"{photo['score']:.3f}",
            file_or_frame(photo["filename"], photo["offset_seconds"])
            + (f" (+{alike:,} alike)" if alike else ""),
            (photo["taken_at"] or "")[:16].replace("T", " "),
            photo["place"],
            ", ".join(photo["keywords"][:3]),
            *[_marks(photo)] * has_marks,
        )
    results.print(table)
    results.print(
        f"{len(page['items']):,} of {counted(page['total'], 'photo')}, "
        f"{page['unlocated']:,} without a position."
    )
