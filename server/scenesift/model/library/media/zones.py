"""The UTC offset that clocks showed at a place and time."""

from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from tzfpy import get_tz


def with_zone(taken_at: datetime, latitude: float | None, longitude: float | None) -> datetime:
    """Give a naive time the fixed offset of its position. The wall-clock time never changes."""
    if taken_at.tzinfo is not None or not (zone := _zone_at(latitude, longitude)):
        return taken_at
    return taken_at.replace(tzinfo=_fixed(zone.utcoffset(taken_at)))


def in_zone(instant: datetime, latitude: float | None, longitude: float | None) -> datetime:
    """Give an instant as clocks showed it at a position, or with none in UTC."""
    zone = _zone_at(latitude, longitude) or UTC
    return instant.astimezone(_fixed(instant.astimezone(zone).utcoffset()))


def _zone_at(latitude: float | None, longitude: float | None) -> ZoneInfo | None:
    if latitude is None or longitude is None:
        return None
    # The zones' polygons stop just short of the poles and the antimeridian.
    name = get_tz(max(-179.9999, min(longitude, 179.9999)), max(-89.9999, min(latitude, 89.9999)))
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError):
        return None


def _fixed(offset: timedelta | None) -> timezone:
    # Offsets from before standard time have seconds, which ISO 8601 cannot write.
    return timezone(timedelta(minutes=round((offset or timedelta()) / timedelta(minutes=1))))
