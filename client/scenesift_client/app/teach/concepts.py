"""The list of concepts, each with how far it has been taught."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

from kivy.metrics import dp

from scenesift_client.api import Lesson
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.calls import Job
from scenesift_client.app.state.root import AppState
from scenesift_client.app.state.teach.lessons import has_begun
from scenesift_client.app.state.wording import capitalised, needs_text, percent, trained_text
from scenesift_client.app.ui.base import Column
from scenesift_client.app.ui.controls import Control
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.scroller import ScrollPane
from scenesift_client.app.ui.text import BODY_BOLD, CAPTION, CAPTION_BOLD, text_width
from scenesift_client.app.ui.theme import Role

ALL_CONCEPTS = "All concepts"
_PADDING = 12


class Choice(Control):
    """A row that limits the queue. With no lesson it stands for all concepts."""

    def __init__(self, text: str, choose: Job) -> None:
        super().__init__(choose, size_hint_y=None, height=dp(56))
        self.text, self.chosen = text, False
        self.lesson: Lesson | None = None
        self._trained = ""

    def present(self, lesson: Lesson | None, *, chosen: bool) -> None:
        trained = trained_text(lesson.trained_at, datetime.now(UTC)) if lesson else ""
        if (lesson, chosen, trained) != (self.lesson, self.chosen, self._trained):
            self.lesson, self.chosen, self._trained = lesson, chosen, trained
            self.height = dp(92 if lesson and has_begun(lesson) else 56)
            self.repaint()

    def paint(self, painter: Painter, box: Box) -> None:
        if self.chosen:
            painter.fill(box, "tint", radius=12)
        elif self.pressed or self.hovered:
            painter.fill(box, "text", radius=12, opacity=0.1 if self.pressed else 0.05)
        inner = box.inset(_PADDING)
        ink: Role = "primary" if self.chosen else "text"
        if not self.chosen:
            painter.fill(Box(inner.x, box.bottom - 1, inner.width, 1), "divider")
        if self.lesson and has_begun(self.lesson):
            middle, taken = 25, self._paint_lesson(painter, inner, self.lesson)
        else:
            middle, note = 28, "Not taught yet" if self.lesson else "Most useful first"
            colour: Role = "primary" if self.chosen else "muted"
            taken = painter.text(note, inner.right, middle, CAPTION, colour, align=1)
        x = inner.x + 30 * self.chosen
        if self.chosen:
            painter.icon("check", inner.x + 11, middle, "primary", size=22)
        painter.text(self.text, x, middle, BODY_BOLD, ink, max_width=inner.right - x - taken - 8)
        if self.focused:
            painter.focus_ring(box, 12)

    def _paint_lesson(self, painter: Painter, box: Box, lesson: Lesson) -> float:
        """Return the width taken from the first line."""
        painter.bar(Box(box.x, 44, box.width, 8), lesson.accuracy or 0)
        painter.text(f"{lesson.yes:,} yes · {lesson.no:,} no", box.x, 68, CAPTION, "muted")
        painter.text(self._trained, box.right, 68, CAPTION, "muted", align=1)
        if lesson.accuracy is not None:
            about = f"about {percent(lesson.accuracy)}"
            return painter.text(about, box.right, 25, BODY_BOLD, align=1)
        if not (needs := needs_text(lesson)):
            return 0
        width = text_width(needs, CAPTION_BOLD) + 16
        badge = Box(box.right - width, 13, width, 24)
        painter.fill(badge, "warning_fill", radius=8)
        painter.text(needs, *badge.centre, CAPTION_BOLD, "warning", align=0.5)
        return width


class ConceptList(ScrollPane):
    def __init__(self, state: AppState, choose: Callable[[str], object]) -> None:
        self._column = Column(padding=[dp(8), 0, dp(12), 0], fit="height")
        super().__init__(self._column)
        self._state, self._choose = state, choose
        self.rows: dict[str, Choice] = {}

    def update(self) -> None:
        lessons = {"": None} | {lesson.concept: lesson for lesson in self._state.lessons.lessons}
        self.rows = {
            concept: self.rows.get(concept)
            or Choice(capitalised(concept) or ALL_CONCEPTS, partial(self._choose, concept))
            for concept in lessons
        }
        for concept, row in self.rows.items():
            row.present(lessons[concept], chosen=concept == self._state.teach.concept)
        self._column.show(*self.rows.values())
