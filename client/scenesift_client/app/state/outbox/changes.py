"""Each kind of change as plain data, which can wait on the disk, and how it is sent."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from io import RawIOBase
from pathlib import Path
from typing import Any, BinaryIO, Literal, cast
from uuid import uuid4

from scenesift_client.api import Client, Photo, Search, Verdict
from scenesift_client.app.state.files.folders import UnreadableError, open_file
from scenesift_client.app.state.wording import answer_text

Kind = Literal["verdict", "undo", "label", "remove_label", "concept", "edit", "mark", "upload"]

_VERDICT_TEXT = {"up": "Higher", "down": "Lower", "wrong": "Not this", "flag": "Flag"}
# Enough for the server to see that one is past its limit.
_SIDECAR_BYTES = 129 * 2**20


@dataclass(eq=False)
class Write:
    """`text` says it in words. `key` lets the server know a repeat. `refusal` is why it failed."""

    kind: Kind
    text: str
    fields: dict[str, Any]
    key: str = field(default_factory=lambda: uuid4().hex)
    refusal: str | None = None
    # Once it has been tried, the server may have it although no reply came.
    tried: bool = False


@dataclass(frozen=True)
class Uploaded:
    photo: Photo
    is_new: bool
    sidecar_fault: str | None


def verdict(photo: Photo, search: Search, verdict: Verdict, twin: int | None = None) -> Write:
    """Judge the photo, or else a `twin` in its stack."""
    about = f" for “{search.q}”" if search.q and verdict != "flag" else ""
    photo_id, name = (photo.id, "") if twin is None else (twin, "a frame like ")
    fields = {"photo_id": photo_id, "q": search.q, "like": search.like, "verdict": verdict}
    return Write("verdict", f"{_VERDICT_TEXT[verdict]}{about}: {name}{photo.filename}", fields)


def undo(photo_id: int, verdict: Verdict, given: int | Write) -> Write:
    """`given` is the verdict's id, or its write if the server has not yet given it one."""
    fields = {"after": given.key} if isinstance(given, Write) else {"feedback_id": given}
    text = f"Undo {_VERDICT_TEXT[verdict]}: photo {photo_id}"
    return Write("undo", text, fields | {"photo_id": photo_id})


def label(photo: Photo, concept: str, present: bool | None) -> Write:
    fields = {"photo_id": photo.id, "concept": concept, "present": present}
    return Write("label", f"{answer_text(present)} to “{concept}”: {photo.filename}", fields)


def remove_label(photo: Photo, concept: str) -> Write:
    fields = {"photo_id": photo.id, "concept": concept}
    return Write("remove_label", f"Take back the answer to “{concept}”: {photo.filename}", fields)


def concept(name: str, question: str, synonyms: Sequence[str]) -> Write:
    fields = {"name": name, "question": question, "synonyms": list(synonyms)}
    return Write("concept", f"New concept “{name}”", fields)


def edit(photo: Photo, **changes: str | float | datetime | Sequence[str] | None) -> Write:
    """Change the named fields. None clears one."""
    plain = {
        name: value.isoformat() if isinstance(value, datetime) else value
        for name, value in changes.items()
    }
    text = f"Correct {', '.join(plain).replace('taken_at', 'time')}: {photo.filename}"
    return Write("edit", text, {"photo_id": photo.id, **plain})


def mark(photo: Photo, **marks: bool | str | None) -> Write:
    """Change `priority`, `priority_note` or `damage`."""
    words = []
    if "priority" in marks:
        words.append("Priority" if marks["priority"] else "No priority")
    if "damage" in marks:
        words.append(f"Damage {marks['damage'] or 'not graded'}")
    text = f"{', '.join(words) or 'Priority note'}: {photo.filename}"
    return Write("mark", text, {"photo_id": photo.id, **marks})


def upload(path: Path, sidecar: Path | None = None, **fields: str | float | list[str]) -> Write:
    """The files are read when their turn comes. `fields` are such as `incident`."""
    paths = {"path": str(path.absolute()), "sidecar": sidecar and str(sidecar.absolute())}
    name = path.name.encode(errors="replace").decode()
    return Write("upload", f"Add {name}", paths | fields)


def apply(write: Write, client: Client, progress: Callable[[float], object]) -> object:
    """Send it, and return the reply. `progress` hears what share of an upload has gone."""
    client, fields = client.once(write.key), write.fields
    match write.kind:
        case "verdict":
            search = Search(fields["q"], fields["like"])
            return client.give_feedback(fields["photo_id"], search, fields["verdict"])
        case "undo":
            client.undo_feedback(fields["feedback_id"])
            return None
        case "label":
            return client.label(**fields)
        case "remove_label":
            return client.remove_label(**fields)
        case "concept":
            return client.add_concept(**fields)
        case "edit":
            return client.edit_photo(**fields)
        case "mark":
            return client.mark(**fields)
        case "upload":
            return _upload(client, progress, **fields)


class _WatchedFile(RawIOBase):
    def __init__(self, file: BinaryIO, progress: Callable[[float], object]) -> None:
        self._file, self._progress = file, progress
        self._size = file.seek(0, os.SEEK_END)
        file.seek(0)

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        return self._file.seek(offset, whence)

    def read(self, size: int = -1, /) -> bytes:
        self._progress(self.tell() / max(self._size, 1))
        return self._file.read(size)


def _upload(
    client: Client,
    progress: Callable[[float], object],
    path: str,
    sidecar: str | None,
    **fields: Any,
) -> Uploaded:
    faults: list[str] = []
    try:
        beside = None
        if sidecar:
            with open_file(Path(sidecar)) as file:
                beside = file.read(_SIDECAR_BYTES)
        with open_file(Path(path)) as file:
            content = cast(BinaryIO, _WatchedFile(file, progress))
            photo, is_new = client.upload(
                Path(path),
                content=content,
                sidecar=beside,
                on_sidecar_fault=faults.append,
                **fields,
            )
    except OSError as error:
        raise UnreadableError(f"Cannot read the file: {error.strerror}.") from error
    return Uploaded(photo, is_new, next(iter(faults), None))
