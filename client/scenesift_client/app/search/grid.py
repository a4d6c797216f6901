"""The scrolling grid. Only the cards in view exist, and they are reused as it moves.

Kivy's RecycleView would lay out every loaded card again for each further page.
"""

from collections.abc import Sequence

from scenesift_client.api import Photo
from scenesift_client.app.search.card import Card
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.calls import Job
from scenesift_client.app.state.pictures.loading import photo_source
from scenesift_client.app.state.root import AppState
from scenesift_client.app.state.search.grid import GAP, Grid
from scenesift_client.app.state.search.results import Results
from scenesift_client.app.ui.base import Painted, to_dp
from scenesift_client.app.ui.controls import Button, Look
from scenesift_client.app.ui.focus import Focusable
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.scroller import Scroller
from scenesift_client.app.ui.text import BODY_BOLD, text_width
from scenesift_client.app.ui.textures import Textures

_BLANK_CARDS = 12
_ROWS_AHEAD = 2


class CutOff(Painted):
    """The line after the last match: a button at first, then a label for what follows."""

    def __init__(self, show_more: Job) -> None:
        super().__init__()
        self.text = ""
        look = Look("surface", "outline", "primary", radius=24, padding=20)
        self._button = Button("Show less likely matches", show_more, icon="chevron_down", look=look)
        self.bind(pos=self._centre_button, size=self._centre_button)

    def update(self, results: Results) -> None:
        total = results.less_likely_total
        text = "" if total is None else f"Less likely matches: {total:,}" if total else "No others"
        if text != self.text:
            self.text = text
            self.repaint()
        self.show(None if text else self._button)

    def paint(self, painter: Painter, box: Box) -> None:
        x, y = box.width / 2, self._middle
        taken = text_width(self.text, BODY_BOLD) if self.text else to_dp(self._button.width)
        length = x - taken / 2 - 16
        painter.fill(Box(0, y, length, 1), "outline")
        painter.fill(Box(box.right - length, y, length, 1), "outline")
        painter.text(self.text, x, y, BODY_BOLD, "muted", align=0.5)

    @property
    def _middle(self) -> float:
        return (self.box.height - GAP) / 2

    def _centre_button(self, *_: object) -> None:
        self.align(self._button, self.box._replace(height=2 * self._middle), 0.5, 0.5)


class PhotoGrid(Scroller, Focusable):
    def __init__(self, state: AppState, pictures: Textures) -> None:
        super().__init__()
        self.cards: dict[int, Card] = {}
        self.cursor = 0
        self._state, self._pictures = state, pictures
        self._results: Results | None = None
        self._grid = Grid(0, 0, 0)
        self._spare: list[Card] = []
        self._requested = range(0)
        self._anchor = (0, 0.0)
        self._cut_off = CutOff(state.search.show_less_likely)
        self.fbind("focused", self._on_focus)

    @property
    def photo_at_cursor(self) -> Photo | None:
        photos = self._photos
        return photos[self.cursor] if self.focused and self.cursor < len(photos) else None

    @property
    def _photos(self) -> Sequence[Photo]:
        return self._results.photos if self._results else ()

    def update(self) -> None:
        results = self._state.search.results
        if results is not self._results:
            if self._results:
                self._results.offset = self.offset
            self._results, self._requested, self.cursor = results, range(0), 0
            self._adopt(self._measure())
            self.jump_to(results.offset if results else 0)
            self.rearrange()
        if results:
            self._cut_off.update(results)
            self._show_verdicts()
        shown = [(index, card.photo) for index, card in self.cards.items() if card.photo]
        corrected = any([photo] != self._photos[at : at + 1] for at, photo in shown)
        if corrected or self._measure() != self._grid:
            self.rearrange()

    def go_to(self, index: int) -> None:
        self.cursor = max(min(index, len(self._photos) - 1), 0)
        self._adopt(self._measure())
        box = self._grid.box(self.cursor)
        self.reveal(box.y, box.bottom + GAP)
        self.rearrange()

    def handle_key(self, key: str) -> bool:
        if not self._photos:
            return False
        grid, cursor = self._grid, self.cursor
        page = max(int(self.length // grid.row_height), 1) * grid.columns
        moves = {
            "left": cursor - 1,
            "right": cursor + 1,
            "up": grid.above_or_below(cursor, -1),
            "down": grid.above_or_below(cursor, 1),
            "pageup": cursor - page,
            "pagedown": cursor + page,
            "home": 0,
            "end": grid.count - 1,
        }
        if key == "enter":
            self._state.open_photo(cursor)
        elif key in ("up", "down") and moves[key] == cursor:
            return False
        elif key in moves:
            self.go_to(moves[key])
        return key == "enter" or key in moves

    def reveal_child(self, _: object) -> None:
        self.reveal(self._grid.divider.y, self._grid.divider.bottom)

    def arrange(self) -> None:
        self._adopt(self._measure())
        grid, photos, top = self._grid, self._photos, self.offset
        visible = grid.between(top, top + self.length)
        verdicts = self._results.verdicts if self._results else None
        for index in [index for index in self.cards if index not in visible]:
            self._spare.append(self.cards.pop(index))
            self.remove_widget(self._spare[-1])
        for index in visible:
            card = self.cards.get(index) or self._take_card(index)
            card.assign(index, photos[index] if photos else None, verdicts)
            card.focused = self.focused and index == self.cursor
            box = grid.box(index)
            self.place(card, box._replace(y=box.y - top))
        if grid.divided != bool(self._cut_off.parent):
            (self.add_widget if grid.divided else self.remove_widget)(self._cut_off)
        if grid.divided:
            self.place(self._cut_off, grid.divider._replace(y=grid.divider.y - top))
        self._state.scrolled = top >= 1 or (self.focused and self.cursor > 0)
        if self._results and visible != self._requested:
            self._requested = visible
            self._request_thumbnails(visible)
            self._results.reach(visible.stop)

    def _measure(self) -> Grid:
        width, results = self.box.width, self._results
        if results is None:
            return Grid(width, _BLANK_CARDS, _BLANK_CARDS)
        return Grid(width, len(results.photos), results.match_count, results.reached_cut_off)

    def _adopt(self, grid: Grid) -> None:
        previous, self._grid = self._grid, grid
        if grid == previous:
            return
        self.extent, self._requested = grid.height, range(0)
        if grid.width != previous.width and self.offset:
            # Keep the same photo at the top when the window is resized or turned.
            # A resize comes in many steps, so the photo is chosen only at the first.
            index, offset = self._anchor
            if offset != self.offset:
                middle = self.offset + previous.row_height / 2
                index = previous.between(middle, middle).start
            self.jump_to(grid.box(index).y)
            self._anchor = index, self.offset

    def _take_card(self, index: int) -> Card:
        card = self._spare.pop() if self._spare else Card(self._state, self._pictures)
        self.cards[index] = card
        card.repaint()
        self.add_widget(card)
        return card

    def _request_thumbnails(self, visible: range) -> None:
        if results := self._results:
            nearby = results.photos[visible.start : visible.stop + _ROWS_AHEAD * self._grid.columns]
            shown = (photo for photo in nearby if not results.verdicts.hides(photo))
            sources = [photo_source(photo, "thumbnail") for photo in shown]
            self._pictures.want("grid", sources, self._show_thumbnails)

    def _show_verdicts(self) -> None:
        for card in self.cards.values():
            covered = card.covered
            card.show_verdict()
            if covered and not card.covered:
                self._request_thumbnails(self._requested)

    def _show_thumbnails(self) -> None:
        for card in self.cards.values():
            card.show_thumbnail()

    def _on_focus(self, *_: object) -> None:
        if self.focused and self.cards and self.cursor not in self.cards:
            self.cursor = min(self.cards)
        self.rearrange()
