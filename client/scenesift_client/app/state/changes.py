"""Each kind of change as plain data, which can wait on the disk, and how it is sent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from io import BufferedReader, FileIO
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

from scenesift_client.api import Client, Photo, RefusedError, Search, Verdict
from scenesift_client.app.state.wording import answer_text

Kind = Literal["verdict", "undo", "label", "remove_label", "concept", "edit", "upload"]

_VERDICT_TEXT = {"up": "Higher", "down": "Lower", "wrong": "Not this", "flag": "Flag"}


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


def verdict(photo: Photo, search: Search, verdict: Verdict) -> Write:
    about = f" for “{search.q}”" if search.q and verdict != "flag" else ""
    fields = {"photo_id": photo.id, "q": search.q, "like": search.like, "verdict": verdict}
    return Write("verdict", f"{_VERDICT_TEXT[verdict]}{about}: {photo.filename}", fields)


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
        case "upload":
            return _upload(client, progress, **fields)


class _WatchedFile(BufferedReader):
    def __init__(self, path: Path, progress: Callable[[float], object]) -> None:
        self._size, self._progress = path.stat().st_size, progress
        super().__init__(FileIO(path))

    def read(self, size: int | None = -1, /) -> bytes:
        self._progress(self.tell() / max(self._size, 1))
        return super().read(size)


def _upload(
    client: Client,
    progress: Callable[[float], object],
    path: str,
    sidecar: str | None,
    **fields: Any,
) -> Uploaded:
    faults: list[str] = []
    try:
        beside = Path(sidecar).read_bytes() if sidecar else None
        with _WatchedFile(Path(path), progress) as file:
            photo, is_new = client.upload(
                Path(path), content=file, sidecar=beside, on_sidecar_fault=faults.append, **fields
            )
    except OSError as error:
        # Waiting would hold up the other files, so this counts as a refusal.
        raise RefusedError(400, f"Cannot read the file: {error.strerror}.") from error
    return Uploaded(photo, is_new, next(iter(faults), None))
