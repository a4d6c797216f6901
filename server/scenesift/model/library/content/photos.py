"""Photos' records: adding, correcting and deleting them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, delete, func, insert, select
from sqlalchemy.orm import Session, aliased, contains_eager, joinedload

from scenesift.errors import ConflictError, NotFoundError
from scenesift.model.library.changes import announce_photos
from scenesift.model.library.content.corrections import corrected_fields, editing
from scenesift.model.library.content.intake import Arrival
from scenesift.model.library.content.photo_fields import describe, set_fields
from scenesift.model.library.content.plain_photos import plain_photos
from scenesift.model.library.fields import Marks
from scenesift.model.library.knowledge.labels import labelled_concepts
from scenesift.model.library.library import Library
from scenesift.model.library.media import Sidecar
from scenesift.model.library.schema import (
    File,
    FileIncident,
    Incident,
    Photo,
    PositionSource,
    Task,
    User,
    picture_key,
)
from scenesift.model.library.work.tasks import Kind, schedule_training


def find_photo(db: Session, photo_id: int, *, hidden: bool = False) -> Photo:
    """Find a photo that everyone may see, or with `hidden` a flagged one."""
    photo = db.get(Photo, photo_id)
    if photo is None or photo.hidden != hidden:
        raise NotFoundError(f"There is no photo {photo_id}.")
    return photo


def is_hidden(db: Session, photo_id: int) -> bool:
    return bool(db.scalar(select(Photo.hidden).where(Photo.id == photo_id)))


def find_by_hash(db: Session, sha256: str) -> Photo | None:
    """Of a clip, find the first frame that is not flagged, if there is one."""
    photos = select(Photo).join(Photo.file).where(File.sha256 == sha256)
    return db.scalar(photos.order_by(Photo.hidden, Photo.id).limit(1))


def load_photos(db: Session, photo_ids: Sequence[int]) -> list[Photo]:
    """Load those that still exist, in the order given."""
    with_incidents = joinedload(Photo.file).joinedload(File.incidents)
    rows = db.scalars(select(Photo).where(Photo.id.in_(photo_ids)).options(with_incidents))
    found = {photo.id: photo for photo in rows.unique()}
    return [found[photo_id] for photo_id in photo_ids if photo_id in found]


def find_incident(db: Session, name: str) -> Incident | None:
    return db.scalar(select(Incident).where(Incident.key == name.strip().casefold()))


def add_to_incident(db: Session, file_ids: Collection[int], name: str) -> None:
    incident = find_incident(db, name) or Incident(name=name.strip(), key=name.strip().casefold())
    db.add(incident)
    db.flush()
    members = select(FileIncident.file_id).where(FileIncident.incident_id == incident.id)
    if joining := {*file_ids} - {*db.scalars(members.where(FileIncident.file_id.in_(file_ids)))}:
        rows = [{"file_id": file_id, "incident_id": incident.id} for file_id in joining]
        db.execute(insert(FileIncident), rows)


def add_photos(
    db: Session,
    library: Library,
    arrival: Arrival,
    *,
    user_id: int | None,
    fields: Mapping[str, Any],
    source: PositionSource = PositionSource.UPLOAD,
    replace: bool = False,
    batch_id: int | None = None,
    import_id: int | None = None,
) -> tuple[list[Photo], bool]:
    """Record a stored file's photos in order, and say whether it is new. The caller announces them.

    On known photos, `fields` fill blanks, or with `replace` set any field. A field that a person
    has corrected stays as it is.
    """
    if known := _photos_of(db, File.sha256 == arrival.sha256):
        if fields or arrival.sidecar:
            by_file = {known[0].file_id: fields}
            _describe_known(db, library, known, by_file, source, arrival.sidecar, replace=replace)
        return known, False
    # The first thumbnail is stored first and the original last, so a deletion took one of them.
    first = [picture_key(arrival.sha256, p.offset_seconds) for p in arrival.pictures[:1]]
    if not first or not library.store.has(arrival.sha256, *first):
        raise ConflictError(f"{arrival.filename} was being deleted just now. Add it again.")
    file = File(
        sha256=arrival.sha256,
        filename=arrival.filename,
        media_type=arrival.pictures[0].media_type,
        size_bytes=arrival.size_bytes,
        added_by=user_id,
        incidents=[],
    )
    added = []
    for picture in arrival.pictures:
        own = {name: value for name, value in vars(picture).items() if hasattr(Photo, name)}
        photo = Photo(file=file, given=[], batch_id=batch_id, **own)
        photo.position_source = PositionSource.CAMERA
        describe(
            library, photo, fields, source=source, sidecar=arrival.sidecar, edited=(), replace=True
        )
        added.append(photo)
    db.add_all(added)
    db.flush()
    db.add_all(Task(kind=Kind.ENCODE, photo_id=photo.id, import_id=import_id) for photo in added)
    return added, True


def describe_files(
    db: Session, library: Library, fields_by_file: Mapping[int, Mapping[str, Any]]
) -> dict[int, int]:
    """Set unedited fields on these files' photos, unannounced. Give each photo's file."""
    with plain_photos(db, Photo.file_id.in_(fields_by_file)) as known:
        _describe_known(
            db, library, known, fields_by_file, PositionSource.CATALOGUE, None, replace=True
        )
    return {photo.id: photo.file_id for photo in known}


def _photos_of(db: Session, files: ColumnElement[bool]) -> list[Photo]:
    with_files = select(Photo).join(Photo.file).options(contains_eager(Photo.file))
    return list(db.scalars(with_files.where(files).order_by(Photo.id)))


def _describe_known(
    db: Session,
    library: Library,
    known: Sequence[Photo],
    fields_by_file: Mapping[int, Mapping[str, Any]],
    source: PositionSource,
    sidecar: Sidecar | None,
    *,
    replace: bool,
) -> None:
    edited = corrected_fields(db, Photo.file_id.in_(fields_by_file))
    for photo in known:
        if (fields := fields_by_file[photo.file_id]) or sidecar:
            kept = edited.get(photo.id, ())
            describe(
                library, photo, fields, source=source, sidecar=sidecar, edited=kept, replace=replace
            )


def edit_photo(
    db: Session, library: Library, photo: Photo, *, user: User, changes: Mapping[str, Any]
) -> Photo:
    with editing(db, photo, changes, user=user):
        set_fields(library, photo, changes, PositionSource.PERSON)
    return photo


def mark_photo(db: Session, photo: Photo, *, user: User, marks: Marks) -> None:
    """Nothing but this sets a mark, so a damage grade is always a person's."""
    changes = marks.model_dump(exclude_unset=True)
    with editing(db, photo, changes, user=user):
        for name, value in changes.items():
            setattr(photo, name, value)


def original_withheld() -> ColumnElement[bool]:
    """A condition on files: the original shows a frame that is flagged, or was deleted as such."""
    frame = aliased(Photo)
    return File.withheld | select(frame.id).where(frame.file_id == File.id, frame.hidden).exists()


def delete_photo(db: Session, photo: Photo) -> str:
    """Delete the records, and return the key for `remove_files` once that has committed.

    A clip's file goes with its last frame.
    """
    key = photo.picture_key
    announce_photos(db, [photo.id])
    schedule_training(db, labelled_concepts(db, photo_id=photo.id))
    if db.scalar(select(func.count()).where(Photo.file_id == photo.file_id)) == 1:
        db.execute(delete(File).where(File.id == photo.file_id))
    else:
        photo.file.withheld |= photo.hidden
        db.execute(delete(Photo).where(Photo.id == photo.id))
    return key


def remove_files(library: Library, key: str) -> None:
    """Remove what no record needs any more, given a picture's key or a file's hash."""
    sha256 = key.partition("-")[0]
    with library.database.writing() as db:
        # The same bytes may have been added again since.
        needed = {photo.picture_key for photo in _photos_of(db, File.sha256 == sha256)}
        if not needed:
            library.store.remove(sha256)
        elif key not in needed:
            library.store.remove_thumbnail(key)
