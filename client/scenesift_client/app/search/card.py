"""One photo in the grid."""

from collections.abc import Callable
from datetime import datetime

from kivy.graphics.texture import Texture

from scenesift_client.api import Photo
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.grid import CAPTION_HEIGHT
from scenesift_client.app.state.pictures import photo_source
from scenesift_client.app.state.wording import coordinates_text, photo_title, time_text
from scenesift_client.app.ui.controls import Control
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY_BOLD, CAPTION, CAPTION_BOLD, text_width
from scenesift_client.app.ui.textures import Textures

_PADDING = 12
_RADIUS = 12


class Card(Control):
    """Shows whichever photo it was last given, or grey blanks for none."""

    tab_stop = False

    def __init__(self, pictures: Textures, open_photo: Callable[[int], object]) -> None:
        super().__init__(lambda: self.photo and open_photo(self.index))
        self.index = 0
        self.photo: Photo | None = None
        self._pictures = pictures
        self._painted_with: tuple[Texture | None, bool] = (None, False)

    def assign(self, index: int, photo: Photo | None) -> None:
        self.index = index
        if photo != self.photo:
            self.photo, self.pressed = photo, False
            self.repaint()

    def paint(self, painter: Painter, box: Box) -> None:
        picture = box._replace(height=max(box.height - CAPTION_HEIGHT, 1))
        caption = Box(0, picture.bottom, box.width, CAPTION_HEIGHT)
        self._paint_picture(painter, picture)
        painter.fill(caption, "tint" if self.pressed else "surface")
        if self.photo:
            _paint_caption(painter, caption, self.photo)
        else:
            painter.fill(Box(_PADDING, caption.y + 13, box.width * 0.6, 12), "divider", radius=6)
            painter.fill(Box(_PADDING, caption.y + 33, box.width * 0.4, 10), "divider", radius=5)
        painter.round_off(box, "background", _RADIUS)
        painter.outline(box, "outline" if self.hovered else "divider", _RADIUS)
        if self.focused:
            painter.focus_ring(box, _RADIUS)

    def show_thumbnail(self) -> None:
        """Repaint if the thumbnail has arrived, or failed, since the last time."""
        if self._thumbnail() != self._painted_with:
            self.repaint()

    def _thumbnail(self) -> tuple[Texture | None, bool]:
        if self.photo is None:
            return None, False
        source = photo_source(self.photo, "thumbnail")
        return self._pictures.get(source), self._pictures.has_failed(source)

    def _paint_picture(self, painter: Painter, box: Box) -> None:
        texture, failed = self._painted_with = self._thumbnail()
        if texture:
            painter.cover(texture, box)
            return
        painter.fill(box, "divider")
        if failed:
            painter.icon("image_broken_variant", *box.centre, "outline", size=36)


def _paint_caption(painter: Painter, box: Box, photo: Photo) -> None:
    room = box.width - 2 * _PADDING
    painter.text(photo_title(photo), _PADDING, box.y + 18, BODY_BOLD, max_width=room)
    now = datetime.now().astimezone()
    when = time_text(photo.taken_at, now) if photo.taken_at else ""
    x, middle = float(_PADDING), box.y + 38
    room -= text_width(when, CAPTION) + 11 * bool(when)
    if where := photo.place or coordinates_text(photo, digits=2):
        x += painter.text(where, x, middle, CAPTION, "muted", max_width=room)
    else:
        # Beside a long date there is room for the words but not for the icon.
        if room >= text_width("No position", CAPTION_BOLD) + 18:
            painter.icon("map_marker_off_outline", x + 7, middle, "warning", size=16)
            x += 18
        x += painter.text("No position", x, middle, CAPTION_BOLD, "warning", max_width=room)
    if when:
        painter.text("·", x + 5.5, middle, CAPTION, "muted", align=0.5)
        painter.text(when, x + 11, middle, CAPTION, "muted")
