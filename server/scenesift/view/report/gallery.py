"""The selected photos, each with its marks, time, place and credit."""

from datetime import datetime
from io import BytesIO

from PIL import Image, UnidentifiedImageError

from scenesift.errors import NotFoundError
from scenesift.model.library.schema import picture_key
from scenesift.model.library.storage.store import Store
from scenesift.model.retrieval.search.results import Record
from scenesift.view.report import sheet as look
from scenesift.view.report.lettering import Style
from scenesift.view.report.sheet import LEFT, MUTED, SMALL_STRONG, WIDTH, Sheet
from scenesift.view.wording import compass_point, file_or_frame, time_taken

_ACROSS, _GAP = 3, 12
_CARD_WIDTH = (WIDTH - (_ACROSS - 1) * _GAP) / _ACROSS
_PICTURE_HEIGHT, _CARD_HEIGHT, _LINE = 98, 180, 9
_CAPTION = Style(7.5, MUTED)
_TAG = Style(7, look.WHITE, bold=True)
_OUTLINE = "#FFD400"
_SOURCES = {"camera": "its GPS", "person": "hand", "track": "GPX track"}


def draw_gallery(sheet: Sheet, records: list[Record], store: Store, *, priority: int) -> None:
    """`priority` counts all the results that are marked so."""
    note = "The strongest matches, leaving out near-duplicates"
    if priority > len(records):
        note = f"{len(records)} of the {priority:,} priority photos, the worst damage first"
    elif priority:
        note = "Priority photos, then the strongest matches that are not near-duplicates"
    sheet.heading("Selected photos", note, above=_CARD_HEIGHT * -(-len(records) // _ACROSS))
    for number, record in enumerate(records):
        row, column = divmod(number, _ACROSS)
        x, y = LEFT + column * (_CARD_WIDTH + _GAP), sheet.y + row * _CARD_HEIGHT
        frame = (x, y, _CARD_WIDTH, _PICTURE_HEIGHT)
        sheet.box(*frame, look.TINT)
        try:
            key = picture_key(record.sha256, record.offset_seconds)
            sheet.picture(*frame, thumbnail := store.read("thumbnails", key))
            if record.region:
                _outline(sheet, frame, Image.open(BytesIO(thumbnail)).size, record.region)
        except (NotFoundError, UnidentifiedImageError):
            sheet.text(x + 24, y + 13, "The picture is missing or damaged.", _CAPTION)
        sheet.badge(x + 10, y + 10, number + 1, is_priority=record.priority)
        _draw_marks(sheet, x + _CARD_WIDTH - 4, y + 4.5, record)
        y += _PICTURE_HEIGHT + 10
        is_confirmed, verdict = _verdict(record)
        sheet.box(x, y - 6, 6, 6, look.CONFIRMED if is_confirmed else look.ESTIMATED)
        sheet.text(x + 9, y, verdict, SMALL_STRONG, width=_CARD_WIDTH - 9)
        for line in _caption(record):
            y += _LINE
            sheet.text(x, y, line, _CAPTION, width=_CARD_WIDTH)


def _outline(
    sheet: Sheet, frame: tuple[float, float, float, float], size: tuple[int, int], region: str
) -> None:
    """Mark the part that matched, on a picture of `size` that is centred in the frame."""
    x, y, room_across, room_down = frame
    scale = min(room_across / size[0], room_down / size[1])
    width, height = size[0] * scale, size[1] * scale
    left, top, right, bottom = map(float, region.split(","))
    x, y = x + room_across / 2 + (left - 0.5) * width, y + room_down / 2 + (top - 0.5) * height
    width, height = (right - left) * width, (bottom - top) * height
    for inset, colour in ((0, look.INK), (0.5, _OUTLINE), (1, _OUTLINE), (1.5, look.INK)):
        sheet.box(x + inset, y + inset, width - 2 * inset, height - 2 * inset, None, colour)


def _draw_marks(sheet: Sheet, right: float, y: float, record: Record) -> None:
    grade = record.damage and f"Damage: {record.damage}"
    for text, colour in ((record.priority and "Priority", look.PRIORITY), (grade, look.INK)):
        if text:
            width = _TAG.width(text) + 6
            sheet.box(right - width, y, width, 11, colour)
            sheet.text(right - width + 3, y + 8, text, _TAG)
            right -= width + 2


def _verdict(record: Record) -> tuple[bool, str]:
    if record.match:
        return record.match == "confirmed", f"{record.match.capitalize()} match"
    if record.confirmed_keywords:
        return True, f"Confirmed: {record.confirmed_keywords}"
    return False, f"Estimated: {record.estimated_keywords or 'nothing detected'}"


def _camera(record: Record) -> str | None:
    parts = []
    if source := record.position_source:
        parts.append(f"placed by {_SOURCES.get(source, source)}")
    if record.height_metres is not None:
        parts.append(f"{record.height_metres:.0f} m up")
    if record.facing is not None:
        parts.append(f"facing {compass_point(record.facing)}")
    elif record.heading_degrees is not None:
        parts.append("facing down")
    return f"Camera {', '.join(parts)}" if parts else None


def time_and_place(record: Record) -> str:
    when = time_taken(datetime.fromisoformat(record.taken_at)) if record.taken_at else "No time"
    return ", ".join(filter(None, [when, record.place]))


def _caption(record: Record) -> list[str]:
    where = "No position"
    if record.latitude is not None:
        where = f"{record.usng}  ({record.latitude:.4f}, {record.longitude:.4f})"
    lines = [
        f"Note: {record.priority_note}" if record.priority and record.priority_note else None,
        record.subject or record.description,
        time_and_place(record),
        where,
        _camera(record),
        f"Credit: {record.credit or 'not recorded'}",
        file_or_frame(record.filename, record.offset_seconds),
    ]
    return [line for line in lines if line]
