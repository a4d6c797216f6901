"""Cutting a ranking into pages of photos, with their keywords."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sqlalchemy.orm import Session

from scenesift.model.library.content import photos
from scenesift.model.library.content.tiles import regions_of
from scenesift.model.library.media.parts import Region
from scenesift.model.library.schema import Photo
from scenesift.model.retrieval.memory.columns import Ids
from scenesift.model.retrieval.memory.index import Index
from scenesift.model.retrieval.memory.scan import Scores, probabilities
from scenesift.model.retrieval.search.query import Term
from scenesift.model.retrieval.search.rankings import Ranking
from scenesift.model.retrieval.search.stacks import Stacks
from scenesift.model.retrieval.stages import stage

MAX_KEYWORDS = 8


@dataclass(frozen=True)
class Hit:
    photo: Photo
    score: float | None
    keywords: list[str]
    stack_size: int = 1
    # The part that matched, where that was not the whole frame.
    region: Region | None = None
    # The other frames of the stack that it leads.
    twins: tuple[int, ...] = ()


@dataclass(frozen=True)
class Page:
    total: int
    unlocated: int
    searched: int
    awaiting_closer_look: int
    terms: tuple[Term, ...]
    hits: list[Hit]
    # Where the next page starts after, if there is one.
    last_key: int | None
    next_cursor: str | None = None


class Pager:
    def __init__(self, index: Index) -> None:
        self._index = index

    @stage("page")
    def cut(
        self,
        db: Session,
        ranking: Ranking,
        terms: tuple[Term, ...],
        limit: int,
        *,
        stack: bool = False,
        last_key: int | None = None,
    ) -> Page:
        """Take the page after `last_key`, leaving out photos deleted or flagged since."""
        columns, ids = self._index.columns, ranking.ids
        present = columns.exists[ids]
        ahead = np.flatnonzero(present if last_key is None else present & (ranking.keys < last_key))
        stacks = Stacks(self._index, ranking) if stack else None
        found = stacks.leading(ahead, limit + 1) if stacks else ranking.top(limit + 1, among=ahead)
        places = found[:limit]
        scores = None if ranking.scores is None else ranking.scores[places]
        regions = regions_of(db, self._index.encoder, ids[places], ranking.views[places])
        hits = [
            replace(hit, region=region)
            for hit, region in zip(self.hits(db, ids[places], scores), regions, strict=True)
        ]
        if stacks:
            members = [stacks.members(hit.photo.id) for hit in hits]
            hits = [
                replace(hit, stack_size=len(frames), twins=tuple(frames[1:]))
                for hit, frames in zip(hits, members, strict=True)
            ]
        return Page(
            total=int(np.count_nonzero(present)),
            unlocated=int(np.count_nonzero(present & np.isnan(columns.latitude[ids]))),
            searched=ranking.searched,
            awaiting_closer_look=ranking.awaiting,
            terms=terms,
            hits=hits,
            last_key=int(ranking.keys[places[-1]]) if len(found) > limit else None,
        )

    def hits(self, db: Session, ids: Ids, scores: Scores | None) -> list[Hit]:
        shown: Sequence[float | None] = (
            [None] * len(ids) if scores is None else probabilities(scores).round(6).tolist()
        )
        names, table = list(self._index.concepts.by_name), self._index.concepts.table(ids)
        strongest = np.argsort(-table, axis=1, kind="stable")[:, :MAX_KEYWORDS].tolist()
        keywords = [
            [names[column] for column in order if row[column] > 0]
            for order, row in zip(strongest, table.tolist(), strict=True)
        ]
        loaded = photos.load_photos(db, ids.tolist())
        return [Hit(*parts) for parts in zip(loaded, shown, keywords, strict=True)]
