"""Under the picture: its description, and where, when, how and by whom it was taken."""

from collections.abc import Callable
from functools import partial

from kivy.metrics import dp

from scenesift_client.api import Photo
from scenesift_client.app.map.direction import paint_direction
from scenesift_client.app.photo.corrections import Correction, TextDialog, TimeDialog
from scenesift_client.app.photo.position import PositionDialog
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.photo import camera
from scenesift_client.app.state.root import AppState
from scenesift_client.app.state.wording import (
    capitalised,
    clip_time,
    coordinates_text,
    day_text,
    offset_text,
)
from scenesift_client.app.ui.base import Column, Painted, Paragraph, Row
from scenesift_client.app.ui.controls import TARGET, Button, Look
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.scroller import ScrollPane
from scenesift_client.app.ui.text import BODY_BOLD, CAPTION, SMALL, text_width
from scenesift_client.app.ui.textures import Textures
from scenesift_client.app.ui.theme import Role

_MAX_DESCRIPTION_HEIGHT = 88
# With less room than this, the facts take two columns, not three.
_ROOMY = 760


class Fact(Painted):
    indent = 34

    def __init__(self, icon: str, text: str, detail: str, colour: Role = "text") -> None:
        width = max(text_width(text, BODY_BOLD), text_width(detail, CAPTION))
        # No wider than its words, so that its pencil stands beside them.
        super().__init__(size_hint_max_x=dp(width + self.indent + 10))
        self.text, self._icon, self.detail, self._colour = text, icon, detail, colour

    def paint(self, painter: Painter, box: Box) -> None:
        middle, room = box.height / 2, box.width - self.indent
        self.paint_icon(painter, middle)
        line = middle - 9 if self.detail else middle
        painter.text(self.text, self.indent, line, BODY_BOLD, self._colour, max_width=room)
        painter.text(self.detail, self.indent, middle + 11, CAPTION, "muted", max_width=room)

    def paint_icon(self, painter: Painter, middle: float) -> None:
        painter.icon(self._icon, 12, middle, "muted" if self._colour == "text" else self._colour)


class Direction(Fact):
    """Its icon shows the way the camera faced, with north at the top."""

    indent = TARGET + 4

    def __init__(self, photo: Photo, text: str, detail: str) -> None:
        super().__init__("", text, detail)
        self._photo = photo

    def paint_icon(self, painter: Painter, middle: float) -> None:
        radius = TARGET / 2 - 2
        dial = Box.around(radius, middle, 2 * radius, 2 * radius)
        painter.fill(dial, "background", radius)
        paint_direction(painter, self._photo, *dial.centre, reach=radius + 6)
        painter.outline(dial, "outline", radius)
        painter.fill(Box.around(*dial.centre, 8, 8), "primary", radius=4)
        painter.text("N", radius, dial.y + 9, SMALL, "text", align=0.5)


class Details(Column):
    def __init__(self, state: AppState, pictures: Textures) -> None:
        super().__init__(
            background="surface", padding=(dp(16), dp(12)), spacing=dp(8), fit="height"
        )
        self._description = Paragraph(max_lines=100)
        # The padding keeps the text clear of the scroll bar.
        text = Column(self._description, padding=[0, 0, dp(16), 0], fit="height")
        self._pane = ScrollPane(text, size_hint_y=None)
        text.bind(height=self._fit_description)
        self._facts: list[Row] = []
        self._grid = Column(spacing=dp(4), fit="height")
        self.bind(width=self._arrange)
        self._state, self._pictures = state, pictures
        self._shown: tuple[Photo, bool] | None = None
        self.pencils: dict[str, Button] = {}

    def present(self, photo: Photo, *, editable: bool) -> None:
        if (photo, editable) == self._shown:
            return
        self._shown = photo, editable
        tags = f"Tags: {', '.join(photo.tags)}" if photo.tags else None
        self._description.text = " · ".join(filter(None, (photo.description, tags)))
        self._pane.jump_to(0)
        correct = partial(self._state.viewer.correct, photo)
        dialogs: dict[str, Callable[[], Correction]] = {
            "position": partial(PositionDialog, photo, correct, self._state.map, self._pictures),
            "time": partial(TimeDialog, photo, correct),
            "text": partial(TextDialog, photo, correct),
        }
        self.pencils = {name: _pencil(dialog) for name, dialog in dialogs.items() if editable}
        facts = {"position": _where(photo), "time": _when(photo), "source": _source(photo)}
        self._facts = [
            *(Row(fact, self.pencils.get(name), spacing=dp(4)) for name, fact in facts.items()),
            *map(Row, _camera_facts(photo)),
        ]
        self._arrange()
        self.show(self._pane if self._description.text else None, self._grid)

    def _arrange(self, *_: object) -> None:
        across = 3 if self.width >= dp(_ROOMY) else 2
        cells = self._facts + [Row() for _ in range(-len(self._facts) % across)]
        rows = (cells[first : first + across] for first in range(0, len(cells), across))
        self._grid.show(
            *(Row(*row, size_hint_y=None, height=dp(TARGET), spacing=dp(16)) for row in rows)
        )

    def _fit_description(self, _: object, height: float) -> None:
        self._pane.height = min(height, dp(_MAX_DESCRIPTION_HEIGHT))


def _pencil(dialog: Callable[[], Correction]) -> Button:
    return Button(
        "", lambda: dialog().open(), icon="pencil_outline", look=Look("tint", ink="primary")
    )


def _where(photo: Photo) -> Fact:
    if coordinates := coordinates_text(photo):
        return Fact("map_marker_outline", photo.place or "Position", coordinates)
    return Fact("map_marker_off_outline", "No position", "", "warning")


def _camera_facts(photo: Photo) -> list[Painted]:
    facts: list[Painted] = []
    whose, source = "Camera’s position", camera.source_text(photo)
    if photo.usng:
        facts.append(Fact("grid", f"USNG {photo.usng}", f"{whose} · {source}"))
    elif photo.latitude is not None:
        facts.append(Fact("camera_marker_outline", whose, capitalised(source)))
    if lines := camera.height_lines(photo):
        facts.append(Fact("altimeter", lines[0], "".join(lines[1:])))
    if lines := camera.direction_lines(photo):
        words = lines[0], "".join(lines[1:])
        unknown = photo.heading_degrees is None
        facts.append(Fact("angle_acute", *words) if unknown else Direction(photo, *words))
    return facts


def _when(photo: Photo) -> Fact:
    if taken := photo.taken_at:
        return Fact("clock_outline", f"{day_text(taken)}, {taken:%H:%M}", offset_text(taken))
    return Fact("clock_alert_outline", "No time", "", "warning")


def _source(photo: Photo) -> Fact:
    if photo.offset_seconds is not None:
        frame = f"Frame at {clip_time(photo.offset_seconds)}"
        return Fact(
            "video_outline", photo.filename, " · ".join(filter(None, (frame, photo.credit)))
        )
    if photo.credit:
        return Fact("camera_outline", photo.credit, photo.filename)
    return Fact("file_image_outline", photo.filename, f"{photo.width:,} × {photo.height:,} pixels")
