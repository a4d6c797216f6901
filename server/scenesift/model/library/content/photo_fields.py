"""Setting a photo's fields. A person's edit outranks a catalogue, then a sidecar, then the file."""

from collections.abc import Collection, Mapping
from datetime import datetime, time, timedelta
from typing import Any

from scenesift.model.library import media
from scenesift.model.library.library import Library
from scenesift.model.library.schema import Photo, PositionSource
from scenesift.model.library.words import searchable_words

_POSITION = {"latitude", "longitude"}
# About a metre.
_SAME_DEGREES = 1e-5
# In `given`, it marks a frame that a flight log placed, which says more than its clip's one row.
_TRACKED = "flight_log"


def describe(
    library: Library,
    photo: Photo,
    fields: Mapping[str, Any],
    *,
    source: PositionSource,
    sidecar: media.Sidecar | None,
    edited: Collection[str],
    replace: bool,
) -> None:
    """Apply what came with the photo's file. Without `replace`, `fields` only fill blanks."""
    given = {
        name: value
        for name, value in fields.items()
        if name not in edited and (replace or getattr(photo, name) in (None, []))
    }
    if sidecar:
        told = sidecar(photo.offset_seconds)
        is_logged = "latitude" in told and "latitude" not in sidecar(None)
        if is_logged:
            photo.given = sorted({*photo.given, _TRACKED} - _POSITION)
        told = {
            name: told[name] for name in told.keys() - {*edited, *photo.given, "position_source"}
        }
        # Editors copy the camera's time into a sidecar, often without its offset.
        if not photo.utc_clock and told.get("taken_at", False) == photo.local_time:
            del told["taken_at"]
        teller = PositionSource.FLIGHT_LOG if is_logged else PositionSource.SIDECAR
        set_fields(library, photo, told, teller)
    # Spreadsheets write 0,0 for an unknown position, which must not erase a known one.
    if _TRACKED in photo.given or (given.get("latitude"), given.get("longitude")) == (0, 0):
        given = {name: value for name, value in given.items() if name not in _POSITION}
    if _is_just_its_day(given.get("taken_at"), photo):
        del given["taken_at"]
    set_fields(library, photo, media.at_offset(given, photo.offset_seconds), source)
    photo.given = sorted({*photo.given, *given})


def _is_just_its_day(given: datetime | None, photo: Photo) -> bool:
    """A catalogue's day with no time arrives as midnight, and the photo's own time says more."""
    if given is None or photo.local_time is None:
        return False
    start = photo.local_time - timedelta(seconds=int(photo.offset_seconds or 0))
    return given == datetime.combine(start.date(), time())


def set_fields(
    library: Library, photo: Photo, fields: Mapping[str, Any], source: PositionSource
) -> None:
    """Set the fields, then all that follows from them. A position that moves is `source`'s."""
    # Editors copy the camera's position into a sidecar or a catalogue, often rounded.
    if any(_moves(getattr(photo, name), fields[name]) for name in _POSITION & fields.keys()):
        photo.position_source = source
    if photo.offset_from_position:
        photo.utc_offset_seconds = None
    for name, value in fields.items():
        setattr(photo, name, value)
    if "taken_at" in fields:
        photo.utc_clock = False
    photo.offset_from_position = photo.utc_offset_seconds is None
    follow_position(library, photo)


def _moves(old: float | None, new: float | None) -> bool:
    return old is None or new is None or abs(new - old) > _SAME_DEGREES


def follow_position(library: Library, photo: Photo) -> None:
    """Work out the time zone, the place and the words."""
    if (photo.latitude, photo.longitude) == (0, 0):
        photo.latitude = photo.longitude = None
    if photo.latitude is None or photo.longitude is None:
        town = photo.position_source = None
    else:
        town = library.places.nearest(photo.latitude, photo.longitude)
    photo.place = town.name if town else None
    follow_zone(photo)
    texts = [photo.file.filename, photo.subject, photo.description, *photo.tags]
    photo.words = searchable_words(texts, (town.name, town.region, town.country) if town else ())


def follow_zone(photo: Photo) -> None:
    if photo.offset_from_position:
        photo.utc_offset_seconds = None
    if taken_at := photo.taken_at:
        zoned = media.in_zone if photo.utc_clock else media.with_zone
        photo.taken_at = zoned(taken_at, photo.latitude, photo.longitude)
