"""The row under the search box: filters to remove, then concepts to add."""

from functools import partial

from kivy.metrics import dp

from scenesift_client.app.search.incidents import ALL_INCIDENTS, IncidentDialog
from scenesift_client.app.state.root import AppState
from scenesift_client.app.state.wording import capitalised, photo_title
from scenesift_client.app.ui.base import Row
from scenesift_client.app.ui.controls import FILTER, PILL, SUGGESTION, TARGET, Button, filter_chip
from scenesift_client.app.ui.marks import DAMAGE_ICON, PRIORITY_ICON
from scenesift_client.app.ui.scroller import ScrollPane

_MAX_SUGGESTIONS = 16
_ICONS = {
    "new_since": "bookmark_plus",
    "district": "vector_polygon",
    "priority": PRIORITY_ICON,
    "damage": DAMAGE_ICON,
    "confirmed": "check_decagram_outline",
    "reviewed": "eye_outline",
    "arrived": "inbox_arrow_down_outline",
    "batch": "folder_outline",
}


class Chips(ScrollPane):
    def __init__(self, state: AppState) -> None:
        self._row = Row(spacing=dp(8), padding=(dp(16), 0), fit="width")
        super().__init__(self._row, sideways=True, size_hint_y=None, height=dp(TARGET))
        self._state, self._search = state, state.search
        self._incident = Button(
            "", self._choose_incident, icon="folder_marker_outline", trailing="menu_down"
        )
        self._new = Button("", state.saved.show_new, icon=_ICONS["new_since"], look=PILL)
        self._shown: tuple[object, ...] = ()
        self._suggestions: dict[str, Button] = {}
        self._filters: list[Button] = []

    def update(self) -> None:
        search = self._search
        places = search.area, search.unlocated_only
        filters = (search.stack, search.like, *places, search.filters, search.exclusions)
        if filters != self._shown[:-1]:
            self._filters = self._filter_chips()
        shown = (*filters, search.results and search.results.search.q)
        if shown != self._shown:
            self._shown = shown
            self.jump_to(0)
        # Chips outlive a change of count, so that a tap or the focus survives an import.
        kept, self._suggestions = self._suggestions, {}
        for suggestion in search.suggestions[:_MAX_SUGGESTIONS]:
            concept = suggestion.concept
            chip = self._suggestions[concept] = kept.get(concept) or Button(
                capitalised(concept),
                partial(search.add_concept, concept),
                icon="plus",
                look=SUGGESTION,
            )
            chip.count = f"{suggestion.count:,}"
        self._incident.text = search.incident or ALL_INCIDENTS
        self._incident.look = FILTER if search.incident else PILL
        incident = self._incident if search.incident or self._state.incidents.listed else None
        if news := self._state.saved.news:
            self._new.text = f"Just the {news.new:,} new"
        self._row.show(
            self._new if news else None, incident, *self._filters, *self._suggestions.values()
        )

    def _choose_incident(self) -> None:
        state = self._state
        IncidentDialog(state.incidents.listed, state.search.incident, state.choose_incident).open()

    def _filter_chips(self) -> list[Button]:
        search, chips = self._search, []
        if search.stack:
            chips.append(filter_chip("layers_outline", "Similar frames", search.close_stack))
        if search.like:
            text = f"Like “{photo_title(search.like)}”"
            chips.append(filter_chip("image_search_outline", text, partial(search.set_like, None)))
        if search.area:
            chips.append(filter_chip("selection", "Map area", partial(search.set_area, None)))
        if search.unlocated_only:
            remove = partial(search.set_unlocated_only, False)
            chips.append(filter_chip("map_marker_off_outline", "Without a position", remove))
        for name, label in search.filters.labels().items():
            chips.append(filter_chip(_ICONS[name], label, partial(search.remove_filter, name)))
        for term in search.exclusions:
            remove = partial(search.remove_exclusion, term)
            chips.append(filter_chip("minus_circle_outline", f"Without {term.text}", remove))
        return chips
