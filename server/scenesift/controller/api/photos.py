"""Routes that add, show, correct and delete photos."""

from typing import Annotated

from fastapi import Form, Response, UploadFile
from sqlalchemy.orm import Session

from scenesift.controller.api.guard import Analyst, guarded_router
from scenesift.controller.api.services import Server
from scenesift.controller.api.writes import Outcome, Write
from scenesift.controller.inputs import Name, PhotoFields, RowId
from scenesift.model.library import photos
from scenesift.model.library.changes import announce_photos
from scenesift.model.library.intake import take_in
from scenesift.model.retrieval.searcher import Hit
from scenesift.view.schemas import ConceptScoreOut, ConceptScoresOut, PhotoOut

router = guarded_router("photos")


class Upload(PhotoFields):
    file: UploadFile
    incident: Name | None = None


@router.post(
    "/photos", status_code=201, response_model=PhotoOut, responses={200: {"model": PhotoOut}}
)
def add_photo(
    upload: Annotated[Upload, Form(media_type="multipart/form-data")],
    user: Analyst,
    server: Server,
    write: Write,
) -> Response:
    """Store a photo durably: 201 if it is new, and 200 with the existing one for the same bytes."""
    arrival = take_in(server.library, upload.file.file, upload.file.filename or "")
    fields = upload.model_dump(exclude={"file", "incident"}, exclude_none=True, exclude_unset=True)

    def add(db: Session) -> Outcome:
        photo, is_new = photos.add_photo(
            db, server.library, arrival, user_id=user.id, fields=fields
        )
        if upload.incident:
            photos.join_incident(db, photo, upload.incident)
        announce_photos(db, [photo.id])
        keywords = [] if is_new else server.searcher.hit(photo.id).keywords
        return 201 if is_new else 200, PhotoOut.of(Hit(photo, None, keywords))

    return write(add, arrival.sha256, fields, upload.incident)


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
        return 200, PhotoOut.of(Hit(photo, None, server.searcher.hit(photo_id).keywords))

    return write(edit, changes)


@router.delete("/photos/{photo_id}", status_code=204)
def delete_photo(photo_id: RowId, _: Analyst, server: Server, write: Write) -> Response:
    """Delete a photo and its stored files. The file that it was imported from is untouched."""
    unused: list[str] = []

    def delete(db: Session) -> Outcome:
        unused.append(photos.delete_photo(db, photos.find_photo(db, photo_id)))
        return 204, None

    response = write(delete)
    for sha256 in unused:
        photos.remove_files(server.library, sha256)
    return response


@router.get("/photos/{photo_id}/concepts")
def get_photo_concepts(photo_id: RowId, server: Server) -> ConceptScoresOut:
    """List every concept's probability, highest first."""
    return ConceptScoresOut(concepts=ConceptScoreOut.each(server.searcher.photo_concepts(photo_id)))
