"""The photo that is open, and stepping through the results from it."""

from scenesift_client.api import ConceptScore, Photo
from scenesift_client.app.state.calls import Backend, Latest
from scenesift_client.app.state.results import Results


class PhotoState:
    def __init__(self, backend: Backend) -> None:
        self.results: Results | None = None
        self.index = 0
        self.concepts: list[ConceptScore] | None = None
        self.request = Latest(backend)
        self._backend = backend
        self._awaited_index: int | None = None

    @property
    def photo(self) -> Photo | None:
        return self.results.photos[self.index] if self.results else None

    def open(self, results: Results, index: int) -> None:
        self.results, self.index, self.concepts = results, index, None
        self._awaited_index = None
        results.reach(index)
        self.load_concepts()

    def close(self) -> None:
        self.results = None
        self.request.cancel()
        self._backend.changed()

    def can_step(self, by: int) -> bool:
        return self.results is not None and 0 <= self.index + by < self.results.total

    def step(self, by: int) -> None:
        if self.results and self.can_step(by):
            self._awaited_index = self.index + by
            self.follow(self.results)
            self._backend.changed()

    def follow(self, results: Results) -> None:
        """Keep up with the list, which may have grown or been searched afresh."""
        if not (photo := self.photo):
            return
        if results is not self.results:
            ids = [listed.id for listed in results.photos]
            if photo.id in ids:
                self.open(results, ids.index(photo.id))
            elif self._awaited_index is not None and ids:
                self.open(results, 0)
        elif self._awaited_index is not None and self._awaited_index < len(results.photos):
            self.open(results, self._awaited_index)

    def load_concepts(self) -> None:
        if photo := self.photo:
            self.request.call(lambda: self._backend.client.photo_concepts(photo.id), self._show)

    def _show(self, concepts: list[ConceptScore]) -> None:
        self.concepts = concepts
