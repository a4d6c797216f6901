"""One photo in the grid."""

from datetime import datetime

from kivy.graphics.texture import Texture
from kivy.input import MotionEvent

from scenesift_client.api import Photo, Verdict
from scenesift_client.app.photo.frames import play_clip
from scenesift_client.app.search.card_actions import Actions
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.pictures.loading import photo_source
from scenesift_client.app.state.root import AppState
from scenesift_client.app.state.search.grid import ACTIONS_HEIGHT, CAPTION_HEIGHT
from scenesift_client.app.state.search.verdicts import Verdicts
from scenesift_client.app.state.wording import clip_time, coordinates_text, photo_title, time_text
from scenesift_client.app.ui import marks
from scenesift_client.app.ui.controls import TARGET, Control
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY_BOLD, CAPTION, CAPTION_BOLD, text_width
from scenesift_client.app.ui.textures import Textures
from scenesift_client.app.ui.verdicts import paint_cover

_PADDING = 12
_RADIUS = 12


class Card(Control):
    """Shows whichever photo it was last given, or grey blanks for none."""

    tab_stop = False

    def __init__(self, state: AppState, pictures: Textures) -> None:
        super().__init__(self._act)
        self.index = 0
        self.photo: Photo | None = None
        self.actions = Actions()
        self.covered = False
        self._state, self._pictures = state, pictures
        self._verdicts: Verdicts | None = None
        self._painted_with: tuple[Texture | None, bool] = (None, False)
        self._pointed_at: Verdict | None = None
        self._touched = (0.0, 0.0)

    @property
    def action_row(self) -> Box:
        box = self.box
        height = ACTIONS_HEIGHT if self.actions.allowed else 0
        return Box(0, box.bottom - height, box.width, height)

    @property
    def stack_target(self) -> Box:
        return Box(self.box.right - 72, 0, 72, TARGET + 4)

    @property
    def clip_target(self) -> Box:
        return Box(0, self.action_row.y - CAPTION_HEIGHT - TARGET, 104, TARGET)

    def assign(self, index: int, photo: Photo | None, verdicts: Verdicts | None) -> None:
        self.index, self._verdicts = index, verdicts
        if photo != self.photo:
            self.photo, self.pressed = photo, False
            self.repaint()
        self.show_verdict()

    def show_verdict(self) -> None:
        if (photo := self.photo) and (verdicts := self._verdicts):
            allowed = self._state.account.may_edit
            unsent = verdicts.hides(photo) and verdicts.is_unsent(photo)
            actions = Actions(
                verdicts.on(photo), verdicts.can_rank, verdicts.is_gone(photo), allowed, unsent
            )
            if (actions, verdicts.hides(photo)) != (self.actions, self.covered):
                self.actions, self.covered = actions, verdicts.hides(photo)
                self.repaint()

    def hover_at(self, x: float, y: float) -> None:
        if (verdict := self._verdict_at(*self.point_at(x, y))) != self._pointed_at:
            self._pointed_at = verdict
            self.repaint()

    def on_touch_down(self, touch: MotionEvent) -> bool:
        if self.collide_point(*touch.pos):
            self._touched = self.point_at(*touch.pos)
            self.hover_at(*touch.pos)
        return super().on_touch_down(touch)

    def paint(self, painter: Painter, box: Box) -> None:
        row = self.action_row
        picture = box._replace(height=max(row.y - CAPTION_HEIGHT, 1))
        caption = Box(0, picture.bottom, box.width, CAPTION_HEIGHT)
        lit = self._pointed_at if self.pressed or self.hovered else None
        self._paint_picture(painter, picture)
        self._paint_badges(painter, picture)
        painter.fill(caption, "tint" if self.pressed and not lit else "surface")
        painter.fill(row, "surface")
        if self.photo:
            _paint_caption(painter, caption, self.photo)
            self.actions.paint(painter, row, lit)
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

    def _verdict_at(self, x: float, y: float) -> Verdict | None:
        targets = self.actions.targets(self.action_row).items()
        return next((name for name, box in targets if box.x <= x < box.right and y >= box.y), None)

    def _act(self) -> None:
        if not (self.photo and self._verdicts):
            return
        photo, spot = self.photo, Box(*self._touched, 1, 1)
        if verdict := self._verdict_at(*self._touched):
            self._verdicts.toggle(photo, verdict)
        elif photo.stack_size > 1 and self.stack_target.overlaps(spot):
            self._state.open_stack(photo)
        else:
            self._state.open_photo(self.index)
            if (
                photo.offset_seconds is not None
                and self.clip_target.overlaps(spot)
                and not self.covered
            ):
                play_clip(self._state.clips, photo)

    def _thumbnail(self) -> tuple[Texture | None, bool]:
        if self.photo is None:
            return None, False
        source = photo_source(self.photo, "thumbnail")
        return self._pictures.get(source), self._pictures.has_failed(source)

    def _paint_picture(self, painter: Painter, box: Box) -> None:
        texture, failed = self._painted_with = self._thumbnail()
        frames = self.photo.stack_size if self.photo else 1
        if self.covered:
            paint_cover(
                painter, box, gone=self.actions.gone, unsent=self.actions.flag_unsent, frames=frames
            )
            return
        if texture and (region := self.photo and self.photo.region):
            middle = (region[0] + region[2]) / 2, (region[1] + region[3]) / 2
            marks.paint_region(painter, region, painter.cover(texture, box, middle), box)
        elif texture:
            painter.cover(texture, box)
        else:
            painter.fill(box, "divider")
            if failed:
                painter.icon("image_broken_variant", *box.centre, "outline", size=36)
        if self.actions.verdict == "wrong":
            painter.fill(box, "divider", opacity=0.82)
            wrong = f"{frames:,} wrong matches" if frames > 1 else "Wrong match"
            painter.badge("close_circle", wrong, *box.centre, "no")

    def _paint_badges(self, painter: Painter, picture: Box) -> None:
        if not (photo := self.photo):
            return
        room = picture.inset(8)
        low = room.bottom - marks.BADGE_HEIGHT
        if photo.stack_size > 1:
            frames = f"{photo.stack_size:,}"
            marks.paint_badge(painter, "layers_outline", frames, (room.right, room.y), 1)
        if self.covered:
            return
        if photo.offset_seconds is not None:
            at = f"at {clip_time(photo.offset_seconds)}"
            marks.paint_badge(painter, "play", at, (room.x, low))
        if photo.priority:
            marks.paint_priority(painter, (room.x, room.y))
        if photo.damage:
            marks.paint_damage(painter, photo.damage, (room.right, low))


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
