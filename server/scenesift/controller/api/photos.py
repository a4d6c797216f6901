"""Routes that add, show, correct, mark and delete photos."""

import hashlib
from typing import Annotated

from fastapi import Depends, Form, Request, Response, UploadFile
from pydantic import Field
from sqlalchemy.orm import Session
from starlette.formparsers import MultiPartParser

from scenesift.controller.api.guard import Analyst, guarded_router
from scenesift.controller.api.services import Server
from scenesift.controller.api.writes import Outcome, Write
from scenesift.controller.inputs import RowId
from scenesift.errors import InvalidInputError, SceneSiftError
from scenesift.model.library.batches.records import batch_named
from scenesift.model.library.changes import announce_photos
from scenesift.model.library.content import photos
from scenesift.model.library.content.intake import take_in
from scenesift.model.library.fields import Line, Marks, Name, PhotoFields, split_list
from scenesift.model.library.knowledge.labels import import_labels
from scenesift.model.library.media import MAX_SIDECAR_BYTES
from scenesift.model.library.people import history
from scenesift.model.library.people.accounts import Role, has_role
from scenesift.model.library.schema import PositionSource, now
from scenesift.model.retrieval.search.pages import Hit
from scenesift.view.replies.photos import PhotoOut

router = guarded_router("photos")

# Past Starlette's 1 MiB, every chunk of a camera's file would go through a thread to the disk.
MultiPartParser.spool_max_size = 16 * 1024**2


class Upload(PhotoFields):
    file: UploadFile
    sidecar: UploadFile | None = Field(None, description="Its XMP file, or a drone's SRT log.")
    incident: Name | None = None
    batch: Name | None = Field(None, description="Your uploads under one name are one batch.")
    from_catalogue: bool = Field(False, description="The position is a catalogue's.")
    concepts: list[Line] = Field([], description="Concepts that it shows, created if new.")
    absent: list[Line] = Field([], description="Concepts that it does not show.")
    replace: bool = Field(False, description="Overwrite a known photo's unedited fields.")

    def labels(self) -> dict[str, bool]:
        absent, present = (split_list(",".join(names)) for names in (self.absent, self.concepts))
        return dict.fromkeys(absent, False) | dict.fromkeys(present, True)


async def _one_file(request: Request) -> None:
    form = await request.form()
    for part in ("file", "sidecar"):
        if len(form.getlist(part)) > 1:
            raise InvalidInputError(f"Send one {part} in each request.")


@router.post(
    "/photos",
    status_code=201,
    response_model=PhotoOut,
    responses={200: {"model": PhotoOut}},
    dependencies=[Depends(_one_file)],
)
def add_photo(
    upload: Annotated[Upload, Form(media_type="multipart/form-data")],
    user: Analyst,
    server: Server,
    write: Write,
) -> Response:
    """Store a photo durably: 201 if it is new, and 200 with the existing one for the same bytes.

    For a clip the reply is its first frame, and the fields apply to all its frames. If a sidecar
    cannot be used, the photo is stored without it and the `Sidecar-Fault` header says why.
    """
    sidecar = upload.sidecar.file.read(MAX_SIDECAR_BYTES + 1) if upload.sidecar else None
    arrival = take_in(server.library, upload.file.file, upload.file.filename or "", sidecar)
    fields = upload.model_dump(
        include=set(PhotoFields.model_fields), exclude_none=True, exclude_unset=True
    )

    def add(db: Session) -> Outcome:
        added, is_new = photos.add_photos(
            db,
            server.library,
            arrival,
            user_id=user.id,
            fields=fields,
            source=PositionSource.CATALOGUE if upload.from_catalogue else PositionSource.UPLOAD,
            replace=upload.replace,
            batch_id=batch_named(db, upload.batch or f"Uploads {now().date()}", user=user),
        )
        if upload.incident:
            photos.add_to_incident(db, [added[0].file_id], upload.incident)
            db.expire(added[0].file, ["incidents"])
        ids = [photo.id for photo in added]
        labels = upload.labels()
        history.note(db, photo_id=ids[0], new=is_new, fields=sorted(fields), labels=labels)
        import_labels(db, dict.fromkeys(ids, labels), user_id=user.id)
        announce_photos(db, ids)
        if is_new and not upload.concepts:
            return 201, PhotoOut.of(Hit(added[0], None, []))
        return 201 if is_new else 200, None

    def with_keywords() -> PhotoOut:
        with server.library.database.reading() as db:
            photo = photos.find_by_hash(db, arrival.sha256)
            if photo and photo.hidden:
                return PhotoOut.of_hidden(photo)
        return get_photo(photo.id if photo else 0, server)

    hashes = arrival.sha256, sidecar and hashlib.sha256(sidecar).hexdigest()
    form = upload.model_dump(exclude={"file", "sidecar"})
    try:
        response = write(add, *hashes, form, then=with_keywords)
    except SceneSiftError:
        photos.remove_files(server.library, arrival.sha256)
        raise
    if arrival.sidecar_fault:
        response.headers["Sidecar-Fault"] = arrival.sidecar_fault
    return response


@router.get("/photos/{photo_id}")
def get_photo(photo_id: RowId, server: Server) -> PhotoOut:
    return PhotoOut.of(server.searcher.hit(photo_id))


@router.patch("/photos/{photo_id}", response_model=PhotoOut)
def edit_photo(
    photo_id: RowId, body: PhotoFields, user: Analyst, server: Server, write: Write
) -> Response:
    """Correct a photo's text, time or position. Null clears a field."""
    changes = body.model_dump(exclude_unset=True)

    def edit(db: Session) -> Outcome:
        photo = photos.find_photo(db, photo_id)
        photos.edit_photo(db, server.library, photo, user=user, changes=changes)
        history.note(db, fields=sorted(changes))
        return 200, None

    return write(edit, changes, then=lambda: get_photo(photo_id, server))


@router.patch("/photos/{photo_id}/marks", response_model=PhotoOut)
def mark_photo(
    photo_id: RowId, body: Marks, user: Analyst, server: Server, write: Write
) -> Response:
    """Set a photo's priority, its note or its damage grade, for everyone. The rest stay."""
    changes = body.model_dump(mode="json", exclude_unset=True)

    def mark(db: Session) -> Outcome:
        photos.mark_photo(db, photos.find_photo(db, photo_id), user=user, marks=body)
        values = {name: changes[name] for name in changes if name != "priority_note"}
        history.note(db, fields=sorted(changes), **values)
        return 200, None

    return write(mark, changes, then=lambda: get_photo(photo_id, server))


@router.delete("/photos/{photo_id}", status_code=204)
def delete_photo(photo_id: RowId, user: Analyst, server: Server, write: Write) -> Response:
    """Delete a photo and its stored files. The file that it was imported from is untouched.

    Of a clip this deletes one frame, and the clip itself goes with its last. Only an admin may
    delete a flagged photo.
    """
    unused: list[str] = []

    def delete(db: Session) -> Outcome:
        hidden = has_role(user, Role.ADMIN) and photos.is_hidden(db, photo_id)
        unused.append(photos.delete_photo(db, photos.find_photo(db, photo_id, hidden=hidden)))
        return 204, None

    response = write(delete)
    for key in unused:
        photos.remove_files(server.library, key)
    return response
