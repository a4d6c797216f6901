"""What an export or a report says of the search that it came from."""

from dataclasses import asdict
from datetime import UTC, datetime

from scenesift.model.retrieval.search.filters import Search
from scenesift.model.retrieval.search.results import Results
from scenesift.view.wording import counted, moment, read_as

_SCOPES = {"all": "Unlikely matches are included", "less_likely": "Only unlikely matches"}


def search_facts(results: Results) -> dict[str, str]:
    """Give a heading and a line for each part of the search, and for when it was run."""
    search, reading = results.search, read_as(map(asdict, results.terms))
    facts = {
        "Search": search.q.strip() or "All photos",
        "Read as": reading if reading != search.q.strip() else None,
        "Similar to": None if search.like is None else f"Photo {search.like}",
        "Incident": results.incident,
        "Period": _period(search),
        "Area": _area(search),
        "Cut-off": None if results.scores is None else _SCOPES.get(search.scope),
        "Made": moment(datetime.now(UTC)),
    }
    return {heading: line for heading, line in facts.items() if line}


def describe(results: Results) -> list[str]:
    return [
        f"{counted(len(results), 'photo')}, {results.unlocated:,} without a position.",
        *(f"{heading}: {line}" for heading, line in search_facts(results).items()),
        "Confirmed keywords were given by a person. Estimated keywords are SceneSift's own.",
    ]


def _period(search: Search) -> str:
    if search.start and search.end:
        return " to ".join(dict.fromkeys([moment(search.start), moment(search.end)]))
    if search.start:
        return f"From {moment(search.start)}"
    return f"Up to {moment(search.end)}" if search.end else "Any time"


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
    return ". ".join(parts)
