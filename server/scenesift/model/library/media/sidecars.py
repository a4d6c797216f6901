"""The files that describe a photo or a clip from beside it, told apart by their content."""

from collections.abc import Callable
from datetime import timedelta

from scenesift.errors import UnreadableFileError
from scenesift.model.library.media.flight_log import FlightLog, is_flight_log
from scenesift.model.library.media.values import Fields
from scenesift.model.library.media.xmp import read_xmp

# A flight log grows by about 1 MiB a minute at 60 frames a second.
MAX_SIDECAR_BYTES = 128 * 1024**2

# What a sidecar says of the frame at an offset, or of a still picture for None.
Sidecar = Callable[[float | None], Fields]


def read_sidecar(content: bytes) -> Sidecar:
    """Raise `UnreadableFileError` with the reason if it cannot be used."""
    if len(content) > MAX_SIDECAR_BYTES:
        raise UnreadableFileError(f"It is over the limit of {MAX_SIDECAR_BYTES >> 20} MiB.")
    if is_flight_log(content):
        log = FlightLog(content)
        return lambda offset_seconds: {} if offset_seconds is None else log.at(offset_seconds)
    fields = read_xmp(content)
    return lambda offset_seconds: at_offset(fields, offset_seconds)


def at_offset(fields: Fields, offset_seconds: float | None) -> Fields:
    """Turn a whole clip's fields into one frame's: its time is that much after the start."""
    if offset_seconds and fields.get("taken_at"):
        return fields | {"taken_at": fields["taken_at"] + timedelta(seconds=int(offset_seconds))}
    return fields
