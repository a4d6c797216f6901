"""What an export or a report says of the search that it came from."""

from dataclasses import asdict
from datetime import UTC, date, datetime

from scenesift.model.retrieval.search.filters import Search
from scenesift.model.retrieval.search.results import Results
from scenesift.view.wording import counted, listed, moment, read_as

POSITIONS = "A position is where the camera was, and not where the things in view are."
_SCOPES = {"all": "Unlikely matches are included", "less_likely": "Only unlikely matches"}


def search_facts(results: Results) -> dict[str, str]:
    """Give a heading and a line for each part of the search, and for when it was run."""
    search, reading = results.search, read_as(map(asdict, results.terms))
    facts = {
        "Search": search.q.strip() or "All photos",
        "Read as": reading if reading != search.q.strip() else None,
        "Similar to": None if search.like is None else f"Photo {search.like}",
        "Incident": results.incident,
        "Period": _period(search.start, search.end) or "Any time",
        "District": results.district,
        "Area": _area(search),
        "Batch": results.batch,
        "Arrived": _period(*map(_in_utc, (search.arrived_from, search.arrived_to))),
        "Only": _marks(search),
        "Cut-off": None if results.scores is None else _SCOPES.get(search.scope),
        "Made": moment(datetime.now(UTC)),
    }
    return {heading: line for heading, line in facts.items() if line}


def describe(results: Results) -> list[str]:
    return [
        f"{counted(len(results), 'photo')}, {results.unlocated:,} without a position.",
        *(f"{heading}: {line}" for heading, line in search_facts(results).items()),
        "Confirmed keywords, priority and damage grades were given by a person. "
        "Estimated keywords are SceneSift's own.",
        POSITIONS,
        *awaiting_closer_look(results),
    ]


def awaiting_closer_look(results: Results) -> list[str]:
    if not results.awaiting or results.scores is None:
        return []
    photos = counted(results.awaiting, "large photo")
    return [f"Searched only as whole frames so far, which can miss small things: {photos}."]


def _in_utc(bound: date | datetime | None) -> date | datetime | None:
    return bound.replace(tzinfo=bound.tzinfo or UTC) if isinstance(bound, datetime) else bound


def _period(start: date | datetime | None, end: date | datetime | None) -> str | None:
    if start and end:
        return " to ".join(dict.fromkeys([moment(start), moment(end)]))
    if start:
        return f"From {moment(start)}"
    return f"Up to {moment(end)}" if end else None


def _marks(search: Search) -> str:
    def either(wanted: bool | None, yes: str, no: str) -> str | None:
        return None if wanted is None else yes if wanted else no

    return listed(
        [
            either(search.priority, "Marked priority", "Not marked priority"),
            f"Damage graded {' or '.join(search.damage)}" if search.damage else None,
            either(search.confirmed, "Confirmed by a person", "Not confirmed"),
            either(search.reviewed, "Reviewed", "Not yet reviewed"),
            None if search.new_since is None else "New since the saved search was last opened",
        ]
    )


def _area(search: Search) -> str:
    parts = []
    if area := search.area:
        parts.append(
            f"Latitude {area.south}° to {area.north}°, longitude {area.west}° to {area.east}°"
        )
    if search.pin:
        parts.append("One pin of the map")
    if search.located is not None:
        parts.append(f"Only photos {'with' if search.located else 'without'} a position")
    return listed(parts)
