"""Draws in dp from a widget's top left, on whole pixels, in the theme's colours."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from kivy.graphics import (
    Color,
    InstructionGroup,
    PopMatrix,
    PushMatrix,
    Rectangle,
    Rotate,
    Scale,
    Translate,
)
from kivy.graphics.texture import Texture
from kivy.metrics import dp

from scenesift_client.app.state.box import WHOLE, Box
from scenesift_client.app.ui import shapes, theme
from scenesift_client.app.ui.text import (
    BODY_BOLD,
    CAPTION_BOLD,
    Style,
    rendered,
    rendered_icon,
    shortened,
    text_width,
)
from scenesift_client.app.ui.theme import Role


class Painter:
    def __init__(self, group: InstructionGroup) -> None:
        self._add = group.add
        self._scale: float = dp(1)

    def fill(self, box: Box, colour: Role, radius: float = 0, opacity: float = 1) -> None:
        self._use(colour, opacity)
        if radius:
            self._add(shapes.rounded(self._edges(box), self._pixels(radius), "inside"))
        else:
            self._rectangle(box)

    def outline(self, box: Box, colour: Role, radius: float, width: float = 1) -> None:
        self._use(colour)
        stroke = max(self._pixels(width), 1)
        self._add(shapes.rounded(self._edges(box), self._pixels(radius), "edge", stroke))

    def round_off(self, box: Box, behind: Role, radius: float) -> None:
        """Round the corners of what is already drawn, by painting the background over them."""
        self._use(behind)
        self._add(shapes.rounded(self._edges(box), self._pixels(radius), "outside"))

    def focus_ring(self, box: Box, radius: float) -> None:
        # The inner line keeps the ring visible on photos and on filled buttons.
        self.outline(box.inset(2), "surface", radius - 2, width=3)
        self.outline(box, "primary", radius, width=3)

    def bar(self, box: Box, fraction: float) -> None:
        radius = box.height / 2
        self.fill(box, "divider", radius)
        if fraction > 0:
            self.fill(box._replace(width=max(box.width * fraction, box.height)), "primary", radius)

    def key_cap(self, key: str, x: float, middle: float, colour: Role = "text") -> float:
        """Draw a key of the keyboard, and return its width."""
        cap = Box(x, middle - 14, max(text_width(key, CAPTION_BOLD) + 16, 28), 28)
        self.outline(cap, colour, radius=8)
        self.text(key, *cap.centre, CAPTION_BOLD, colour, align=0.5)
        return cap.width

    def badge(self, icon: str, text: str, x: float, y: float, colour: Role) -> None:
        """Draw an icon and a few words on a surface, centred on the point."""
        box = Box.around(x, y, text_width(text, BODY_BOLD) + 54, 36)
        self.fill(box, "surface", radius=8)
        self.icon(icon, box.x + 22, y, colour, size=22)
        self.text(text, box.x + 40, y, BODY_BOLD, colour)

    def picture(self, texture: Texture, box: Box, part: Box = WHOLE) -> None:
        """Stretch a part of the texture, given in fractions of it, over the box."""
        (u, v), (across, up) = texture.uvpos, texture.uvsize
        left, right = u + part.x * across, u + part.right * across
        bottom, top = v + (1 - part.bottom) * up, v + (1 - part.y) * up
        self._use("white")
        corners = (left, bottom, right, bottom, right, top, left, top)
        self._rectangle(box, texture=texture, tex_coords=corners)

    def cover(self, texture: Texture, box: Box, focus: tuple[float, float] = (0.5, 0.5)) -> Box:
        """Fill the box with the picture around `focus`, and say where all of it would lie."""
        ratio = (box.width / box.height) / (texture.width / texture.height)
        across, down = min(ratio, 1), min(1 / ratio, 1)
        x = min(max(focus[0] - across / 2, 0), 1 - across)
        y = min(max(focus[1] - down / 2, 0), 1 - down)
        self.picture(texture, box, Box(x, y, across, down))
        width, height = box.width / across, box.height / down
        return Box(box.x - x * width, box.y - y * height, width, height)

    def stencil(self, texture: Texture, box: Box, colour: Role) -> None:
        """Draw a white shape in a colour."""
        self._use(colour)
        self._rectangle(box, texture=texture)

    @contextmanager
    def placed(
        self, x: float, y: float, *, scale: float = 1, clockwise_degrees: float = 0
    ) -> Iterator[None]:
        """Draw from another origin, enlarged or turned about it."""
        self._add(PushMatrix())
        self._add(Translate(self._pixels(x), -self._pixels(y)))
        self._add(Scale(scale, scale, 1))
        self._add(Rotate(angle=-clockwise_degrees, axis=(0, 0, 1)))
        yield
        self._add(PopMatrix())

    def discs(self, centres: Sequence[tuple[float, float]], radius: float) -> InstructionGroup:
        """Build discs to draw with `again`, as often as needed."""
        scale, group = self._scale, InstructionGroup()
        pixels = [(round(x * scale), -round(y * scale)) for x, y in centres]
        for mesh in shapes.discs(pixels, self._pixels(radius)):
            group.add(mesh)
        return group

    def again(self, built: InstructionGroup, colour: Role, opacity: float = 1) -> None:
        self._use(colour, opacity)
        self._add(built)

    def text(
        self,
        text: str,
        x: float,
        middle: float,
        style: Style,
        colour: Role = "text",
        *,
        align: float = 0,
        max_width: float = 4000,
    ) -> float:
        """Draw one line and return its width. `align` is 0 for left, 0.5 centred, 1 right."""
        textures = [label.texture for label in rendered(shortened(text, style, max_width), style)]
        width: int = sum(texture.width for texture in textures)
        left = round(x * self._scale - width * align)
        self._use(colour)
        for texture in textures:
            self._stamp(texture, left, middle)
            left += texture.width
        return width / self._scale

    def icon(self, name: str, x: float, y: float, colour: Role = "text", size: int = 24) -> None:
        """Draw an icon centred on the point."""
        texture = rendered_icon(name, size).texture
        self._use(colour)
        self._stamp(texture, round(x * self._scale - texture.width / 2), y)

    def _use(self, colour: Role, opacity: float = 1) -> None:
        self._add(Color(*theme.rgba(colour, opacity)))

    def _stamp(self, texture: Texture, left: int, middle: float) -> None:
        bottom = -self._pixels(middle) - texture.height // 2
        self._add(Rectangle(texture=texture, pos=(left, bottom), size=texture.size))

    def _rectangle(self, box: Box, **options: object) -> None:
        left, bottom, right, top = self._edges(box)
        self._add(Rectangle(pos=(left, bottom), size=(right - left, top - bottom), **options))

    def _pixels(self, length: float) -> int:
        # Not round(), whose halves go either way and would make equal boxes differ.
        return int((length * self._scale + 0.5) // 1)

    def _edges(self, box: Box) -> tuple[int, int, int, int]:
        pixels = self._pixels
        return pixels(box.x), -pixels(box.bottom), pixels(box.right), -pixels(box.y)
