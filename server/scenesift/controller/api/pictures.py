"""Routes that send a photo's pixels."""

from collections.abc import Callable, Iterator
from typing import Annotated, BinaryIO
from urllib.parse import quote

from fastapi import Header, Query, Response
from fastapi.responses import FileResponse, StreamingResponse
from sqlalchemy import select

from scenesift.controller.api.guard import Admin, guarded_router
from scenesift.controller.api.services import Server, Services
from scenesift.controller.inputs import RowId
from scenesift.errors import NotFoundError
from scenesift.model.library.content.photos import find_photo, original_withheld
from scenesift.model.library.media import render_preview
from scenesift.model.library.media.parts import MAX_DETAIL_PIXELS, Region, render_detail
from scenesift.model.library.schema import File, Photo

router = guarded_router("pictures")

Known = Annotated[str, Header(alias="If-None-Match", include_in_schema=False)]
_CHUNK_BYTES = 1024**2


def _find(server: Services, photo_id: int, *, hidden: bool = False) -> Photo:
    with server.library.database.reading() as db:
        return find_photo(db, photo_id, hidden=hidden)


def _send(key: str, known: str, make: Callable[[], Response]) -> Response:
    tag = f'"{key}"'
    response = Response(status_code=304) if tag in known else make()
    # A cache must ask each time, since the photo may have been flagged.
    response.headers.update(
        {"ETag": tag, "Cache-Control": "private, no-cache", "X-Content-Type-Options": "nosniff"}
    )
    return response


@router.get("/photos/{photo_id}/thumbnail", response_class=Response)
def get_thumbnail(photo_id: RowId, server: Server, known: Known = "") -> Response:
    """An upright JPEG without metadata, 320 pixels on its short side."""
    key = _find(server, photo_id).picture_key

    def make() -> Response:
        return Response(server.library.store.read("thumbnails", key), media_type="image/jpeg")

    return _send(key, known, make)


@router.get("/photos/{photo_id}/preview", response_class=Response)
def get_preview(photo_id: RowId, server: Server, known: Known = "") -> Response:
    """An upright JPEG without metadata, up to 2,048 pixels on its long side."""
    return _send_preview(server, _find(server, photo_id), known)


@router.get("/photos/{photo_id}/detail", response_class=Response)
def get_detail(
    photo_id: RowId,
    server: Server,
    region: Annotated[str, Query(description="left,top,right,bottom, from 0 to 1.")] = "0,0,1,1",
    size: Annotated[int, Query(ge=1, le=MAX_DETAIL_PIXELS)] = 1600,
    known: Known = "",
) -> Response:
    """A JPEG of part of the upright original, without metadata, up to `size` on its long side."""
    part, photo = Region.parse(region), _find(server, photo_id)
    whole = photo.width, photo.height

    def make() -> Response:
        with server.library.store.open("originals", photo.file.sha256) as original:
            detail = render_detail(
                original, photo.offset_seconds, part, original_size=whole, long_side=size
            )
        return Response(detail, media_type="image/jpeg")

    return _send("_".join(map(str, (photo.picture_key, *part, size))), known, make)


@router.get("/flags/{photo_id}/preview", response_class=Response)
def get_flagged_preview(photo_id: RowId, _: Admin, server: Server, known: Known = "") -> Response:
    """The preview of a flagged photo, for an admin to review."""
    return _send_preview(server, _find(server, photo_id, hidden=True), known)


def _send_preview(server: Services, photo: Photo, known: str) -> Response:
    def make() -> Response:
        with server.library.store.open("originals", photo.file.sha256) as original:
            return Response(render_preview(original, photo.offset_seconds), media_type="image/jpeg")

    return _send(photo.picture_key, known, make)


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk


@router.get("/photos/{photo_id}/original", response_class=Response)
def get_original(photo_id: RowId, server: Server, known: Known = "") -> Response:
    """The file exactly as it was imported: for a frame, the whole clip.

    A store in a folder honours `Range`. A clip with a flagged frame is withheld.
    """
    with server.library.database.reading() as db:
        file = find_photo(db, photo_id).file
        if db.scalar(select(File.id).where(File.id == file.id, original_withheld())):
            raise NotFoundError("The clip is withheld, since one of its frames was flagged.")

    def make() -> Response:
        name = quote(file.filename, safe="")
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
        if path := server.library.store.local_original(file.sha256):
            response = FileResponse(path, headers=headers, media_type=file.media_type)
            response.chunk_size = _CHUNK_BYTES
            return response
        headers["Content-Length"] = str(file.size_bytes)
        original = server.library.store.open("originals", file.sha256)
        return StreamingResponse(_chunks(original), headers=headers, media_type=file.media_type)

    return _send(file.sha256, known, make)
