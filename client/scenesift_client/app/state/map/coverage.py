"""Where photos were taken, matching or not: the map's dots, and the count for its view."""

from dataclasses import dataclass, replace

from scenesift_client.api import Client, ClientError, Search, Tally
from scenesift_client.app.state.calls import Backend, Latest
from scenesift_client.app.state.map.viewport import Viewport

# Dots are fetched this far beyond the edges, and again once half of that is used up.
_MARGIN = 192
# Further from their own zoom than this, dots would be blots or dust.
_MAX_LEVELS_OFF = 1.5


@dataclass(frozen=True, eq=False)
class Dots:
    """Points in dp from the middle of the `view` that they were laid out for.

    `matching` are those of the places where a photo matches, and `others` the rest.
    """

    view: Viewport
    matching: list[tuple[float, float]]
    others: list[tuple[float, float]]

    def placing(self, view: Viewport) -> tuple[float, float, float] | None:
        """Say where that middle is in another view, and how much larger all is there."""
        levels, size = view.zoom - self.view.zoom, view.world_size
        if abs(levels) > _MAX_LEVELS_OFF:
            return None
        right, down = (self.view.x - view.x + 0.5) % 1 - 0.5, self.view.y - view.y
        return view.width / 2 + right * size, view.height / 2 + down * size, 2**levels

    def serve(self, view: Viewport) -> bool:
        if round(view.zoom) != self.view.zoom or not (placing := self.placing(view)):
            return False
        x, y, scale = placing
        across, down = (self.view.width + _MARGIN) * scale, (self.view.height + _MARGIN) * scale
        return across / 2 >= max(x, view.width - x) and down / 2 >= max(y, view.height - y)


def _fetch_dots(client: Client, search: Search, view: Viewport) -> Dots:
    zoom = round(view.zoom)
    scale = 2 ** (view.zoom - zoom)
    whole = replace(view, zoom=zoom, width=view.width / scale, height=view.height / scale)
    # Cells of twice the size are a quarter as many, and leave the map legible between their dots.
    cells = client.coverage(search, zoom=max(zoom - 1, 0), view=whole.area(_MARGIN)).cells
    dots = Dots(whole, [], [])
    for cell in cells:
        for x, y in whole.points(cell.latitude, cell.longitude, _MARGIN):
            point = x - whole.width / 2, y - whole.height / 2
            (dots.matching if cell.matches else dots.others).append(point)
    return dots


class CoverageState:
    def __init__(self, backend: Backend) -> None:
        self.dots: Dots | None = None
        self.tally: Tally | None = None
        self._client = backend.client
        self._dotting, self._counting = Latest(backend), Latest(backend)
        self._search: Search | None = None
        self._stale = False
        self._last_view: Viewport | None = None
        self._counted_view: Viewport | None = None

    @property
    def error(self) -> ClientError | None:
        return self._dotting.error or self._counting.error

    def follow(self, search: Search) -> None:
        self._dotting.cancel()
        self._counting.cancel()
        self._search, self._stale, self._counted_view = search, True, None

    def retry(self) -> None:
        if self.error and self._search:
            self.follow(self._search)

    def tick(self, view: Viewport) -> None:
        at_rest, self._last_view = view == self._last_view, view
        client, search = self._client, self._search
        if search is None or self.error:
            return
        if not self._dotting.busy and (self._stale or not (self.dots and self.dots.serve(view))):
            self._stale = False
            self._dotting.call(lambda: _fetch_dots(client, search, view), self._show, self._fail)
        if at_rest and view != self._counted_view and not self._counting.busy:
            self._counted_view = view
            # Only the totals are wanted, and the coarsest cells are the fewest.
            self._counting.call(
                lambda: client.coverage(search, zoom=0, view=view.area()), self._count, self._fail
            )

    def _show(self, dots: Dots) -> None:
        self.dots = dots

    def _count(self, tally: Tally) -> None:
        self.tally = tally

    def _fail(self, _: ClientError) -> None:
        # Those of another search or place would tell of photos that are not there.
        self.dots = self.tally = None
