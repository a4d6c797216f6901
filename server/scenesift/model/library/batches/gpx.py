"""Reading a GPX track, and finding where it was at given moments."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import BinaryIO, NamedTuple

import gpxpy
import numpy as np
from gpxpy.gpx import GPXException, GPXTrackSegment
from numpy.typing import NDArray

from scenesift.errors import TooLargeError, UnreadableFileError
from scenesift.model.library.content.intake import MAX_FILENAME_CHARACTERS, printable
from scenesift.model.library.places import EARTH_RADIUS_KM

MAX_TRACK_BYTES = 32 * 1024**2
# Between points further apart than either, the way that was taken is unknown.
MAX_GAP_SECONDS, MAX_GAP_METRES = 120, 5000
# Segments that overlap in time, as two teams' do, give a position only where they agree.
_AGREEING_METRES = 50
_IN_GAP = (
    "taken during a gap in the track "
    f"(between segments, or over {MAX_GAP_SECONDS // 60} min or {MAX_GAP_METRES // 1000} km)"
)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

Floats = NDArray[np.float64]


class Fix(NamedTuple):
    latitude: float
    longitude: float
    altitude_metres: float | None


@dataclass(frozen=True)
class Track:
    """A segment's rows are its points in order: time, latitude, longitude and altitude."""

    name: str
    segments: list[Floats]

    @cached_property
    def _periods(self) -> Floats:
        return np.array([(points[0, 0], points[-1, 0]) for points in self.segments]).T

    def locate(self, seconds: Floats) -> list[Fix | str]:
        """Give the position at each Unix time, or why there is none."""
        found, disputed = np.full((len(seconds), 3), np.nan), np.zeros(len(seconds), bool)
        (starts, ends), order = self._periods, seconds.argsort()
        firsts, lasts = (
            seconds[order].searchsorted(starts),
            seconds[order].searchsorted(ends, "right"),
        )
        for segment in np.flatnonzero(firsts < lasts):
            during = order[firsts[segment] : lasts[segment]]
            fixes = _interpolate(self.segments[segment], seconds[during])
            disputed[during] |= _metres(found[during], fixes) > _AGREEING_METRES
            found[during] = np.where(np.isnan(fixes), found[during], fixes)
        start, end = float(starts.min()), float(ends.max())
        outside = f"taken outside the track's time ({_clock(start)} to {_clock(end)} UTC)"

        def outcome(time: float, fix: list[float], is_disputed: bool) -> Fix | str:
            if not start <= time <= end:
                return outside
            if is_disputed:
                return "taken while the track is in two places"
            if np.isnan(fix[0]):
                return _IN_GAP
            return Fix(fix[0], fix[1], None if np.isnan(fix[2]) else round(fix[2], 1))

        return list(map(outcome, seconds.tolist(), found.round(7).tolist(), disputed.tolist()))


def read_track(file: BinaryIO, name: str) -> Track:
    content = file.read(MAX_TRACK_BYTES + 1)
    if len(content) > MAX_TRACK_BYTES:
        raise TooLargeError(f"The track is larger than the limit of {MAX_TRACK_BYTES >> 20} MiB.")
    try:
        # Only numbers are used, so a name in another encoding does no harm.
        gpx = gpxpy.parse(content.decode(json.detect_encoding(content), "replace").lstrip())
        segments = [_points(segment) for track in gpx.tracks for segment in track.segments]
    except (GPXException, ValueError) as error:
        raise UnreadableFileError(f"The file cannot be read as GPX. {error!s:.200}") from error
    if not (segments := [points for points in segments if len(points)]):
        raise UnreadableFileError("The file has no track points with a time and a position.")
    return Track(printable(name)[-MAX_FILENAME_CHARACTERS:] or "a track", segments)


def _points(segment: GPXTrackSegment) -> Floats:
    rows = [
        # GPX times are in UTC unless they say otherwise.
        (time.replace(tzinfo=time.tzinfo or UTC).timestamp(), p.latitude, p.longitude, p.elevation)
        for p in segment.points
        # A logger with no fix says so, or writes 0,0.
        if (time := p.time) and time.year in range(1970, 9999)
        if p.type_of_gpx_fix != "none" and (p.latitude or p.longitude)
        if abs(p.latitude) <= 90 and abs(p.longitude) <= 180
    ]
    points = np.array(rows, float).reshape(-1, 4)
    points[np.abs(points[:, 3]) > 100_000, 3] = np.nan
    return points[np.argsort(points[:, 0], kind="stable")]


def _interpolate(points: Floats, seconds: Floats) -> Floats:
    after = np.searchsorted(points[:, 0], seconds)
    before = np.where(points[after, 0] == seconds, after, after - 1)
    first, last = points[before], points[after]
    step = last - first
    step[:, 2] = _wrapped(step[:, 2])
    share = (seconds - first[:, 0]) / np.where(before == after, 1, step[:, 0])
    fixes: Floats = (first + step * share[:, None])[:, 1:]
    fixes[:, 1] = _wrapped(fixes[:, 1])
    is_far = _metres(first[:, 1:], last[:, 1:]) > MAX_GAP_METRES
    fixes[is_far | (step[:, 0] > MAX_GAP_SECONDS)] = np.nan
    return fixes


def _wrapped(longitudes: Floats) -> Floats:
    return (longitudes + 180) % 360 - 180


def _metres(here: Floats, there: Floats) -> Floats:
    north = there[:, 0] - here[:, 0]
    east = _wrapped(there[:, 1] - here[:, 1]) * np.cos(np.radians(here[:, 0]))
    return np.asarray(np.radians(np.hypot(north, east)) * EARTH_RADIUS_KM * 1000)


def _clock(seconds: float) -> str:
    return f"{_EPOCH + timedelta(seconds=seconds):%Y-%m-%d %H:%M}"
