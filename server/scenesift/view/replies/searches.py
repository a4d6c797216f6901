"""The bodies of replies to searches."""

from typing import Self

from pydantic import Field

from scenesift.model.retrieval.search.pages import Page
from scenesift.model.retrieval.search.pins import Pin
from scenesift.model.retrieval.search.query import Term
from scenesift.model.retrieval.search.searcher import ConceptScore
from scenesift.view.replies.base import Out
from scenesift.view.replies.photos import PhotoOut


class SearchOut(Out):
    total: int
    unlocated: int = Field(description="How many of `total` have no position.")
    searched: int = Field(description="How many photos passed the filters, matching or not.")
    awaiting_closer_look: int = Field(description="How many of `searched` still wait for tiles.")
    terms: list[Term]
    items: list[PhotoOut]
    next_cursor: str | None

    @classmethod
    def of(cls, page: Page, **more: object) -> Self:
        items = [PhotoOut.of(hit) for hit in page.hits]
        return cls.model_validate(vars(page) | {"items": items} | more)


class ConceptScoresOut(Out):
    concepts: list[ConceptScore]


class ByPhotoOut(SearchOut):
    concepts: list[ConceptScore]


class ConceptCountOut(Out):
    concept: str
    count: int


class ConceptCountsOut(Out):
    concepts: list[ConceptCountOut]


class PinsOut(Out):
    pins: list[Pin]


class QueuedOut(Out):
    queued: int = Field(description="How many photos now go first.")
