"""Photos' feature vectors: the background work that makes them, and their stored form."""

from collections.abc import Iterable, Sequence
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from sqlalchemy import ColumnElement, and_, insert, literal, select
from sqlalchemy.orm import Session

from scenesift.errors import NotFoundError
from scenesift.model.features.extractor import Extractor
from scenesift.model.library import tasks
from scenesift.model.library.changes import announce_photos, collection
from scenesift.model.library.library import Library
from scenesift.model.library.schema import File, Photo, Task, Vector

BATCH_PHOTOS = 32
STORED_TYPE = np.dtype("<f2")


def whole_frames(extractor: Extractor) -> ColumnElement[bool]:
    return and_(Vector.extractor == extractor.name, Vector.tile == 0)


def unpack(blobs: Iterable[bytes], extractor: Extractor) -> NDArray[np.float32]:
    stored = np.frombuffer(b"".join(blobs), STORED_TYPE)
    return stored.reshape(-1, extractor.dimensions).astype(np.float32)


def load_vectors(
    db: Session, extractor: Extractor, photo_ids: Sequence[int]
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Return the ids that have a vector, and those vectors."""
    query = select(Vector.photo_id, Vector.data).where(Vector.photo_id.in_(photo_ids))
    rows = db.connection().execute(query.where(whole_frames(extractor))).all()
    return np.array([row[0] for row in rows], np.int64), unpack((r[1] for r in rows), extractor)


def adopt_extractor(db: Session, extractor: Extractor) -> None:
    """On a change of extractor, list every photo that lacks its vector as work to do."""
    if collection(db).extractor == extractor.name:
        return
    collection(db).extractor = extractor.name
    encoded = select(Vector.photo_id).where(Vector.photo_id == Photo.id, whole_frames(extractor))
    listed = select(Task.id).where(Task.photo_id == Photo.id, Task.kind == tasks.Kind.ENCODE)
    missing = select(literal(tasks.Kind.ENCODE.value), Photo.id)
    missing = missing.where(~encoded.exists(), ~listed.exists())
    db.execute(insert(Task).from_select(["kind", "photo_id"], missing))


def encode_batch(library: Library, extractor: Extractor) -> None:
    """Encode from thumbnails, so that an original is decoded only once."""
    with library.database.writing() as db:
        batch = tasks.claim(db, tasks.Kind.ENCODE, limit=BATCH_PHOTOS)
        query = select(Photo.id, File.sha256).join(File)
        hashes = dict(db.execute(query.where(Photo.id.in_(t.photo_id for t in batch))).all())
    pictures: dict[Task, Image.Image] = {}
    failures: dict[Task, str] = {}
    for task in batch:
        try:
            if task.crashes >= tasks.MAX_CRASHES:
                raise OSError(f"it crashed or hung a worker {task.crashes} times")
            thumbnail = library.store.read("thumbnails", hashes[task.photo_id or 0])
            pictures[task] = Image.open(BytesIO(thumbnail)).convert("RGB")
        except (OSError, NotFoundError) as error:
            failures[task] = f"Could not encode photo {task.photo_id}: {error}"
    try:
        rows = extractor.encode_pictures(list(pictures.values())).astype(STORED_TYPE)
        encoded = dict(zip(pictures, rows, strict=True))
    except Exception as error:
        encoded = {}
        failures |= dict.fromkeys(pictures, f"The encoder failed: {error}")
    with library.database.writing() as db:
        for task, failure in failures.items():
            tasks.postpone(db, task, failure=failure)
        # A task is gone if its photo was deleted, or if another worker finished it first.
        ours = tasks.finish(db, list(encoded))
        vectors = [
            Vector(photo_id=task.photo_id, extractor=extractor.name, data=row.tobytes())
            for task, row in encoded.items()
            if task.id in ours
        ]
        db.add_all(vectors)
        announce_photos(db, [vector.photo_id for vector in vectors])
