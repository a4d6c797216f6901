"""The route that chooses which large photos are tiled first."""

from typing import Annotated

import numpy as np
from fastapi import Query, Response
from sqlalchemy.orm import Session

from scenesift.controller.api.guard import Analyst, guarded_router
from scenesift.controller.api.services import Server
from scenesift.controller.api.writes import Outcome, Write
from scenesift.controller.inputs import SearchFields
from scenesift.model.library.content import tiling
from scenesift.model.library.people import history
from scenesift.model.retrieval.search.selection import selected
from scenesift.view.replies.searches import QueuedOut

router = guarded_router("search")


@router.post("/search/closer-look", response_model=QueuedOut)
def look_closer(
    fields: Annotated[SearchFields, Query()], _: Analyst, server: Server, write: Write
) -> Response:
    """Have the large photos that pass the filters tiled first, whether they match so far or not.

    One request takes the 5,000 that arrived last.
    """
    search, searcher = fields.search(), server.searcher
    with searcher.current() as db:
        within = searcher.taken(db, search) & selected(db, searcher.index, search)
        awaited = np.flatnonzero(within & searcher.index.tiles.awaited)

    def put_first(db: Session) -> Outcome:
        queued = tiling.put_first(db, server.features.encoder, awaited.tolist())
        history.note(db, photos=queued)
        return 200, QueuedOut(queued=queued)

    return write(put_first, fields.model_dump_json())
