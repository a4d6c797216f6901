"""The bodies of replies about batches."""

from pydantic import Field

from scenesift.model.library.content.corrections import AdjustmentKind
from scenesift.view.replies.base import Out, Utc


class AdjustmentOut(Out):
    id: int
    kind: AdjustmentKind
    summary: str = Field(description="What it did, and how many photos it left and why.")
    photos: int = Field(description="How many it changed.")


class BatchOut(Out):
    id: int
    name: str
    photos: int
    unlocated: int
    added_at: Utc
    added_by: str | None
    adjustments: list[AdjustmentOut] = Field(description="Those not undone, oldest first.")


class BatchesOut(Out):
    batches: list[BatchOut]
