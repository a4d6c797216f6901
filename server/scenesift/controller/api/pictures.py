"""Routes that send a photo's pixels."""

from collections.abc import Callable, Iterator
from typing import Annotated, BinaryIO
from urllib.parse import quote

from fastapi import Header, Response
from fastapi.responses import StreamingResponse

from scenesift.controller.api.guard import Admin, guarded_router
from scenesift.controller.api.services import Server, Services
from scenesift.controller.inputs import RowId
from scenesift.model.library.media import render_preview
from scenesift.model.library.photos import find_photo
from scenesift.model.library.schema import File

router = guarded_router("pictures")

Known = Annotated[str, Header(alias="If-None-Match", include_in_schema=False)]
_CHUNK_BYTES = 1024**2


def _send(
    server: Services,
    photo_id: int,
    known: str,
    make: Callable[[File], Response],
    *,
    hidden: bool = False,
) -> Response:
    with server.library.database.reading() as db:
        file = find_photo(db, photo_id, hidden=hidden).file
    tag = f'"{file.sha256}"'
    response = Response(status_code=304) if tag in known else make(file)
    # A cache must ask each time, since the photo may have been flagged.
    response.headers.update(
        {"ETag": tag, "Cache-Control": "private, no-cache", "X-Content-Type-Options": "nosniff"}
    )
    return response


@router.get("/photos/{photo_id}/thumbnail", response_class=Response)
def get_thumbnail(photo_id: RowId, server: Server, known: Known = "") -> Response:
    """An upright JPEG without metadata, 320 pixels on its short side."""

    def make(file: File) -> Response:
        return Response(
            server.library.store.read("thumbnails", file.sha256), media_type="image/jpeg"
        )

    return _send(server, photo_id, known, make)


@router.get("/photos/{photo_id}/preview", response_class=Response)
def get_preview(photo_id: RowId, server: Server, known: Known = "") -> Response:
    """An upright JPEG without metadata, up to 2,048 pixels on its long side."""
    return _send(server, photo_id, known, lambda file: _preview(server, file))


@router.get("/flags/{photo_id}/preview", response_class=Response)
def get_flagged_preview(photo_id: RowId, _: Admin, server: Server, known: Known = "") -> Response:
    """The preview of a flagged photo, for an admin to review."""
    return _send(server, photo_id, known, lambda file: _preview(server, file), hidden=True)


def _preview(server: Services, file: File) -> Response:
    with server.library.store.open("originals", file.sha256) as original:
        return Response(render_preview(original), media_type="image/jpeg")


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk


@router.get("/photos/{photo_id}/original", response_class=Response)
def get_original(photo_id: RowId, server: Server, known: Known = "") -> Response:
    """The file exactly as it was imported."""

    def make(file: File) -> Response:
        headers = {
            "Content-Length": str(file.size_bytes),
            "Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.filename, safe='')}",
        }
        original = server.library.store.open("originals", file.sha256)
        return StreamingResponse(_chunks(original), headers=headers, media_type=file.media_type)

    return _send(server, photo_id, known, make)
