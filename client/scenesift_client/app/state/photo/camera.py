"""Where the camera stood and which way it looked, in words."""

from scenesift_client.api import Photo

_SOURCES = {"camera": "its GPS", "person": "set by hand", "track": "GPX track"}
_POINTS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_STRAIGHT_DOWN_DEGREES, _LEVEL_DEGREES = -87, 3


def source_text(photo: Photo) -> str:
    source = photo.position_source or "source unknown"
    return _SOURCES.get(source, source)


def height_lines(photo: Photo) -> list[str]:
    heights = ((photo.height_metres, "take-off"), (photo.altitude_metres, "sea level"))
    return [
        f"{abs(round(metres)):,} m {'below' if round(metres) < 0 else 'above'} {datum}"
        for metres, datum in heights
        if metres is not None
    ]


def direction_lines(photo: Photo) -> list[str]:
    lines = []
    if (heading := photo.heading_degrees) is not None:
        lines.append(f"Facing {_POINTS[round(heading / 45) % 8]}, {round(heading) % 360}°")
    if (pitch := photo.pitch_degrees) is not None:
        if pitch <= _STRAIGHT_DOWN_DEGREES:
            lines.append("Straight down")
        elif abs(pitch) < _LEVEL_DEGREES:
            lines.append("Held level")
        else:
            lines.append(f"Tilted {abs(pitch):.0f}° {'down' if pitch < 0 else 'up'}")
    return lines
