"""The selected photos, each with its time, place and credit."""

from datetime import datetime, time

from PIL import UnidentifiedImageError

from scenesift.errors import NotFoundError
from scenesift.model.library.schema import picture_key
from scenesift.model.library.storage.store import Store
from scenesift.model.retrieval.search.results import Record
from scenesift.view.report import sheet as look
from scenesift.view.report.lettering import Style
from scenesift.view.report.sheet import LEFT, MUTED, SMALL_STRONG, WIDTH, Sheet
from scenesift.view.wording import file_or_frame, moment

_ACROSS, _GAP = 3, 12
_CARD_WIDTH = (WIDTH - (_ACROSS - 1) * _GAP) / _ACROSS
_PICTURE_HEIGHT, _CARD_HEIGHT, _LINE = 108, 180, 9.4
_CAPTION = Style(7.5, MUTED)


def draw_gallery(sheet: Sheet, records: list[Record], store: Store) -> None:
    note = "The strongest matches, leaving out near-duplicates"
    sheet.heading("Selected photos", note, above=_CARD_HEIGHT * -(-len(records) // _ACROSS))
    for number, record in enumerate(records):
        row, column = divmod(number, _ACROSS)
        x, y = LEFT + column * (_CARD_WIDTH + _GAP), sheet.y + row * _CARD_HEIGHT
        frame = (x, y, _CARD_WIDTH, _PICTURE_HEIGHT)
        sheet.box(*frame, look.TINT)
        try:
            key = picture_key(record.sha256, record.offset_seconds)
            sheet.picture(*frame, store.read("thumbnails", key))
        except (NotFoundError, UnidentifiedImageError):
            sheet.text(x + 24, y + 13, "The picture is missing or damaged.", _CAPTION)
        sheet.badge(x + 10, y + 10, number + 1)
        y += _PICTURE_HEIGHT + 11
        is_confirmed, verdict = _verdict(record)
        sheet.box(x, y - 6, 6, 6, look.CONFIRMED if is_confirmed else look.ESTIMATED)
        sheet.text(x + 9, y, verdict, SMALL_STRONG, width=_CARD_WIDTH - 9)
        for line in _caption(record):
            y += _LINE
            sheet.text(x, y, line, _CAPTION, width=_CARD_WIDTH)


def _verdict(record: Record) -> tuple[bool, str]:
    if record.match:
        return record.match == "confirmed", f"{record.match.capitalize()} match"
    if record.confirmed_keywords:
        return True, f"Confirmed: {record.confirmed_keywords}"
    return False, f"Estimated: {record.estimated_keywords or 'nothing detected'}"


def _when(taken_at: datetime) -> str:
    """A catalogue's day with no time is kept as midnight, which must not pass for a fact."""
    return moment(taken_at.date() if taken_at.time() == time() else taken_at)


def _caption(record: Record) -> list[str]:
    where = "No position"
    if record.latitude is not None:
        where = ", ".join(filter(None, [record.place, f"{record.latitude:.4f}"]))
        where += f", {record.longitude:.4f}"
    lines = [
        record.subject or record.description,
        _when(datetime.fromisoformat(record.taken_at)) if record.taken_at else "No time",
        where,
        f"Credit: {record.credit or 'not recorded'}",
        file_or_frame(record.filename, record.offset_seconds),
    ]
    return [line for line in lines if line]
