"""This user's verdicts on one list of results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from scenesift_client.api import Feedback, Page, Photo, Search, Verdict
from scenesift_client.app.state.outbox import changes
from scenesift_client.app.state.outbox.changes import Write
from scenesift_client.app.state.outbox.reads import AfterWrites
from scenesift_client.app.state.outbox.writes import Writes


def can_rank(search: Search, page: Page) -> bool:
    """Say whether the search asks for anything that a photo could match better or worse."""
    return search.like is not None or any(not term.excluded for term in page.terms)


@dataclass(eq=False)
class Mark:
    """A verdict. It has an id once the server has it, and an `order` if it was given here."""

    photo_id: int
    verdict: Verdict
    id: int | None = None
    order: int = 0
    withdrawing: bool = False
    write: Write | None = None
    # The same verdict on the other frames of its stack, which is undone with it.
    along: list["Mark"] = field(default_factory=list)


class Verdicts:
    """A photo's newest mark stands. As on the server, undoing it uncovers the one before."""

    def __init__(
        self,
        writes: Writes,
        search: Search,
        standing: Sequence[Feedback] | None,
        forget_pictures: Callable[[Photo], object],
    ) -> None:
        """`standing` is None for a search that cannot be ranked."""
        self.can_rank = standing is not None
        self._writes, self._search, self._forget_pictures = writes, search, forget_pictures
        self._marks: dict[int, list[Mark]] = {}
        self._gone: set[int] = set()
        self._reading = AfterWrites(writes)
        self._adopt(standing or ())
        self._adopt_waiting()

    @property
    def exist(self) -> bool:
        return any(self._marks.values())

    @property
    def last_given(self) -> Mark | None:
        given = (mark for mark in map(self.mark_on, self._marks) if mark and mark.order)
        return max(given, key=lambda mark: mark.order, default=None)

    def mark_on(self, photo_id: int) -> Mark | None:
        marks = reversed(self._marks.get(photo_id, ()))
        return next((mark for mark in marks if not mark.withdrawing), None)

    def on(self, photo: Photo) -> Verdict | None:
        mark = self.mark_on(photo.id)
        return mark.verdict if mark else None

    def hides(self, photo: Photo) -> bool:
        """Say whether the server withholds the photo, as it does until it hears of an undo."""
        return self.is_gone(photo) or self._has_flag(photo.id)

    def is_unsent(self, photo: Photo) -> bool:
        mark = self.mark_on(photo.id)
        return mark is not None and mark.id is None

    def is_gone(self, photo: Photo) -> bool:
        return photo.id in self._gone

    def allows(self, photo: Photo, verdict: Verdict) -> bool:
        if self.is_gone(photo):
            return False
        return verdict == "flag" or (self.can_rank and self.on(photo) != "flag")

    def lose(self, photo: Photo) -> None:
        """Note that someone else has flagged or deleted the photo."""
        if not self.hides(photo):
            self._gone.add(photo.id)
            self._forget_pictures(photo)

    def toggle(self, photo: Photo, verdict: Verdict) -> None:
        """Give the verdict, or undo it if it stands. A stack's card stands for all its frames."""
        standing = {twin: self.mark_on(twin) for twin in photo.twins if twin not in self._gone}
        if (mark := self.mark_on(photo.id)) and mark.verdict == verdict:
            if not mark.order:
                mark.along = [
                    each for each in standing.values() if each and each.verdict == verdict
                ]
            self.undo(photo.id)
        elif self.allows(photo, verdict):
            twins = [
                twin
                for twin, given in standing.items()
                if not given or given.verdict not in (verdict, "flag")
            ]
            writes = [changes.verdict(photo, self._search, verdict, id_) for id_ in (None, *twins)]
            mark = self._mark(writes[0], order=self._writes.count + 1)
            mark.along = [self._mark(write) for write in writes[1:]]
            self._writes.send_all(writes)
            if verdict == "flag":
                self._forget_pictures(photo)

    def undo(self, photo_id: int) -> None:
        if not (first := self.mark_on(photo_id)):
            return
        marks = [mark for mark in (first, *first.along) if mark is self.mark_on(mark.photo_id)]
        unsent, undos = self._writes.withdraw_all(mark.write for mark in marks), []
        for mark in marks:
            if mark.write in unsent:
                self._drop(mark)
            elif (given := mark.write if mark.id is None else mark.id) is not None:
                undos.append(changes.undo(mark.photo_id, mark.verdict, given))
                self._unmark(mark, undos[-1])
        self._writes.send_all(undos)

    def _mark(self, write: Write, order: int = 0) -> Mark:
        mark = Mark(write.fields["photo_id"], write.fields["verdict"], order=order, write=write)

        def done(feedback: Feedback) -> None:
            mark.id = feedback.id

        self._marks.setdefault(mark.photo_id, []).append(mark)
        self._writes.listen(write, done, lambda _: self._drop(mark))
        return mark

    def _unmark(self, mark: Mark, undo: Write) -> None:
        def done(_: None) -> None:
            self._drop(mark)
            if self.can_rank:
                # It may have replaced a verdict from before this list was loaded.
                read = partial(self._writes.backend.client.feedback, self._search)
                self._reading.call(read, self._adopt)

        def roll_back(_: object) -> None:
            mark.withdrawing = False

        mark.withdrawing = True
        self._writes.listen(undo, done, roll_back)

    def _adopt_waiting(self) -> None:
        """Show what was given on an earlier list, or an earlier day, and is still to be sent."""
        for write in self._writes.waiting:
            fields = write.fields
            if write.kind == "verdict":
                same = (fields["q"], fields["like"]) == (self._search.q, self._search.like)
                if same or fields["verdict"] == "flag":
                    self._mark(write)
            elif write.kind == "undo" and (mark := self.mark_on(fields["photo_id"])):
                waits = mark.write is not None and mark.write.key == fields.get("after")
                if waits or mark.id == fields.get("feedback_id", -1):
                    self._unmark(mark, write)

    def _drop(self, mark: Mark) -> None:
        self._marks[mark.photo_id] = [m for m in self._marks[mark.photo_id] if m is not mark]

    def _has_flag(self, photo_id: int) -> bool:
        return any(mark.verdict == "flag" for mark in self._marks.get(photo_id, ()))

    def _adopt(self, standing: Sequence[Feedback]) -> None:
        """Agree with the server. Flags are left alone: they outlive the query."""
        listed = {given.photo_id: given for given in standing if given.verdict != "flag"}
        unsent = {write.fields.get("photo_id") for write in self._writes.waiting}
        for photo_id in listed.keys() | self._marks.keys():
            if photo_id in unsent and photo_id in self._marks:
                continue
            mark, given = self.mark_on(photo_id), listed.get(photo_id)
            if not self._has_flag(photo_id) and (mark and mark.id) != (given and given.id):
                self._marks[photo_id] = [Mark(photo_id, given.verdict, given.id)] if given else []
