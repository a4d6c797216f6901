"""One method for each call of the REST API."""

import copy
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO, Literal, Self, TypeVar
from urllib.parse import quote

import httpx
from cattrs.preconf.json import make_converter

from scenesift_client.api.accounts import Accounts
from scenesift_client.api.errors import RefusedError, UnreachableError
from scenesift_client.api.models import (
    Area,
    BaseMap,
    Concept,
    ConceptCount,
    ConceptScore,
    Detector,
    Feedback,
    Flag,
    ImportReport,
    Incident,
    Job,
    Lesson,
    Page,
    Photo,
    Pin,
    Question,
    Search,
    Status,
    TrainingResult,
    Verdict,
)
from scenesift_client.api.saving import Saved, save

T = TypeVar("T")
PictureKind = Literal["thumbnail", "preview", "original"]
ExportFormat = Literal["geojson", "kmz", "csv", "zip"]

# The server is silent while it reads a long clip, or prepares a large export.
_PATIENT = httpx.Timeout(1800, connect=5)
_GONE_BATCH = 10_000
_converter = make_converter()


def _concept_path(concept: str, under: str = "/concepts") -> str:
    return f"{under}/{quote(concept, safe='')}"


class Client:
    """A connection to one server. Threads may share it."""

    def __init__(
        self,
        url: str,
        token: str = "",
        *,
        timeout_seconds: float = 60,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        self.url = url.rstrip("/")
        self._http = httpx.Client(
            base_url=f"{self.url}/api/v1",
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=httpx.Timeout(timeout_seconds, connect=5),
            transport=transport,
            # A proxy named in the environment must not see this machine's own traffic.
            mounts={"all://127.0.0.1": None, "all://localhost": None},
        )
        self._options: dict[str, Any] = {}
        self.accounts = Accounts(self.request)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def once(self, key: str) -> Self:
        """Give a client for one write, which the server applies once however often it is sent."""
        return self._with(headers={"Idempotency-Key": key})

    def within(self, timeout_seconds: float) -> Self:
        """Give a client that shares this one's connections, and waits no longer than this."""
        return self._with(timeout=httpx.Timeout(timeout_seconds, connect=5))

    def _with(self, **options: Any) -> Self:
        other = copy.copy(self)
        other._options = self._options | options
        return other

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Make any call under /api/v1, with httpx's options."""
        with self._stream(method, path, **options) as response:
            response.read()
        return response

    @contextmanager
    def _stream(self, method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, path, **self._options | options) as response:
                if response.is_success:
                    yield response
                    return
                response.read()
        except httpx.TransportError as error:
            raise UnreachableError(f"Cannot reach the server at {self.url}: {error}") from error
        if response.headers.get("content-type") == "application/problem+json":
            wait = response.headers.get("retry-after", "")
            seconds = int(wait) if wait.isdecimal() else None
            raise RefusedError(response.status_code, response.json()["detail"], seconds)
        reason = f"{self.url} answered {response.status_code} {response.reason_phrase}"
        raise RefusedError(response.status_code, reason)

    def _call(self, reply: type[T], method: str, path: str, **options: Any) -> T:
        return _converter.structure(self.request(method, path, **options).json(), reply)

    def _list(
        self, item: type[T], field: str, path: str, method: str = "GET", **options: Any
    ) -> list[T]:
        body = self.request(method, path, **options).json()
        return [_converter.structure(entry, item) for entry in body[field]]

    def is_ready(self) -> bool:
        """Say whether the server can answer searches yet."""
        try:
            self.request("GET", "/health")
        except (RefusedError, UnreachableError):
            return False
        return True

    def status(self) -> Status:
        return self._call(Status, "GET", "/status")

    def import_report(self, import_id: int) -> ImportReport:
        return self._call(ImportReport, "GET", f"/imports/{import_id}")

    def search(self, search: Search, *, limit: int = 60, cursor: str | None = None) -> Page:
        paging = {"limit": str(limit)} | ({"cursor": cursor} if cursor else {})
        return self._call(Page, "GET", "/search", params=search.parameters() | paging)

    def photos(self, search: Search) -> Iterator[Photo]:
        """Yield every result, fetching pages as they are needed."""
        page = self.search(search, limit=500)
        yield from page.items
        while page.next_cursor:
            page = self.search(search, limit=500, cursor=page.next_cursor)
            yield from page.items

    def pins(self, search: Search, *, zoom: int, view: Area | None = None) -> list[Pin]:
        """Cluster the results. `view` leaves out pins elsewhere and changes no count."""
        extra = {"zoom": str(zoom)} | ({"view": str(view)} if view else {})
        return self._list(Pin, "pins", "/search/pins", params=search.parameters() | extra)

    def concept_counts(self, search: Search) -> list[ConceptCount]:
        """Count the results that each further concept would keep, most first."""
        return self._list(ConceptCount, "concepts", "/search/concepts", params=search.parameters())

    @contextmanager
    def download(
        self, route: str, fields: Mapping[str, Any]
    ) -> Iterator[tuple[Saved, Iterator[bytes]]]:
        """Give the counts of /export or /report, and the file's bytes as they arrive."""
        with self._stream("GET", route, params=fields, timeout=_PATIENT) as response:
            counts = (int(response.headers[f"SceneSift-{name}"]) for name in ("Total", "Unlocated"))
            yield Saved(*counts), response.iter_bytes()

    def export(self, search: Search, format: ExportFormat, path: Path) -> Saved:
        """Save every result. On failure, a file already at `path` stays as it is."""
        with self.download("/export", search.parameters() | {"format": format}) as (saved, chunks):
            save(chunks, path)
        return saved

    def report(self, search: Search, path: Path) -> Saved:
        """Save a situation report as a PDF."""
        with self.download("/report", search.parameters()) as (saved, chunks):
            save(chunks, path)
        return saved

    def upload(
        self,
        path: Path,
        *,
        content: BinaryIO | None = None,
        sidecar: bytes | None = None,
        on_sidecar_fault: Callable[[str], object] | None = None,
        **fields: str | float | Sequence[str],
    ) -> tuple[Photo, bool]:
        """Store a file, and say whether it was new. It is searchable once `pending` is 0.

        `content` stands in for the file at `path`.
        """
        name = os.fsencode(path.name).decode(errors="replace")
        beside = {"sidecar": ("sidecar", sidecar)} if sidecar else {}
        with nullcontext(content) if content else path.open("rb") as file:
            files = {"file": (name, file), **beside}
            response = self.request("POST", "/photos", files=files, data=fields, timeout=_PATIENT)
        if on_sidecar_fault and (fault := response.headers.get("Sidecar-Fault")):
            on_sidecar_fault(fault)
        return _converter.structure(response.json(), Photo), response.status_code == 201

    def incidents(self) -> list[Incident]:
        return self._list(Incident, "incidents", "/incidents")

    def photo(self, photo_id: int) -> Photo:
        return self._call(Photo, "GET", f"/photos/{photo_id}")

    def edit_photo(
        self, photo_id: int, **changes: str | float | datetime | Sequence[str] | None
    ) -> Photo:
        """Change the named fields. None clears one."""
        body = _converter.unstructure(changes)
        return self._call(Photo, "PATCH", f"/photos/{photo_id}", json=body)

    def gone(self, photo_ids: Sequence[int]) -> list[int]:
        """Say which of these photos are flagged or deleted."""
        batches = (photo_ids[n : n + _GONE_BATCH] for n in range(0, len(photo_ids), _GONE_BATCH))
        replies = (self._list(int, "gone", "/gone", "POST", json={"ids": ids}) for ids in batches)
        return [photo_id for reply in replies for photo_id in reply]

    def delete_photo(self, photo_id: int) -> None:
        self.request("DELETE", f"/photos/{photo_id}")

    def picture(self, photo_id: int, kind: PictureKind) -> bytes:
        return self.request("GET", f"/photos/{photo_id}/{kind}").content

    def save_original(self, photo_id: int, path: Path) -> None:
        """Save the file as it came, which for a frame is its whole clip."""
        with self._stream("GET", f"/photos/{photo_id}/original", timeout=_PATIENT) as response:
            save(response.iter_bytes(), path)

    def photo_concepts(self, photo_id: int) -> list[ConceptScore]:
        """List every concept's probability, highest first; none until the photo is encoded."""
        return self._list(ConceptScore, "concepts", f"/photos/{photo_id}/concepts")

    def concepts(self) -> list[Concept]:
        return self._list(Concept, "concepts", "/concepts")

    def add_concept(self, name: str, **fields: str | Sequence[str]) -> Concept:
        return self._call(Concept, "POST", "/concepts", json={"name": name, **fields})

    def edit_concept(self, concept: str, **changes: str | Sequence[str]) -> Concept:
        return self._call(Concept, "PATCH", _concept_path(concept), json=changes)

    def delete_concept(self, concept: str) -> None:
        self.request("DELETE", _concept_path(concept))

    def label(self, photo_id: int, concept: str, *, present: bool | None) -> list[ConceptScore]:
        """Say whether the photo shows the concept. None is "not sure"."""
        path = _concept_path(concept, f"/photos/{photo_id}/labels")
        return self._list(ConceptScore, "concepts", path, "PUT", json={"present": present})

    def remove_label(self, photo_id: int, concept: str) -> list[ConceptScore]:
        path = _concept_path(concept, f"/photos/{photo_id}/labels")
        return self._list(ConceptScore, "concepts", path, "DELETE")

    def photo_questions(self, photo_id: int, *, limit: int = 3) -> list[Question]:
        """List what to ask of this photo, best first, given the answers so far."""
        path = f"/photos/{photo_id}/questions"
        return self._list(Question, "questions", path, params={"limit": limit})

    def questions(self, concept: str = "", *, limit: int = 10) -> list[Question]:
        """List what to label next in the whole collection, for one concept or for any."""
        wanted = {"concept": concept, "limit": limit}
        return self._list(Question, "questions", "/questions", params=wanted)

    def lessons(self) -> list[Lesson]:
        """Say how far each concept has been taught, the most useful to teach first."""
        return self._list(Lesson, "concepts", "/teaching")

    def give_feedback(self, photo_id: int, search: Search, verdict: Verdict) -> Feedback:
        """Judge one of a search's results, in place of any earlier verdict of this user's."""
        body = {"photo_id": photo_id, "q": search.q, "like": search.like, "verdict": verdict}
        return self._call(Feedback, "POST", "/feedback", json=body)

    def undo_feedback(self, feedback_id: int) -> None:
        """Take a verdict back, which restores any that it replaced."""
        # With no body to read, a Wi-Fi sign-in page would otherwise pass for the server's reply.
        if self.request("DELETE", f"/feedback/{feedback_id}").status_code != 204:
            raise UnreachableError(f"Something other than the server answered at {self.url}.")

    def feedback(self, search: Search) -> list[Feedback]:
        """List this user's standing verdicts on a search's results."""
        about = Search(search.q, search.like).parameters()
        return self._list(Feedback, "feedback", "/feedback", params=about)

    def flags(self) -> list[Flag]:
        """List the flagged photos, newest first. Admins only, as are the next two."""
        return self._list(Flag, "flags", "/flags")

    def flagged_preview(self, photo_id: int) -> bytes:
        return self.request("GET", f"/flags/{photo_id}/preview").content

    def restore(self, photo_id: int) -> None:
        self.request("DELETE", f"/flags/{photo_id}")

    def train(self, concepts: Sequence[str] = ()) -> Job:
        """Start training these concepts, or all that have labels."""
        return self._call(Job, "POST", "/training", json={"concepts": list(concepts)})

    def job(self, job_id: int) -> Job:
        return self._call(Job, "GET", f"/jobs/{job_id}")

    def detectors(self, concept: str) -> list[Detector]:
        return self._list(Detector, "detectors", f"{_concept_path(concept)}/detectors")

    def activate_detector(self, concept: str, version: int) -> None:
        """Put a version in service. Version 0 is the concept's words alone."""
        self.request("POST", f"{_concept_path(concept)}/detectors/{version}/activate")

    def export_detectors(self) -> bytes:
        return self.request("GET", "/detectors").content

    def import_detectors(self, path: Path) -> list[TrainingResult]:
        with path.open("rb") as file:
            return self._list(TrainingResult, "results", "/detectors", "POST", files={"file": file})

    def base_map(self) -> BaseMap:
        return self._call(BaseMap, "GET", "/map")

    def use_openstreetmap(self, *, enabled: bool) -> BaseMap:
        """Switch street-level tiles from OpenStreetMap on or off for everyone. Admins only."""
        return self._call(BaseMap, "PUT", "/map", json={"openstreetmap": enabled})

    def tile(self, zoom: int, x: int, y: int, *, dark: bool = False) -> bytes:
        return self.request("GET", f"/tiles/{zoom}/{x}/{y}", params={"dark": dark}).content
