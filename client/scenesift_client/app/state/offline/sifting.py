"""Searching the kept photos, with no server: by concept, date, area, pin, mark and batch."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime

from scenesift_client.api import Area, Photo, Region, Search, Term
from scenesift_client.app.state.calls import NeedsConnectionError
from scenesift_client.app.state.map.viewport import holds
from scenesift_client.app.state.offline.pins import KEPT_PIN, cluster
from scenesift_client.app.state.offline.shelf import KeptPhoto, KeptSearch
from scenesift_client.app.state.offline.terms import parts_of, topic_of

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


def detected(kept: KeptPhoto) -> set[str]:
    return {score.concept for score in kept.scores or () if score.probability >= 0.5}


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
    for part, term in zip(parts_of(search.q), terms, strict=True):
        judged = [kept for kept in searches if part in parts_of(kept.q)]
        if not (judged or term.alternatives):
            raise NeedsConnectionError(f"Offline, search by concept: “{term.text}” is not one.")
        matches = {photo_id for kept in judged for photo_id in kept.photos}
        found = [kept for kept in found if _meets(kept, term, listed=kept.photo.id in matches)]

    wanted = [term for term in terms if not term.excluded]
    found.sort(key=lambda kept: _time(kept.photo), reverse=True)
    if search.sort == "best" and (wanted or search.like):
        within = [kept for kept in alike if set(parts_of(kept.q)) <= set(parts_of(search.q))]
        ranked = (kept for kept in within if kept.q or kept.like)
        closest = max(ranked, key=lambda kept: len(parts_of(kept.q)), default=None)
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


def _meets(kept: KeptPhoto, term: Term, *, listed: bool) -> bool:
    """`listed` is the server's word when it was kept, which only a person's answer outranks."""
    if not (term.alternatives and kept.scores):
        return listed
    answered = {score.concept for score in kept.scores if score.confirmed}
    settled = all(answered.issuperset(option.concepts) for option in term.alternatives)
    return (_probability(kept, term) >= 0.5) != term.excluded or (listed and not settled)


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
