"""How photos, counts and times are put into words."""

from collections.abc import Sequence
from datetime import date, datetime
from itertools import accumulate

from scenesift_client.api import Damage, Lesson, Page, Photo, Search, Status, Tally

# About what a card has room for.
_TITLE_CHARACTERS = 27

DAMAGE: dict[Damage, str] = {
    "affected": "Affected",
    "minor": "Minor damage",
    "major": "Major damage",
    "destroyed": "Destroyed",
}


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def short_count(number: int) -> str:
    """Fit a count into a pin, never rounding up."""
    for unit, suffix in ((1_000_000, "M"), (1000, "k")):
        if number >= 10 * unit:
            return f"{number // unit}{suffix}"
        if number >= unit:
            return f"{number * 10 // unit / 10:g}{suffix}"
    return str(number)


def photo_title(photo: Photo) -> str:
    lists = list(accumulate(photo.keywords, lambda listed, keyword: f"{listed}, {keyword}"))
    fitting = (listed for listed in reversed(lists) if len(listed) <= _TITLE_CHARACTERS)
    keywords = next(fitting, lists[0] if lists else "")
    return photo.subject or capitalised(keywords) or photo.filename


def coordinates_text(photo: Photo, digits: int = 4) -> str | None:
    if photo.latitude is None or photo.longitude is None:
        return None
    return f"{photo.latitude:.{digits}f}, {photo.longitude:.{digits}f}".replace("-", "−")


def day_text(day: date, *, year: bool = True) -> str:
    return f"{day.day} {day:%b}" + (f" {day.year}" if year else "")


def time_text(taken_at: datetime, now: datetime) -> str:
    """Give the time on the photo's own clock. "Today" is today where it was taken."""
    today = (now.astimezone(taken_at.tzinfo) if taken_at.tzinfo else now).date()
    if recent := {0: "Today", 1: "Yesterday"}.get((today - taken_at.date()).days):
        return f"{recent} {taken_at:%H:%M}"
    return f"{day_text(taken_at, year=taken_at.year != today.year)}, {taken_at:%H:%M}"


def clip_time(seconds: float) -> str:
    minutes, seconds = divmod(int(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def unlocated_text(page: Page) -> str:
    photos = counted(page.total, "photo")
    if not page.unlocated:
        return f"{photos}, none without a position." if page.total else "No photos to export."
    has = "has" if page.unlocated == 1 else "have"
    return f"{page.unlocated:,} of {photos} {has} no position, and will be listed but not mapped."


def damage_text(grades: Sequence[Damage]) -> str:
    if len(grades) == len(DAMAGE):
        return "Any damage grade"
    return DAMAGE[grades[0]] if len(grades) == 1 else capitalised(", ".join(grades))


def tally_text(tally: Tally, search: Search) -> str:
    taken = f"{counted(tally.taken, 'photo')} taken" if tally.taken else "No photos"
    sifted = search.q or search.like is not None or tally.matches != tally.taken
    if not (tally.taken and sifted):
        return taken
    return f"{tally.matches:,} match{'' if tally.matches == 1 else 'es'} of {taken}"


def latest_text(tally: Tally, now: datetime) -> str:
    return f"Latest: {time_text(tally.latest, now)}" if tally.latest else ""


def filter_names(search: Search) -> str:
    parts = (
        search.q and f"“{search.q}”",
        search.like is not None and "the example photo",
        search.incident and f"incident {search.incident}",
        (search.start or search.end) and "the chosen period",
        search.bbox and "the map area",
        search.pin and "the chosen pin",
        search.located is False and "no position",
        search.stack_of is not None and "one stack",
        search.district is not None and "one district",
        {True: "priority", False: "not priority", None: ""}[search.priority],
        search.damage and damage_text(search.damage).lower(),
        {True: "confirmed only", False: "not confirmed", None: ""}[search.confirmed],
        {True: "reviewed", False: "not yet reviewed", None: ""}[search.reviewed],
        (search.arrived_from or search.arrived_to) and "time of arrival",
        search.batch is not None and "one batch",
        search.new_since and "only the new",
    )
    return ", ".join(str(part) for part in parts if part)


def filters_text(search: Search) -> str:
    named = filter_names(search)
    return f"Follows your search: {named}" if named else "No filters: the whole collection"


def offset_text(taken_at: datetime) -> str:
    offset = taken_at.utcoffset()
    if offset is None:
        return "Time zone unknown"
    total = round(offset.total_seconds() / 60)
    if not total:
        return "UTC"
    hours, minutes = divmod(abs(total), 60)
    return f"UTC{'+' if total > 0 else '−'}{hours}" + (f":{minutes:02}" if minutes else "")


def where_and_when(photo: Photo, now: datetime) -> str:
    when = time_text(photo.taken_at, now) if photo.taken_at else None
    return " · ".join(filter(None, (photo.place or coordinates_text(photo, digits=2), when)))


def percent(fraction: float) -> str:
    # Only a person's answer is certain, so an estimate never rounds up to 100%.
    return f"{min(fraction, 0.99):.0%}"


def answer_text(present: bool | None) -> str:
    return {True: "Yes", False: "No", None: "Not sure"}[present]


def needs_text(lesson: Lesson) -> str:
    """Say which answers are missing before the accuracy can be estimated, if any are."""
    yes, no = (max(lesson.labels_needed - count, 0) for count in (lesson.yes, lesson.no))
    if yes and no:
        return f"Needs {yes} Yes, {no} No"
    return f"Needs {yes or no} more {answer_text(bool(yes))}" if yes or no else ""


def trained_text(trained_at: datetime | None, now: datetime) -> str:
    if trained_at is None:
        return "Not trained yet"
    minutes = int((now - trained_at).total_seconds() // 60)
    for least, unit, name in ((2, 24 * 60, "days"), (1, 60, "h"), (1, 1, "min")):
        if minutes >= least * unit:
            return f"Trained {minutes // unit} {name} ago"
    return "Trained just now"


def progress_text(status: Status) -> str:
    """Say what the server is doing, and what went wrong. Empty when there is neither."""
    latest, parts = status.latest_import, []
    if latest and latest.remaining:
        parts.append(f"Importing {latest.total - latest.remaining:,} of {latest.total:,}")
    elif status.analysing:
        parts.append(f"Analysing photos, {status.analysing:,} to go")
    elif latest and latest.skipped:
        parts.append("Import finished")
    if status.failed:
        parts.append(f"{counted(status.failed, 'photo')} could not be analysed")
    return " · ".join(parts)
