"""The calls that add, show, change and remove photos."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, Literal

from scenesift_client.api.connection import PATIENT, Connection, converter, named
from scenesift_client.api.models import Flag, Incident, Photo, Region
from scenesift_client.api.saving import save

PictureKind = Literal["thumbnail", "preview", "original"]

_GONE_BATCH = 10_000


class PhotoCalls(Connection):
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
        beside = {"sidecar": ("sidecar", sidecar)} if sidecar else {}
        with nullcontext(content) if content else path.open("rb") as file:
            files = {"file": (named(path), file), **beside}
            response = self.request("POST", "/photos", files=files, data=fields, timeout=PATIENT)
        if on_sidecar_fault and (fault := response.headers.get("Sidecar-Fault")):
            on_sidecar_fault(fault)
        return converter.structure(response.json(), Photo), response.status_code == 201

    def incidents(self) -> list[Incident]:
        return self._list(Incident, "incidents", "/incidents")

    def photo(self, photo_id: int) -> Photo:
        return self._call(Photo, "GET", f"/photos/{photo_id}")

    def edit_photo(
        self, photo_id: int, **changes: str | float | datetime | Sequence[str] | None
    ) -> Photo:
        """Change the named fields. None clears one."""
        body = converter.unstructure(changes)
        return self._call(Photo, "PATCH", f"/photos/{photo_id}", json=body)

    def mark(self, photo_id: int, **changes: bool | str | None) -> Photo:
        """Change `priority`, `priority_note` or `damage` for everyone. None clears the last two."""
        return self._call(Photo, "PATCH", f"/photos/{photo_id}/marks", json=changes)

    def gone(self, photo_ids: Sequence[int]) -> list[int]:
        """Say which of these photos are flagged or deleted."""
        batches = (photo_ids[n : n + _GONE_BATCH] for n in range(0, len(photo_ids), _GONE_BATCH))
        replies = (self._list(int, "gone", "/gone", "POST", json={"ids": ids}) for ids in batches)
        return [photo_id for reply in replies for photo_id in reply]

    def delete_photo(self, photo_id: int) -> None:
        self.request("DELETE", f"/photos/{photo_id}")

    def picture(self, photo_id: int, kind: PictureKind) -> bytes:
        return self.request("GET", f"/photos/{photo_id}/{kind}").content

    def detail(self, photo_id: int, region: Region, *, size: int = 1600) -> bytes:
        """Give a JPEG of a part of the original, at most `size` pixels on its long side."""
        wanted = {"region": ",".join(map(str, region)), "size": str(size)}
        return self.request("GET", f"/photos/{photo_id}/detail", params=wanted).content

    def save_original(self, photo_id: int, path: Path) -> None:
        """Save the file as it came, which for a frame is its whole clip."""
        with self._stream("GET", f"/photos/{photo_id}/original", timeout=PATIENT) as response:
            save(response.iter_bytes(), path)

    def flags(self) -> list[Flag]:
        """List the flagged photos, newest first. Admins only, as are the next two."""
        return self._list(Flag, "flags", "/flags")

    def flagged_preview(self, photo_id: int) -> bytes:
        return self.request("GET", f"/flags/{photo_id}/preview").content

    def restore(self, photo_id: int) -> None:
        self.request("DELETE", f"/flags/{photo_id}")
