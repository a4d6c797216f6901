"""Taking back an adjustment, whichever others came before or after it."""

from sqlalchemy.orm import Session

from scenesift.errors import NotFoundError
from scenesift.model.library.batches.adjusting import note_in_history
from scenesift.model.library.batches.clock import undo_shift
from scenesift.model.library.batches.positioning import undo_track
from scenesift.model.library.content.corrections import AdjustmentKind
from scenesift.model.library.library import Library
from scenesift.model.library.schema import Adjustment


def undo_adjustment(db: Session, library: Library, adjustment_id: int) -> None:
    adjustment = db.get(Adjustment, adjustment_id)
    if adjustment is None:
        raise NotFoundError(f"There is no adjustment {adjustment_id}. It may have been undone.")
    if adjustment.kind == AdjustmentKind.CLOCK:
        undo_shift(db, adjustment)
    else:
        undo_track(db, library, adjustment)
    note_in_history(db, adjustment)
    db.delete(adjustment)
