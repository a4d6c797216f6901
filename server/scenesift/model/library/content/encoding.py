"""The background work that gives every photo its vectors."""

from collections.abc import Set
from io import BytesIO

from PIL import Image
from sqlalchemy import func, insert, literal, select, update
from sqlalchemy.orm import Session

from scenesift.errors import NotFoundError
from scenesift.model.features.features import Features
from scenesift.model.library.changes import announce_photos, collection
from scenesift.model.library.content import tiling
from scenesift.model.library.content.vectors import BLOCK_PHOTOS, STORED_TYPE
from scenesift.model.library.knowledge import detectors, labels
from scenesift.model.library.library import Library
from scenesift.model.library.schema import Photo, Task, Vector
from scenesift.model.library.work import tasks

BATCH_PHOTOS = 32


def adopt_features(db: Session, features: Features) -> None:
    """On a change of extractors, list the photos that lack a vector and the concepts to retrain."""
    names = [extractor.name for extractor in features.stored]
    if collection(db).extractors == names:
        return
    collection(db).extractors = names
    have = select(func.count()).where(Vector.photo_id == Photo.id)
    have = have.where(Vector.extractor.in_(names))
    listed = select(Task.id).where(Task.photo_id == Photo.id, Task.kind != tasks.Kind.TILE)
    missing = select(literal(tasks.Kind.ENCODE.value), Photo.id)
    missing = missing.where(have.scalar_subquery() < len(names), ~listed.exists())
    db.execute(insert(Task).from_select(["kind", "photo_id"], missing))
    for concept_id, version in detectors.in_service(db).items():
        # It could not score new photos any more.
        if version.extractor not in names:
            detectors.activate(db, concept_id, None)
    tasks.schedule_training(db, labels.labelled_concepts(db))


def encode_batch(library: Library, features: Features, *, most_tiled: int) -> None:
    """Encode from thumbnails, so that an original is decoded only once."""
    with library.database.writing() as db:
        batch = tasks.claim(db, tasks.Kind.ENCODE, limit=BATCH_PHOTOS)
        ids = [task.photo_id for task in batch]
        keys = {p.id: p.picture_key for p in db.scalars(select(Photo).where(Photo.id.in_(ids)))}
        done = set(
            db.execute(
                select(Vector.photo_id, Vector.extractor).where(Vector.photo_id.in_(ids))
            ).all()
        )
    pictures: dict[Task, Image.Image] = {}
    failures: dict[Task, str] = {}
    for task in batch:
        try:
            thumbnail = library.store.read("thumbnails", keys[task.photo_id or 0])
            # Opening is lazy, so the pixels are decoded on the extractor's threads.
            pictures[task] = Image.open(BytesIO(thumbnail))
        except (OSError, NotFoundError) as error:
            failures[task] = f"Could not encode photo {task.photo_id}: {error}"
    made: list[tuple[Task, Vector]] = []
    for extractor in features.stored:
        todo = [task for task in pictures if (task.photo_id, extractor.name) not in done]
        rows = extractor.encode_pictures([pictures[task] for task in todo]).astype(STORED_TYPE)
        made += [
            (task, Vector(photo_id=task.photo_id, extractor=extractor.name, data=row.tobytes()))
            for task, row in zip(todo, rows, strict=True)
        ]
    with library.database.writing() as db:
        for task, failure in failures.items():
            tasks.postpone(db, task, failure=failure)
        # A task is gone if its photo was deleted, or if another worker finished it first.
        ours = tasks.finish(db, [task for task in batch if task not in failures])
        vectors = [vector for task, vector in made if task.id in ours]
        db.add_all(vectors)
        announce_encoded(db, photo_ids := {vector.photo_id for vector in vectors})
        tiling.schedule(db, features.encoder, photo_ids, limit=most_tiled)


def announce_encoded(db: Session, photo_ids: Set[int]) -> None:
    before = collection(db).encoded_count
    new = select(Photo.id).where(Photo.id.in_(photo_ids), Photo.encoded_number.is_(None))
    numbered = enumerate(db.scalars(new.order_by(Photo.id)).all(), before + 1)
    if rows := [{"id": photo_id, "encoded_number": number} for number, photo_id in numbered]:
        db.execute(update(Photo), rows)
    collection(db).encoded_count = before + len(rows)
    announce_photos(db, photo_ids)
    # API processes score the newest photos themselves, until there are a block's worth.
    if (before + len(rows)) // BLOCK_PHOTOS > before // BLOCK_PHOTOS:
        tasks.schedule_scoring(db)
