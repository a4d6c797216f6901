"""Clustering the kept photos into pins."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import product

from scenesift_client.api import Photo, Pin
from scenesift_client.app.state.map.viewport import TILE_SIZE, project

KEPT_PIN = "kept/"
_PIN_SPACING = 56


def cluster(photos: Iterable[Photo], zoom: int) -> list[tuple[Pin, set[int]]]:
    """Give pins with their photos. A photo joins a pin that it would crowd, or else starts one."""
    scale = TILE_SIZE * 2**zoom / _PIN_SPACING
    cells: defaultdict[tuple[int, int], list[tuple[tuple[float, float], list[Photo]]]]
    cells = defaultdict(list)
    groups = []
    for photo in sorted(photos, key=lambda photo: photo.id):
        if photo.latitude is None or photo.longitude is None:
            continue
        x, y = (part * scale for part in project(photo.latitude, photo.longitude))
        around = product(range(int(x) - 1, int(x) + 2), range(int(y) - 1, int(y) + 2))
        near = (pin for cell in around for pin in cells.get(cell, ()))
        members = next((members for at, members in near if math.dist(at, (x, y)) < 1), None)
        if members is None:
            members = []
            cells[int(x), int(y)].append(((x, y), members))
            groups.append((photo.latitude, photo.longitude, members))
        members.append(photo)
    pins = []
    for latitude, longitude, members in sorted(groups, key=lambda group: -len(group[2])):
        places = Counter(photo.place for photo in members)
        place = members[0].place if len(places) == 1 else None
        pin = Pin(
            f"{KEPT_PIN}{zoom}/{members[0].id}", latitude, longitude, len(members), place, 0, None
        )
        pins.append((pin, {photo.id for photo in members}))
    return pins
