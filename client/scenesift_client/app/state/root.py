"""All the app's state, and the rules that join its parts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from scenesift_client.api import Batch, District, Layer, Photo, SavedSearch
from scenesift_client.app.state.account.role import AccountState
from scenesift_client.app.state.calls import Backend, Job, Latest
from scenesift_client.app.state.files.adding import AddState
from scenesift_client.app.state.files.exports import ExportState
from scenesift_client.app.state.map.layers import LayersState
from scenesift_client.app.state.map.mapping import MapState
from scenesift_client.app.state.outbox import strays
from scenesift_client.app.state.outbox.store import Outbox
from scenesift_client.app.state.outbox.writes import Writes
from scenesift_client.app.state.photo.clips import Clips
from scenesift_client.app.state.photo.viewer import PhotoState
from scenesift_client.app.state.preferences import Preferences
from scenesift_client.app.state.search.filters import Filters, Named
from scenesift_client.app.state.search.incidents import IncidentsState
from scenesift_client.app.state.search.results import Results
from scenesift_client.app.state.search.saved import SavedState
from scenesift_client.app.state.search.searching import SearchState
from scenesift_client.app.state.server import ServerState
from scenesift_client.app.state.teach.lessons import LessonsState
from scenesift_client.app.state.teach.teaching import TeachState


class AppState:
    def __init__(
        self,
        backend: Backend,
        preferences: Preferences,
        now: float,
        forget_pictures: Callable[[Photo], object],
        folder: Path | None = None,
    ) -> None:
        """`folder` is the `account_folder`. Without one, nothing outlasts the app."""
        self.backend = backend
        self.account = AccountState(backend, preferences)
        self.writes = Writes(backend, Outbox(folder))
        self.server = ServerState(backend, preferences, now)
        self.search = SearchState(self.writes, forget_pictures)
        self.map = MapState(backend)
        self.layers = LayersState(backend, self.map.reload_base)
        self.saved = SavedState(backend, self.search)
        self.viewer = PhotoState(self.writes)
        self.teach = TeachState(self.writes, forget_pictures)
        self.lessons = LessonsState(self.writes)
        self.incidents = IncidentsState(backend)
        self.adding = AddState(self.writes)
        self.export = ExportState(self.writes, preferences)
        self.clips = Clips(backend)
        self.search.incident = self.adding.incident = str(preferences.get("incident") or "") or None
        self.scrolled = False
        self._preferences = preferences
        self._uncollected = folder
        self._mapped: Results | None = None
        self._server_was_away = False
        self._map_version = ""
        self._revision: int | None = None

    @property
    def error(self) -> str | None:
        """Give the first cause of anything that is not working. Being offline is not that."""
        if self.server.offline:
            return None
        calls: list[Latest] = [self.search.request, self.map.pin_request, self.map.switching]
        if self.viewer.keywords:
            calls.append(self.viewer.keywords.request)
        if self.teach.active:
            calls += [self.teach.request, self.lessons.request]
        if self.search.results:
            calls.append(self.search.results.paging)
        return self.server.error or next((str(call.error) for call in calls if call.error), None)

    def open_photo(self, index: int) -> None:
        if self.search.results:
            self.viewer.open(self.search.results, index)

    def start_teaching(self) -> None:
        if not self.teach.active:
            self.go_to_search()
            self.teach.enter()
            self.lessons.load(reorder=True)

    def start_adding(self, dropped: Sequence[Path] = ()) -> None:
        if self.account.may_edit:
            self.go_to_search()
            self.adding.active = True
            if dropped:
                self.adding.add(dropped)

    def go_to_search(self) -> None:
        self.viewer.close()
        self.teach.leave()
        self.adding.active = False

    def see_newest(self) -> None:
        """Show what was just added, which the last search might hide."""
        self._start_afresh()
        # A new incident exists only once a photo has joined it.
        joined = self.writes.uploads.added or self.writes.uploads.duplicates
        self.search.set_incident(self.adding.incident if joined else None)

    def see_batch(self, batch: Batch) -> None:
        self._start_afresh()
        self.search.set_filters(Filters(batch=Named(batch.id, batch.name)))
        self.map.fit()

    def choose_incident(self, incident: str | None) -> None:
        """Search in it, and add photos to it."""
        self.search.set_incident(incident)
        self.adding.join(incident)

    def choose_district(self, district: District) -> None:
        self.search.area, self.search.unlocated_only = None, False
        named = Named(district.id, district.name)
        self.search.set_filters(replace(self.search.filters, district=named))
        self.map.show_area(district.bbox)

    def remove_layer(self, layer: Layer) -> None:
        def removed(districts: set[int]) -> None:
            if (chosen := self.search.filters.district) and chosen.id in districts:
                self.search.remove_filter("district")

        self.layers.remove(layer, removed)

    def open_saved(self, saved: SavedSearch, opened: Job, *, only_new: bool = False) -> None:
        def follow() -> None:
            self.map.fit()
            opened()

        self.saved.open(saved, follow, only_new=only_new)

    def open_stack(self, photo: Photo) -> None:
        self.viewer.close()
        self.search.open_stack(photo)

    def close(self) -> None:
        self.writes.close()
        self.clips.close()

    def more_like_this(self) -> None:
        if (photo := self.viewer.photo) and not self.viewer.hidden:
            self.viewer.close()
            self.search.set_like(photo)

    def search_this_area(self) -> None:
        self.map.offers_area = False
        self.search.set_area(self.map.view.area())

    def retry(self, now: float) -> None:
        self.server.retry(now)
        self._retry_calls()

    def settle(self) -> None:
        """Pass changes from one part to the others. Call it before drawing."""
        self.search.held = self.scrolled or self.viewer.photo is not None
        if (incident := self.search.incident or "") != (self._preferences.get("incident") or ""):
            self._preferences.set("incident", incident)
        if not self.account.may_edit and self.account.role:
            self.adding.active = False
            if self.teach.active:
                self.teach.leave()
        if results := self.search.results:
            self.viewer.follow(results)
            if results is not self._mapped:
                self._mapped = results
                self.map.follow(results)

    def tick(self, now: float) -> None:
        """Do whatever is due. Call it several times a second."""
        self.settle()
        self.server.tick(now)
        self.writes.tick(now)
        if self.server.status or self.server.error:
            self.account.tick(now)
        if self._uncollected and self.account.confirmed:
            strays.collect(self.writes, self._uncollected, self.account.name)
            self._uncollected = None
        away = self.server.offline or bool(self.server.error)
        if away != self._server_was_away:
            # What failed may now be answered by the server, or else from the device.
            self._server_was_away = away
            self._retry_calls()
        if (status := self.server.status) and (self.server.offline or not away):
            self.map.tick(now)
            self.search.tick(now, status)
            self.saved.tick(now, status.revision)
            if (base := self.map.base) and base.version != self._map_version:
                # Layers are drawn into the tiles, so a change of theirs shows here.
                self._map_version = base.version
                self.layers.load()
            if status.revision != self._revision:
                self._revision = status.revision
                self._follow_collection()

    def _start_afresh(self) -> None:
        """With no words, the newest photos come first."""
        self.go_to_search()
        self.search.text, self.search.like, self.search.sort = "", None, "best"
        self.search.forget_filters()

    def _follow_collection(self) -> None:
        self.incidents.load()
        if self.viewer.keywords and self.viewer.keywords.scores == {}:
            self.viewer.load_keywords()
        elif self.viewer.keywords and not (self.viewer.hidden or self.server.offline):
            self.viewer.keywords.refresh()
        if self.teach.active:
            self.teach.refill()
            if not self.lessons.request.busy:
                self.lessons.load()

    def _retry_calls(self) -> None:
        self.writes.retry()
        self.search.retry()
        self.map.retry()
        if self.layers.loading.error:
            self.layers.load()
        if self.viewer.keywords and self.viewer.keywords.request.error:
            self.viewer.load_keywords()
        if self.teach.active:
            self.teach.refill()
            self.lessons.load()
