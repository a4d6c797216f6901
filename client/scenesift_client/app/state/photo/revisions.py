"""Showing corrections and marks at once, and putting the photo right as each is settled."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any
from weakref import WeakSet

from scenesift_client.api import Photo
from scenesift_client.app.state.outbox.changes import Write
from scenesift_client.app.state.outbox.writes import Writes
from scenesift_client.app.state.search.results import Results


def revised_fields(write: Write) -> dict[str, Any]:
    """Give what an edit or mark changes. A new position's place and grid wait for the server."""
    fields = {name: value for name, value in write.fields.items() if name != "photo_id"}
    if fields.get("taken_at"):
        fields["taken_at"] = datetime.fromisoformat(fields["taken_at"])
    if "tags" in fields:
        fields["tags"] = tuple(fields["tags"] or ())
    if "latitude" in fields:
        source = None if fields["latitude"] is None else "person"
        fields |= {"place": None, "usng": None, "position_source": source}
    return fields


@dataclass
class _Unsettled:
    """`photo` is as it was before these `writes`, which show in these `lists`."""

    photo: Photo
    writes: list[Write] = field(default_factory=list)
    lists: WeakSet[Results] = field(default_factory=WeakSet)


class Revisions:
    def __init__(self, writes: Writes) -> None:
        self._writes = writes
        self._unsettled: dict[int, _Unsettled] = {}

    def send(self, write: Write, photo: Photo, results: Results) -> None:
        self._unsettled.setdefault(photo.id, _Unsettled(photo)).writes.append(write)
        self.follow(results)
        results.revise(photo.id, revised_fields(write))
        settle = partial(self._settle, write)
        self._writes.send(write, settle, settle)

    def follow(self, results: Results) -> None:
        """A list that was made on the device shows waiting changes too."""
        for unsettled in self._unsettled.values():
            unsettled.lists.add(results)

    def withdraw(self, write: Write) -> bool:
        """Take it back if it has never left the device, and say whether that was so."""
        if unsent := self._writes.withdraw(write):
            self._settle(write, None)
        return unsent

    def _settle(self, write: Write, outcome: object) -> None:
        photo_id = write.fields["photo_id"]
        unsettled = self._unsettled[photo_id]
        unsettled.writes.remove(write)
        if isinstance(outcome, Photo):
            unsettled.photo = outcome
        # A position gives a time its zone.
        names = {*revised_fields(write), *(("taken_at",) if "latitude" in write.fields else ())}
        fields = {name: getattr(unsettled.photo, name) for name in names}
        for later in unsettled.writes:
            fields |= revised_fields(later)
        for results in unsettled.lists:
            results.revise(photo_id, fields)
        if not unsettled.writes:
            del self._unsettled[photo_id]
