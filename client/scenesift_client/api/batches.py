"""The calls about batches of photos, and about mending their times and positions."""

from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, Literal

from scenesift_client.api.connection import PATIENT, Connection, named


@dataclass(frozen=True)
class Adjustment:
    id: int
    kind: Literal["clock", "track"]
    summary: str
    photos: int


@dataclass(frozen=True)
class Batch:
    id: int
    name: str
    photos: int
    unlocated: int
    added_at: datetime
    added_by: str | None
    adjustments: tuple[Adjustment, ...]


class BatchCalls(Connection):
    def batches(self) -> list[Batch]:
        return self._list(Batch, "batches", "/batches")

    def shift_clock(self, batch_id: int, seconds: int) -> Adjustment:
        route = f"/batches/{batch_id}/clock"
        return self._call(Adjustment, "POST", route, json={"seconds": seconds}, timeout=PATIENT)

    def position_from_track(
        self,
        batch_id: int,
        path: Path,
        *,
        content: BinaryIO | None = None,
        utc_offset: str = "",
        replace: bool = False,
    ) -> Adjustment:
        """Position a batch from a GPX file, for which `content` may stand in.

        `utc_offset`, like "-05:00", is for photos with no zone. `replace` moves located photos too.
        """
        data = {"replace": str(replace)} | ({"utc_offset": utc_offset} if utc_offset else {})
        with nullcontext(content) if content else path.open("rb") as file:
            form = {"files": {"file": (named(path), file)}, "data": data, "timeout": PATIENT}
            return self._call(Adjustment, "POST", f"/batches/{batch_id}/track", **form)

    def undo_adjustment(self, adjustment_id: int) -> None:
        self.request("DELETE", f"/adjustments/{adjustment_id}", timeout=PATIENT)
