"""Positioning a batch's photos from a track, by the times at which they were taken."""

import re
from collections.abc import Sequence
from datetime import timedelta, timezone
from typing import Any

import numpy as np
from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import Session

from scenesift.errors import InvalidInputError
from scenesift.model.library.batches.adjusting import NO_TIME, Outcome, adjust, held_by, in_parts
from scenesift.model.library.batches.gpx import Fix, Track
from scenesift.model.library.batches.records import total_shift
from scenesift.model.library.content.corrections import AdjustmentKind
from scenesift.model.library.content.photo_fields import follow_position
from scenesift.model.library.library import Library
from scenesift.model.library.schema import AdjustedPhoto, Adjustment, Photo, PositionSource, User

_POSITION = ("latitude", "longitude", "position_source", "altitude_metres")
_REPLACED = (*_POSITION, "took_offset", "utc_offset_seconds")


def parse_offset(text: str) -> timezone | None:
    if not text:
        return None
    if not (parts := re.fullmatch(r"([+-]?)(0?\d|1[0-4])(?::?([0-5]\d))?", text.strip(), re.ASCII)):
        raise InvalidInputError(f'"{text:.40}" is not a UTC offset. Write -05:00, or 0 for UTC.')
    offset = timedelta(hours=int(parts[2]), minutes=int(parts[3] or 0))
    return timezone(-offset if parts[1] == "-" else offset)


def position_from_track(
    db: Session,
    library: Library,
    batch_id: int,
    track: Track,
    *,
    zone: timezone | None,
    replace: bool,
    user: User,
) -> Adjustment:
    """`zone` is that of the camera's clock, for the photos that do not record one."""
    lent = select(AdjustedPhoto.photo_id).filter_by(took_offset=True).join(Adjustment)
    borrowers = set(db.scalars(lent.where(Adjustment.batch_id == batch_id)))

    def takes_zone(photo: Photo) -> bool:
        return zone is not None and (photo.offset_from_position or photo.id in borrowers)

    def instant(photo: Photo) -> float | str:
        if photo.position_source == PositionSource.PERSON:
            return "whose position a person had set"
        if photo.latitude is not None and not replace:
            return "with a position already"
        if (time := photo.taken_at) is None:
            return NO_TIME
        time = time.replace(tzinfo=zone) if takes_zone(photo) else time
        return (
            time.timestamp() if time.tzinfo else "with no time zone (give the clock's UTC offset)"
        )

    def place(photo: Photo, fix: Fix | str) -> Outcome:
        if isinstance(fix, str):
            return fix
        before = {name: getattr(photo, name) for name in _POSITION}
        before["took_offset"] = takes_zone(photo)
        before["utc_offset_seconds"] = photo.utc_offset_seconds if photo.id in borrowers else None
        if zone and takes_zone(photo):
            _set_offset(photo, int(zone.utcoffset(None).total_seconds()))
        # The logger may have stayed on the ground while the camera flew.
        if photo.altitude_metres is None or photo.position_source == PositionSource.TRACK:
            photo.altitude_metres = fix.altitude_metres
        photo.latitude, photo.longitude = fix.latitude, fix.longitude
        photo.position_source = PositionSource.TRACK
        follow_position(library, photo)
        return before

    def change(photos: Sequence[Photo]) -> list[Outcome]:
        instants = [instant(photo) for photo in photos]
        fixes = iter(track.locate(np.array([t for t in instants if not isinstance(t, str)])))
        found = (each if isinstance(each, str) else next(fixes) for each in instants)
        return list(map(place, photos, found))

    shifted = total_shift(db.scalars(select(Adjustment).filter_by(batch_id=batch_id)))
    adjustment = Adjustment(
        batch_id=batch_id, kind=AdjustmentKind.TRACK, shift_seconds=shifted, made_by=user.id
    )
    return adjust(db, adjustment, change, wording=("Positioned", f"from {track.name}"))


def _set_offset(photo: Photo, seconds: int | None) -> None:
    photo.utc_offset_seconds, photo.offset_from_position = seconds, seconds is None


def undo_track(db: Session, library: Library, adjustment: Adjustment) -> None:
    """Where a later track has replaced this one, that one inherits what there is to go back to."""
    for photos in in_parts(db, held_by(adjustment)):
        own, next_later = _replaced(db, adjustment, [photo.id for photo in photos])
        heirs = []
        for photo in photos:
            before = own[photo.id]
            if heir := next_later.get(photo.id):
                inherited = _REPLACED if before["took_offset"] else _POSITION
                heirs.append(heir | {name: before[name] for name in inherited})
                continue
            for name in _POSITION:
                setattr(photo, name, before[name])
            if before["took_offset"]:
                _set_offset(photo, before["utc_offset_seconds"])
            follow_position(library, photo)
        if heirs:
            row = update(AdjustedPhoto).filter_by(
                adjustment_id=bindparam("by"), photo_id=bindparam("of")
            )
            db.connection().execute(row, heirs)


_ByPhoto = dict[int, dict[str, Any]]


def _replaced(db: Session, adjustment: Adjustment, ids: list[int]) -> tuple[_ByPhoto, _ByPhoto]:
    """Give what this track replaced, and what the next one to position each photo did."""
    since = select(Adjustment.id).filter_by(batch_id=adjustment.batch_id, kind=adjustment.kind)
    rows = select(AdjustedPhoto.adjustment_id.label("by"), AdjustedPhoto.photo_id.label("of"))
    rows = rows.add_columns(*(getattr(AdjustedPhoto, name) for name in _REPLACED)).where(
        AdjustedPhoto.photo_id.in_(ids),
        AdjustedPhoto.adjustment_id.in_(since.where(Adjustment.id >= adjustment.id)),
    )
    own: _ByPhoto = {}
    later: _ByPhoto = {}
    for row in db.execute(rows.order_by(AdjustedPhoto.adjustment_id)).mappings():
        (own if row["by"] == adjustment.id else later).setdefault(row["of"], dict(row))
    return own, later
