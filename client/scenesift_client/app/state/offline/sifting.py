"""Searching the kept photos, with no server: by concept, date, area, pin, mark and batch."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime
from itertools import product

from scenesift_client.api import Area, Concept, Photo, Pin, Region, Search, Term
from scenesift_client.api.models import Reading
from scenesift_client.app.state.calls import NeedsConnectionError
from scenesift_client.app.state.map.viewport import TILE_SIZE, project
from scenesift_client.app.state.offline.shelf import KeptPhoto, KeptSearch

KEPT_PIN = "kept/"
_PIN_SPACING = 56
# The filters that only the server can apply, with their names for the user.
_SERVERS_OWN = {
    "confirmed": "Confirmed only",
    "reviewed": "Reviewed or not",
    "district": "A district",
    "new_since": "New only",
}


def name_of(search: Search) -> str:
    """Tell searches apart by which photos they find, whatever the order."""
    return repr(replace(search, sort="best", stack=False).parameters())


def topic_of(search: Search) -> str:
    """Tell searches apart as verdicts do."""
    return repr((sorted(_parts(search.q)), search.like))


def detected(kept: KeptPhoto) -> set[str]:
    return {score.concept for score in kept.scores or () if score.probability >= 0.5}


def read_terms(q: str, concepts: Sequence[Concept]) -> tuple[Term, ...]:
    """A term that is not made of concepts' names and synonyms has no alternatives."""
    names = {_plain(word): c.name for c in concepts for word in (*c.synonyms, c.name)}
    terms = []
    for part in _split(q):
        text = part.removeprefix("-")
        options = re.split(r"\s+or\s+", text, flags=re.IGNORECASE)
        readings = tuple(Reading(option, _concepts_in(option, names)) for option in options)
        known = all(reading.concepts for reading in readings)
        terms.append(Term(text, text != part, readings if known else ()))
    return tuple(terms)


def sift(
    search: Search,
    terms: Sequence[Term],
    photos: Iterable[KeptPhoto],
    searches: Sequence[KeptSearch],
) -> list[KeptPhoto]:
    """List the matches, best first. The server's judgement stands wherever a kept search has it."""
    alike = [kept for kept in searches if (kept.like and kept.like.id) == search.like]
    if not searches or search.less_likely or search.stack_of or (search.like and not alike):
        raise NeedsConnectionError
    found = _as_the_server_had_it(search, [k for k in photos if passes(k.photo, search)], alike)
    if search.like:
        similar = {photo_id for kept in alike for photo_id in kept.photos}
        found = [kept for kept in found if kept.photo.id in similar]
    for part, term in zip(_parts(search.q), terms, strict=True):
        judged = [kept for kept in searches if part in _parts(kept.q)]
        if not (judged or term.alternatives):
            raise NeedsConnectionError(f"Offline, search by concept: “{term.text}” is not one.")
        matches = {photo_id for kept in judged for photo_id in kept.photos}
        found = [
            kept
            for kept in found
            if kept.photo.id in matches
            or (term.alternatives and (_probability(kept, term) >= 0.5) != term.excluded)
        ]

    wanted = [term for term in terms if not term.excluded]
    found.sort(key=lambda kept: _time(kept.photo), reverse=True)
    if search.sort == "best" and (wanted or search.like):
        within = [kept for kept in alike if set(_parts(kept.q)) <= set(_parts(search.q))]
        ranked = (kept for kept in within if kept.q or kept.like)
        closest = max(ranked, key=lambda kept: len(_parts(kept.q)), default=None)
        places = {id_: place for place, id_ in enumerate(closest.photos if closest else ())}
        found.sort(key=lambda kept: -math.prod(_probability(kept, term) for term in wanted))
        found.sort(key=lambda kept: places.get(kept.photo.id, len(places)))
    if search.pin:
        if not search.pin.startswith(KEPT_PIN):
            raise NeedsConnectionError
        clusters = cluster([kept.photo for kept in found], int(search.pin.split("/")[1]))
        inside = next((ids for pin, ids in clusters if pin.id == search.pin), set())
        found = [kept for kept in found if kept.photo.id in inside]
    return found


def regions(search: Search, searches: Sequence[KeptSearch]) -> dict[int, Region]:
    """Give the parts that matched, which are known only for the words that were kept."""
    alike = (kept for kept in searches if topic_of(kept.search) == topic_of(search))
    return {id_: region for kept in alike for id_, region in kept.regions.items()}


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


def holds(area: Area, latitude: float | None, longitude: float | None) -> bool:
    if latitude is None or longitude is None or not area.south <= latitude <= area.north:
        return False
    if area.west <= area.east:
        return area.west <= longitude <= area.east
    return longitude >= area.west or longitude <= area.east


def _as_the_server_had_it(
    search: Search, found: list[KeptPhoto], searches: Sequence[KeptSearch]
) -> list[KeptPhoto]:
    """Apply the server's own filters from a search that was kept with them, and no narrower."""
    used = [words for name, words in _SERVERS_OWN.items() if getattr(search, name) is not None]
    if not used:
        return found
    asked = replace(search, sort="best", stack=False).parameters()
    for kept in searches:
        had = replace(kept.search, sort="best").parameters()
        same = all(had.get(name) == asked.get(name) for name in _SERVERS_OWN)
        # What counts as confirmed depends on the words.
        if not kept.q and search.confirmed is None:
            del had["q"]
        if same and had.items() <= asked.items():
            listed = set(kept.photos)
            return [
                each
                for each in found
                if each.photo.id in listed and not (search.reviewed is False and _is_reviewed(each))
            ]
    raise NeedsConnectionError(f"“{used[0]}” works offline only in a search that was kept with it.")


def _is_reviewed(kept: KeptPhoto) -> bool:
    photo = kept.photo
    return any((kept.answered, kept.verdicts, photo.priority, photo.priority_note, photo.damage))


def _split(q: str) -> list[str]:
    return [part for part in map(str.strip, re.split(r",|\s(?=-)", q)) if part.strip("-")]


def _parts(q: str) -> list[str]:
    return [_plain(part) for part in _split(q)]


def _plain(text: str) -> str:
    return " ".join(word.removesuffix("s") for word in text.casefold().replace('"', "").split())


def _concepts_in(text: str, names: dict[str, str]) -> tuple[str, ...]:
    """Read the text as concepts, longer names first. Give none if any word is left over."""
    words, concepts = _plain(text).split(), []
    while words:
        lengths = range(len(words), 0, -1)
        if not (length := next((n for n in lengths if " ".join(words[:n]) in names), 0)):
            return ()
        concepts.append(names[" ".join(words[:length])])
        words = words[length:]
    return tuple(concepts)


def _probability(kept: KeptPhoto, term: Term) -> float:
    scores = {score.concept: score.probability for score in kept.scores or ()}
    each = (min(scores.get(name, 0) for name in option.concepts) for option in term.alternatives)
    return max(each, default=1)


def _time(photo: Photo) -> tuple[float, int]:
    if (taken := photo.taken_at) is None:
        return -math.inf, photo.id
    return (taken - datetime(1970, 1, 1, tzinfo=taken.tzinfo and UTC)).total_seconds(), photo.id


def _compare(taken: datetime, bound: date | str) -> float:
    """Be negative before the bound, and positive after. docs/searching.md has the rules."""
    if isinstance(bound, str):
        bound = _read_time(bound)
    if not isinstance(bound, datetime):
        return (taken.date() - bound).days
    if not (taken.tzinfo and bound.tzinfo):
        taken, bound = taken.replace(tzinfo=None), bound.replace(tzinfo=None)
    return (taken - bound).total_seconds()


def _read_time(text: str) -> date:
    with suppress(ValueError):
        return date.fromisoformat(text)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    raise NeedsConnectionError


def passes(photo: Photo, search: Search) -> bool:
    """Apply the filters that need only the photo."""
    for time, bound, sign in (
        (photo.taken_at, search.start, 1),
        (photo.taken_at, search.end, -1),
        (photo.added_at, search.arrived_from, 1),
        (photo.added_at, search.arrived_to, -1),
    ):
        if bound and (time is None or sign * _compare(time, bound) < 0):
            return False
    area = search.bbox
    if isinstance(area, str):
        area = Area(*map(float, area.split(",")))
    return (
        (not area or holds(area, photo.latitude, photo.longitude))
        and (not search.incident or search.incident in photo.incidents)
        and search.located in (None, photo.latitude is not None)
        and search.priority in (None, photo.priority)
        and (not search.damage or photo.damage in search.damage)
        and search.batch in (None, photo.batch)
    )
