"""The background work that gives large photos their closer look, and the order that it goes in."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, Select, delete, func, insert, select, update
from sqlalchemy.orm import Session

from scenesift.errors import SceneSiftError
from scenesift.model.features.extractor import Extractor
from scenesift.model.library.changes import announce_photos
from scenesift.model.library.content.tiles import BLOCK_FRAMES, is_large
from scenesift.model.library.content.vectors import BLOCK_PHOTOS, STORED_TYPE
from scenesift.model.library.library import Library
from scenesift.model.library.media.parts import cut_tiles, lay_tiles
from scenesift.model.library.schema import Label, Photo, Task, Tiles
from scenesift.model.library.work import tasks
from scenesift.model.library.work.tasks import Kind

# Other work waits for the batch that is under way.
BATCH_PHOTOS = 2
# Hours of work, which is listed while other writers wait.
MAX_ASKED_PHOTOS = 5000
# Priorities. Each request goes one higher than all before it.
_UNASKED, _LABELLED = 0, 1

_IS_TILING = Task.kind == Kind.TILE


def _unlisted(encoder: Extractor) -> Select[int]:
    """The searchable large photos that have neither tiles nor a task to make them."""
    made = select(Tiles.id).where(Tiles.photo_id == Photo.id, Tiles.extractor == encoder.name)
    # Asking by kind too would have SQLite go through every such task for each photo.
    listed = select(Task.id).where(Task.photo_id == Photo.id)
    searchable = select(Photo.id).where(is_large(), Photo.encoded_number > 0)
    return searchable.where(~made.exists(), ~listed.exists())


def _list(db: Session, photo_ids: Sequence[int]) -> None:
    if photo_ids:
        db.execute(insert(Task), [{"kind": Kind.TILE, "photo_id": id_} for id_ in photo_ids])


def _count_tiled(db: Session, encoder: Extractor) -> int:
    return db.execute(select(func.count()).where(Tiles.extractor == encoder.name)).scalar_one()


def _room(db: Session, encoder: Extractor, limit: int) -> int:
    listed = db.execute(select(func.count()).where(_IS_TILING)).scalar_one()
    return limit - listed - _count_tiled(db, encoder)


def schedule(db: Session, encoder: Extractor, photo_ids: Collection[int], *, limit: int) -> None:
    """List those that are large, until `limit` photos have tiles or wait for them."""
    if large := db.scalars(_unlisted(encoder).where(Photo.id.in_(photo_ids))).all():
        _list(db, large[: max(_room(db, encoder, limit), 0)])


def adopt_limit(library: Library, encoder: Extractor, limit: int) -> None:
    """List the newest photos that there is room for, or unlist what nobody asked for."""
    with library.database.reading() as db:
        room = _room(db, encoder, limit)
        newest = _unlisted(encoder).order_by(Photo.id.desc())
        missing = db.scalars(newest.limit(max(room, 0))).all()[::-1]
    for start in range(0, len(missing), BLOCK_PHOTOS):
        with library.database.writing() as db:
            schedule(db, encoder, missing[start : start + BLOCK_PHOTOS], limit=limit)
    if room < 0:
        oldest = select(Task.id).where(_IS_TILING, Task.priority == _UNASKED).order_by(Task.id)
        with library.database.writing() as db:
            db.execute(delete(Task).where(Task.id.in_(oldest.limit(-room))))


def put_first(db: Session, encoder: Extractor, photo_ids: Sequence[int]) -> int:
    """Have the last of these tiled before all others, even past the limit. Say how many wait."""
    photo_ids = photo_ids[-MAX_ASKED_PHOTOS:]
    highest = db.scalar(select(func.max(Task.priority)).where(_IS_TILING)) or _UNASKED
    first = update(Task).values(priority=max(highest, _LABELLED) + 1).returning(Task.id)
    count = 0
    for start in range(0, len(photo_ids), BLOCK_PHOTOS):
        block = photo_ids[start : start + BLOCK_PHOTOS]
        _list(db, db.scalars(_unlisted(encoder).where(Photo.id.in_(block))).all())
        count += len(db.connection().execute(first.where(_of(Task.photo_id.in_(block)))).all())
    return count


def _of(photos: ColumnElement[bool]) -> ColumnElement[bool]:
    """Pick tiling tasks through the index on their photos, where SQLite would go by their kind."""
    return photos & (Task.kind.concat("") == Kind.TILE)


def _labelled_with(concept_id: int) -> ColumnElement[bool]:
    labelled = select(Label.photo_id).where(Label.present.is_not(None))
    return _of(Task.photo_id.in_(labelled.where(Label.concept_id == concept_id)))


def hasten_labelled(db: Session, concept_id: int) -> None:
    """Put the photos that a concept learns from ahead of those that nobody asked for."""
    unasked = update(Task).where(_labelled_with(concept_id), Task.priority == _UNASKED)
    db.connection().execute(unasked.values(priority=_LABELLED))


def _retrain(db: Session, photo_ids: Collection[int]) -> None:
    """Train each concept again once, when the last of its labelled photos has tiles."""
    theirs = select(Label.concept_id).where(Label.photo_id.in_(photo_ids))
    waiting = select(Task.id).where(Task.failure.is_(None)).limit(1)
    for concept_id in set(db.scalars(theirs.where(Label.present.is_not(None)))):
        if db.scalar(waiting.where(_labelled_with(concept_id))) is None:
            tasks.schedule_training(db, [concept_id])


def _encode(library: Library, encoder: Extractor, photo: Photo) -> Tiles:
    regions = lay_tiles(photo.width, photo.height)
    with library.store.open("originals", photo.file.sha256) as original:
        pictures = cut_tiles(original, photo.offset_seconds, regions)
    data = encoder.encode_pictures(pictures).astype(STORED_TYPE).tobytes()
    return Tiles(photo_id=photo.id, extractor=encoder.name, regions=regions, data=data)


def tile_batch(library: Library, encoder: Extractor) -> None:
    with library.database.writing() as db:
        batch = tasks.claim(db, Kind.TILE, limit=BATCH_PHOTOS)
        photos = {task: db.get_one(Photo, task.photo_id) for task in batch}
    made: dict[Task, Tiles] = {}
    failures: dict[Task, str] = {}
    for task, photo in photos.items():
        try:
            made[task] = _encode(library, encoder, photo)
        except (OSError, SceneSiftError) as error:
            failures[task] = f"Could not look closer at photo {photo.id}: {error}"
    with library.database.writing() as db:
        for task, failure in failures.items():
            tasks.postpone(db, task, failure=failure)
        # A task is gone if its photo was deleted, or if another worker finished it first.
        ours = tasks.finish(db, list(made))
        stored = [tiles for task, tiles in made.items() if task.id in ours]
        db.add_all(stored)
        db.flush()
        announce_photos(db, photo_ids := [tiles.photo_id for tiles in stored])
        _retrain(db, photo_ids)
        # API processes score the newest tiles themselves, until there are a block's worth.
        if any(tiles.id % BLOCK_FRAMES == 0 for tiles in stored):
            tasks.schedule_scoring(db)
