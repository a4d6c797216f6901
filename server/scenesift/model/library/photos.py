"""Photos' records: adding, correcting and deleting them."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session, joinedload

from scenesift.errors import ConflictError, NotFoundError
from scenesift.model.library.changes import announce_photos
from scenesift.model.library.intake import Arrival
from scenesift.model.library.labels import labelled_concepts
from scenesift.model.library.library import Library
from scenesift.model.library.media import with_zone
from scenesift.model.library.schema import Edit, File, Incident, Photo, Task, User
from scenesift.model.library.tasks import Kind, schedule_training
from scenesift.model.library.words import searchable_words


def find_photo(db: Session, photo_id: int, *, hidden: bool = False) -> Photo:
    """Find a photo that everyone may see, or with `hidden` a flagged one."""
    photo = db.get(Photo, photo_id)
    if photo is None or photo.hidden != hidden:
        raise NotFoundError(f"There is no photo {photo_id}.")
    return photo


def find_by_hash(db: Session, sha256: str) -> Photo | None:
    return db.scalar(select(Photo).join(Photo.file).where(File.sha256 == sha256))


def load_photos(db: Session, photo_ids: Sequence[int]) -> list[Photo]:
    """Load those that still exist, in the order given."""
    with_incidents = joinedload(Photo.file).joinedload(File.incidents)
    rows = db.scalars(select(Photo).where(Photo.id.in_(photo_ids)).options(with_incidents))
    found = {photo.id: photo for photo in rows.unique()}
    return [found[photo_id] for photo_id in photo_ids if photo_id in found]


def find_incident(db: Session, name: str) -> Incident | None:
    return db.scalar(select(Incident).where(Incident.key == name.strip().casefold()))


def join_incident(db: Session, photo: Photo, name: str) -> None:
    incident = find_incident(db, name) or Incident(name=name.strip(), key=name.strip().casefold())
    if incident not in photo.file.incidents:
        photo.file.incidents.append(incident)


def add_photos(
    db: Session,
    library: Library,
    arrival: Arrival,
    *,
    user_id: int | None,
    fields: Mapping[str, Any],
    replace: bool = False,
    import_id: int | None = None,
) -> tuple[list[Photo], bool]:
    """Record a stored file, and say whether it is new. The caller announces the photo.

    On a known photo, `fields` fill blanks, or with `replace` set any field. A field that a person
    has edited stays as it is.
    """
    photo = find_by_hash(db, arrival.sha256)
    if photo is not None:
        if fields:
            _set_fields(library, photo, _unedited(db, photo, fields, replace=replace))
        return [photo], False
    picture = arrival.picture
    if picture is None or not library.store.has(arrival.sha256):
        raise ConflictError(f"{arrival.filename} was being deleted just now. Add it again.")
    file = File(
        sha256=arrival.sha256,
        filename=arrival.filename,
        media_type=picture.media_type,
        size_bytes=arrival.size_bytes,
        added_by=user_id,
        incidents=[],
    )
    photo = Photo(file=file, width=picture.width, height=picture.height, tags=[])
    photo.taken_at, photo.description = picture.taken_at, picture.description
    photo.offset_from_position = picture.offset_from_position
    photo.latitude, photo.longitude = picture.latitude, picture.longitude
    _set_fields(library, photo, fields)
    db.add(photo)
    db.flush()
    db.add(Task(kind=Kind.ENCODE, photo_id=photo.id, import_id=import_id))
    return [photo], True


def _unedited(
    db: Session, photo: Photo, fields: Mapping[str, Any], *, replace: bool
) -> dict[str, Any]:
    edited = set(db.scalars(select(Edit.field).where(Edit.photo_id == photo.id)))
    return {
        name: value
        for name, value in fields.items()
        if name not in edited and (replace or getattr(photo, name) in (None, []))
    }


def _set_fields(library: Library, photo: Photo, fields: Mapping[str, Any]) -> None:
    """Set the fields, then all that follows from them: the time zone, the place and the words."""
    if photo.offset_from_position:
        photo.utc_offset_seconds = None
    for name, value in fields.items():
        setattr(photo, name, value)
    if (photo.latitude, photo.longitude) == (0, 0):
        photo.latitude = photo.longitude = None
    town = None
    if photo.latitude is not None and photo.longitude is not None:
        town = library.places.nearest(photo.latitude, photo.longitude)
    photo.place = town.name if town else None
    photo.offset_from_position = photo.utc_offset_seconds is None
    if photo.taken_at:
        photo.taken_at = with_zone(photo.taken_at, photo.latitude, photo.longitude)
    texts = [photo.file.filename, photo.subject, photo.description, *photo.tags]
    photo.words = searchable_words(texts, (town.name, town.region, town.country) if town else ())


def edit_photo(
    db: Session, library: Library, photo: Photo, *, user: User, changes: Mapping[str, Any]
) -> Photo:
    def as_text(name: str) -> str | None:
        value = getattr(photo, name)
        return None if value is None else str(value)

    before = {name: as_text(name) for name in changes}
    _set_fields(library, photo, changes)
    db.add_all(
        Edit(photo_id=photo.id, field=name, before=old, after=as_text(name), edited_by=user.id)
        for name, old in before.items()
    )
    announce_photos(db, [photo.id])
    return photo


def delete_photo(db: Session, photo: Photo) -> str:
    """Delete the records, and return the hash for `remove_files` once that has committed."""
    announce_photos(db, [photo.id])
    schedule_training(db, labelled_concepts(db, photo_id=photo.id))
    db.execute(delete(File).where(File.id == photo.file_id))
    return photo.file.sha256


def remove_files(library: Library, sha256: str) -> None:
    with library.database.writing() as db:
        # The same bytes may have been added again since.
        if find_by_hash(db, sha256) is None:
            library.store.remove(sha256)
