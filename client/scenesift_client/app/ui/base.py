"""Widgets that paint themselves, and the rows and columns that hold them."""

from typing import Any
from weakref import WeakSet

from kivy.clock import Clock
from kivy.graphics import (
    InstructionGroup,
    PopMatrix,
    PushMatrix,
    ScissorPop,
    ScissorPush,
    Translate,
)
from kivy.metrics import dp, sp
from kivy.properties import StringProperty
from kivy.uix.boxlayout import BoxLayout
from kivy.uix.widget import Widget

from scenesift_client.app.state.box import Box
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY, Style, text_width, wrapped
from scenesift_client.app.ui.theme import Role

_painted: WeakSet["Painted"] = WeakSet()


def repaint_all() -> None:
    for widget in _painted:
        widget.repaint()


def to_dp(pixels: float) -> float:
    return float(pixels / dp(1))


class Painted(Widget):
    """Draws itself in `paint`, behind its children. Moving it costs no repaint."""

    clips = False
    size_hint: tuple[float | None, float | None]

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._origin, self._drawing = Translate(), InstructionGroup()
        self._scissor = ScissorPush() if self.clips else None
        if self._scissor:
            self.canvas.before.add(self._scissor)
            self.canvas.after.add(ScissorPop())
        for instruction in (PushMatrix(), self._origin, self._drawing, PopMatrix()):
            self.canvas.before.add(instruction)
        self.repaint = Clock.create_trigger(self.paint_now, -1)
        self.fbind("size", self.repaint)
        self.fbind("size", self._follow)
        self.fbind("pos", self._follow)
        self._follow()
        self.repaint()
        _painted.add(self)

    @property
    def box(self) -> Box:
        return Box(0, 0, to_dp(self.width), to_dp(self.height))

    def apply_class_lang_rules(self, **_: object) -> None:
        """Skip Kivy's style sheet, which would claim any class named Button or Label."""

    def paint(self, painter: Painter, box: Box) -> None:
        """Draw the widget. `box` is its own extent."""

    def paint_now(self, *_: object) -> None:
        self._drawing.clear()
        if self.width >= 1 and self.height >= 1:
            self.paint(Painter(self._drawing), self.box)

    def cursor_at(self, x: float, y: float) -> str:
        """Name the mouse cursor for a point of the window."""
        return "arrow"

    def point_at(self, x: float, y: float) -> tuple[float, float]:
        """Turn a point of the window into dp from the widget's top left."""
        return to_dp(x - self.x), to_dp(self.y + self.height - y)

    def place(self, child: Widget, box: Box) -> None:
        child.size = dp(box.width), dp(box.height)
        child.pos = self.x + dp(box.x), self.y + self.height - dp(box.bottom)

    def align(self, child: Widget, room: Box, across: float, down: float) -> None:
        """Put a child in the room at its own size: 0 is left or top, 1 is right or bottom."""
        width, height = map(to_dp, child.size)
        x, y = room.x + (room.width - width) * across, room.y + (room.height - height) * down
        child.pos = self.x + dp(x), self.y + self.height - dp(y + height)

    def show(self, *widgets: Widget | None) -> None:
        """Make these the children, in this order. None stands for a child that is left out."""
        wanted = [widget for widget in widgets if widget is not None]
        if wanted != self.children[::-1]:
            self.clear_widgets()
            for widget in wanted:
                if widget.parent:
                    widget.parent.remove_widget(widget)
                self.add_widget(widget)

    def _follow(self, *_: object) -> None:
        self._origin.xy = round(self.x), round(self.y + self.height)
        if scissor := self._scissor:
            scissor.x, scissor.y = round(self.x), round(self.y)
            scissor.width, scissor.height = max(round(self.width), 0), max(round(self.height), 0)


class Row(Painted, BoxLayout):
    """Children side by side. `fit` shrinks the row's width or height to what they need."""

    def __init__(
        self,
        *children: Widget | None,
        background: Role | None = None,
        fit: str = "",
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self._background = background
        for side, hint in (("width", "size_hint_x"), ("height", "size_hint_y")):
            if side in fit:
                setattr(self, hint, None)
                self.fbind(f"minimum_{side}", self.setter(side))
        self.show(*children)

    def paint(self, painter: Painter, box: Box) -> None:
        if self._background:
            painter.fill(box, self._background)


class Column(Row):
    def __init__(self, *children: Widget, **options: Any) -> None:
        super().__init__(*children, orientation="vertical", **options)


class Panel(Column):
    """A column on a rounded surface."""

    def paint(self, painter: Painter, box: Box) -> None:
        painter.fill(box, "surface", radius=12)
        painter.outline(box, "divider", radius=12)


class Rule(Painted):
    """A hairline across a column, or down a row."""

    def __init__(self, *, upright: bool = False) -> None:
        super().__init__(size=(dp(1), dp(1)), size_hint=(None, 1) if upright else (1, None))

    def paint(self, painter: Painter, box: Box) -> None:
        painter.fill(box, "divider")


class Label(Painted):
    """One line of plain text, shortened to fit, or else (`snug`) as wide as it needs."""

    text: str = StringProperty()

    def __init__(
        self, text: str = "", style: Style = BODY, colour: Role = "text", *, snug: bool = False
    ) -> None:
        super().__init__(size_hint_x=None if snug else 1, width=0)
        self._style, self._colour, self._snug = style, colour, snug
        self.text = text

    def on_text(self, *_: object) -> None:
        if self._snug:
            self.width = dp(text_width(self.text, self._style) + 1)
        self.repaint()

    def paint(self, painter: Painter, box: Box) -> None:
        painter.text(self.text, 0, box.height / 2, self._style, self._colour, max_width=box.width)


class Paragraph(Painted):
    """Plain text, wrapped to the width and as tall as it needs."""

    text: str = StringProperty()

    def __init__(
        self,
        text: str = "",
        style: Style = BODY,
        colour: Role = "text",
        *,
        align: float = 0,
        max_lines: int = 3,
    ) -> None:
        super().__init__(size_hint_y=None, height=0, pos_hint={"center_y": 0.5})
        self._style, self._colour, self._align, self._max_lines = style, colour, align, max_lines
        self._line_height = round(to_dp(sp(style.size)) * 1.35)
        self._lines: list[str] = []
        self.bind(text=self._wrap, width=self._wrap)
        self.text = text

    def _wrap(self, *_: object) -> None:
        self._lines = wrapped(self.text, self._style, to_dp(self.width), self._max_lines)
        self.height = dp(len(self._lines) * self._line_height)
        self.repaint()

    def paint(self, painter: Painter, box: Box) -> None:
        for number, line in enumerate(self._lines):
            x, middle = box.width * self._align, (number + 0.5) * self._line_height
            painter.text(line, x, middle, self._style, self._colour, align=self._align)
