"""The photo that is open, and stepping through the results from it."""

from functools import partial
from typing import Any, NamedTuple

from scenesift_client.api import Photo, Verdict
from scenesift_client.app.state.outbox import changes
from scenesift_client.app.state.outbox.changes import Write
from scenesift_client.app.state.outbox.writes import Writes
from scenesift_client.app.state.photo.keywords import KeywordsState
from scenesift_client.app.state.photo.revisions import Revisions
from scenesift_client.app.state.search.results import Results


class _Marked(NamedTuple):
    order: int
    write: Write
    before: dict[str, Any]


class PhotoState:
    def __init__(self, writes: Writes) -> None:
        self.results: Results | None = None
        self.index = 0
        self.keywords: KeywordsState | None = None
        self._backend, self._writes = writes.backend, writes
        self._awaited_index: int | None = None
        self._revisions = Revisions(writes)
        self._marked: list[_Marked] = []

    @property
    def photo(self) -> Photo | None:
        return self.results.photos[self.index] if self.results else None

    @property
    def hidden(self) -> bool:
        return bool(self.results and self.photo and self.results.verdicts.hides(self.photo))

    @property
    def marks_held_up(self) -> bool:
        """Say whether the team lacks a mark of this photo, and is not about to get it."""
        writes, photo = self._writes, self.photo
        if not (photo and (self._backend.link.down or writes.stuck)):
            return False
        return any(w.kind == "mark" and w.fields["photo_id"] == photo.id for w in writes.waiting)

    def open(self, results: Results, index: int) -> None:
        self.close()
        self.results, self.index, self._awaited_index = results, index, None
        results.reach(index)
        photo = results.photos[index]
        self.keywords = KeywordsState(self._writes, photo, partial(results.verdicts.lose, photo))
        self.load_keywords()

    def close(self) -> None:
        if self.keywords:
            self.keywords.request.cancel()
        self.results = self.keywords = None
        self._marked = []
        self._backend.changed()

    def judge(self, verdict: Verdict) -> None:
        if self.results and self.photo:
            self.results.verdicts.toggle(self.photo, verdict)
            self.load_keywords()

    def correct(self, photo: Photo, edits: dict[str, Any]) -> None:
        if self.results:
            self._revisions.send(changes.edit(photo, **edits), photo, self.results)

    def mark(self, **marks: bool | str | None) -> None:
        """Set the open photo's `priority`, `priority_note` or `damage`."""
        if (results := self.results) and (photo := self.photo):
            write, before = changes.mark(photo, **marks), {n: getattr(photo, n) for n in marks}
            self._marked.append(_Marked(self._writes.count + 1, write, before))
            self._revisions.send(write, photo, results)

    def undo(self) -> None:
        """Take back the last verdict, answer or mark that this photo was given."""
        if not ((results := self.results) and (photo := self.photo) and self.keywords):
            return
        verdict, change = results.verdicts.mark_on(photo.id), self.keywords.last_change
        newest = max((each.order for each in (verdict, change) if each), default=0)
        if self._marked and self._marked[-1].order > newest and not self.hidden:
            _, write, before = self._marked.pop()
            if not self._revisions.withdraw(write):
                self._revisions.send(changes.mark(photo, **before), photo, results)
        elif verdict and verdict.order == newest:
            self.judge(verdict.verdict)
        else:
            self.keywords.undo()

    def can_step(self, by: int) -> bool:
        return self.results is not None and self.results.holds(self.index + by)

    def step(self, by: int) -> None:
        if self.results and self.can_step(by):
            self._awaited_index = self.index + by
            self.follow(self.results)
            self._backend.changed()

    def follow(self, results: Results) -> None:
        """Keep up with the list, which may have grown or been searched afresh."""
        self._revisions.follow(results)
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

    def load_keywords(self) -> None:
        """Read them once the server has heard of any verdict, which may label or hide the photo."""
        keywords = self.keywords

        def load() -> None:
            if keywords and keywords is self.keywords and not self.hidden:
                keywords.load()

        self._writes.then(load)
