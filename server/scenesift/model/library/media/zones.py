"""The UTC offset that clocks showed at a place and time."""

from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from tzfpy import get_tz


def with_zone(taken_at: datetime, latitude: float | None, longitude: float | None) -> datetime:
    """Give a naive time the fixed offset of its position. The wall-clock time never changes."""
    if taken_at.tzinfo is not None or latitude is None or longitude is None:
        return taken_at
    # The zones' polygons stop just short of the poles and the antimeridian.
    name = get_tz(max(-179.9999, min(longitude, 179.9999)), max(-89.9999, min(latitude, 89.9999)))
    try:
        offset = ZoneInfo(name).utcoffset(taken_at) or timedelta()
    except (ZoneInfoNotFoundError, ValueError):
        return taken_at
    # Offsets from before standard time have seconds, which ISO 8601 cannot write.
    minutes = round(offset / timedelta(minutes=1))
    return taken_at.replace(tzinfo=timezone(timedelta(minutes=minutes)))
