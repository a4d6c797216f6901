"""Trained detectors' scores. Workers store them in blocks, and API processes load the blocks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from scenesift.model.features.extractor import Extractor
from scenesift.model.features.features import Features
from scenesift.model.learning.trained import TrainedDetector
from scenesift.model.library.content.vectors import BLOCK_PHOTOS, load_vectors
from scenesift.model.library.database import Database
from scenesift.model.library.knowledge import detectors
from scenesift.model.library.schema import DetectorVersion, Photo, ScoreBlock
from scenesift.model.library.work import tasks
from scenesift.model.retrieval.memory.columns import Ids
from scenesift.model.retrieval.memory.scan import NO_SCORE, Scores, to_scores
from scenesift.model.retrieval.teaching.held_out import HeldOut

_STORED_TYPE = np.dtype("<i2")

Blocks = dict[int, bytes]


@dataclass(frozen=True)
class Trained:
    """A version's model, ready to score. `id` is 0 until the version is stored."""

    id: int
    extractor: Extractor
    model: TrainedDetector
    held_out: HeldOut = field(default_factory=lambda: HeldOut.unpack(None))

    @classmethod
    def load(cls, version: DetectorVersion, features: Features) -> Self:
        model = TrainedDetector.from_bytes(version.model)
        held_out = HeldOut.unpack(version.held_out)
        return cls(version.id or 0, features.named(version.extractor), model, held_out)


def score_missing(db: Session, ids: Ids, rows: Sequence[tuple[Trained, Scores]]) -> None:
    """Fill the gaps in each detector's row, which runs parallel to the ascending `ids`."""
    for extractor in {trained.extractor for trained, _ in rows}:
        theirs = [(trained, row) for trained, row in rows if trained.extractor is extractor]
        gaps = ids[np.any([row == NO_SCORE for _, row in theirs], axis=0)]
        for start in range(0, len(gaps), BLOCK_PHOTOS):
            found, vectors = load_vectors(
                db, extractor, gaps[start : start + BLOCK_PHOTOS].tolist()
            )
            places = np.searchsorted(ids, found)
            for trained, row in theirs:
                if (missing := row[places] == NO_SCORE).any():
                    row[places[missing]] = to_scores(trained.model.logits(vectors[missing]))


def load_blocks(db: Session, trained: Trained, rows: int) -> Scores:
    """Give a score for each of the first `rows` ids, with gaps where none is stored."""
    scores = np.full(rows, NO_SCORE, np.int16)
    stored = select(ScoreBlock.number, ScoreBlock.data).where(ScoreBlock.detector_id == trained.id)
    for number, data in db.execute(stored):
        block = scores[number * BLOCK_PHOTOS : (number + 1) * BLOCK_PHOTOS]
        block[:] = np.frombuffer(data, _STORED_TYPE)[: len(block)]
    return scores


def scores_of(db: Session, trained: Trained, ids: Ids) -> Scores:
    """Score the ascending `ids` as the detector would if it had not seen their labels."""
    scores = load_blocks(db, trained, int(ids.max(initial=0)) + 1)[ids]
    score_missing(db, ids, [(trained, scores)])
    return trained.held_out.laid_over(ids, scores)


def score_all(database: Database, models: Sequence[Trained]) -> list[Blocks]:
    """Give each detector's blocks that are not stored yet, or that have gained photos."""
    with database.reading() as db:
        ids = np.array(db.scalars(select(Photo.id).order_by(Photo.id)).all(), np.int64)
        count = int(ids.max(initial=0)) // BLOCK_PHOTOS + 1
        stored = [load_blocks(db, trained, count * BLOCK_PHOTOS) for trained in models]
        rows = [(trained, scores[ids]) for trained, scores in zip(models, stored, strict=True)]
        score_missing(db, ids, rows)
    results = []
    for (_, row), scores in zip(rows, stored, strict=True):
        changed = np.unique(ids[row != scores[ids]] // BLOCK_PHOTOS).tolist()
        scores[ids] = row
        blocks = scores.astype(_STORED_TYPE).reshape(count, -1)
        results.append({number: blocks[number].tobytes() for number in changed})
    return results


def _save(db: Session, detector_id: int, blocks: Blocks) -> None:
    db.execute(
        delete(ScoreBlock).where(
            ScoreBlock.detector_id == detector_id, ScoreBlock.number.in_(blocks)
        )
    )
    db.add_all(
        ScoreBlock(detector_id=detector_id, number=n, data=data) for n, data in blocks.items()
    )


def put_in_service(db: Session, version: DetectorVersion, blocks: Blocks) -> None:
    """Activate a version with its scores, so that no API process has to make them."""
    db.flush()
    _save(db, version.id, blocks)
    detectors.activate(db, version.concept_id, version)


def score_new_photos(database: Database, features: Features) -> None:
    """The background work that keeps the stored blocks abreast of imports."""
    with database.writing() as db:
        batch = tasks.claim(db, tasks.Kind.SCORE, limit=1000)
    with database.reading() as db:
        models = [Trained.load(each, features) for each in detectors.in_service(db).values()]
    scored = score_all(database, models) if models else []
    with database.writing() as db:
        serving = {version.id for version in detectors.in_service(db).values()}
        for trained, blocks in zip(models, scored, strict=True):
            if trained.id in serving:
                _save(db, trained.id, blocks)
        tasks.finish(db, batch)
