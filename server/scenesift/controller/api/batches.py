"""Routes that list batches, and adjust their times and positions."""

import hashlib
from typing import Annotated

from fastapi import Form, Response, UploadFile
from pydantic import Field, StrictInt
from sqlalchemy.orm import Session

from scenesift.controller.api.guard import Analyst, guarded_router
from scenesift.controller.api.services import Server
from scenesift.controller.api.writes import Outcome, Write
from scenesift.controller.inputs import RowId
from scenesift.model.library.batches import clock, gpx, positioning, records, undoing
from scenesift.model.library.fields import Line, Strict
from scenesift.view.replies.batches import AdjustmentOut, BatchesOut

router = guarded_router("batches")


class Shift(Strict):
    seconds: StrictInt = Field(description="Added to each time: positive if the clock was slow.")


class TrackUpload(Strict):
    file: UploadFile
    utc_offset: Line = Field("", description="Such as -05:00, for photos that record no zone.")
    replace: bool = Field(False, description="Replace positions too, unless a person set them.")


@router.get("/batches")
def list_batches(server: Server) -> BatchesOut:
    """List the batches, newest first. Flagged photos are not counted."""
    with server.library.database.reading() as db:
        return BatchesOut.model_validate({"batches": records.list_batches(db)})


@router.post("/batches/{batch_id}/clock", status_code=201, response_model=AdjustmentOut)
def shift_clock(batch_id: RowId, body: Shift, user: Analyst, write: Write) -> Response:
    """Move the time of each photo, except those that a person has set."""

    def shift(db: Session) -> Outcome:
        made = clock.shift_clock(db, batch_id, body.seconds, user=user)
        return 201, AdjustmentOut.model_validate(made)

    return write(shift, body.seconds)


@router.post("/batches/{batch_id}/track", status_code=201, response_model=AdjustmentOut)
def position_from_track(
    batch_id: RowId,
    upload: Annotated[TrackUpload, Form(media_type="multipart/form-data")],
    user: Analyst,
    server: Server,
    write: Write,
) -> Response:
    """Give each photo the position that a GPX track had when it was taken."""
    zone = positioning.parse_offset(upload.utc_offset)
    track = gpx.read_track(upload.file.file, upload.file.filename or "")

    def position(db: Session) -> Outcome:
        made = positioning.position_from_track(
            db, server.library, batch_id, track, zone=zone, replace=upload.replace, user=user
        )
        return 201, AdjustmentOut.model_validate(made)

    digest = hashlib.sha256(b"".join(points.tobytes() for points in track.segments)).hexdigest()
    return write(position, digest, upload.utc_offset, upload.replace)


@router.delete("/adjustments/{adjustment_id}", status_code=204)
def undo_adjustment(adjustment_id: RowId, _: Analyst, server: Server, write: Write) -> Response:
    """Take back a shift or a track. What people have corrected since stays."""

    def undo(db: Session) -> Outcome:
        undoing.undo_adjustment(db, server.library, adjustment_id)
        return 204, None

    return write(undo)
