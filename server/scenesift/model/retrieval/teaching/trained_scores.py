"""Trained detectors' scores. Workers store them in blocks, and API processes load the blocks."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from scenesift.model.features.extractor import Extractor
from scenesift.model.features.features import Features
from scenesift.model.learning.pooling import Views
from scenesift.model.learning.trained import TrainedDetector
from scenesift.model.library.content.tiles import look_closer, tiled_photos
from scenesift.model.library.content.vectors import BLOCK_PHOTOS, load_vectors
from scenesift.model.library.database import Database
from scenesift.model.library.knowledge import detectors
from scenesift.model.library.schema import DetectorVersion, Photo, ScoreBlock
from scenesift.model.library.work import tasks
from scenesift.model.retrieval.memory.columns import Ids
from scenesift.model.retrieval.memory.scan import NO_SCORE, THREADS, Scores, to_scores
from scenesift.model.retrieval.teaching.held_out import HeldOut

# A look is 0 for a photo that had no tiles, and otherwise one more than its view.
_STORED_TYPE = np.dtype([("score", "<i2"), ("look", "u1")])
_BLOCKS_A_PART = 8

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


def score_missing(db: Session, ids: Ids, rows: Sequence[tuple[Trained, Scores, Views]]) -> None:
    """Fill the gaps that the ascending `ids` have in each detector's scores and views, by id."""
    for extractor in {row[0].extractor for row in rows}:
        theirs = [row for row in rows if row[0].extractor is extractor]
        gaps = ids[np.any([scores[ids] == NO_SCORE for _, scores, _ in theirs], axis=0)]
        for start in range(0, len(gaps), BLOCK_PHOTOS):
            found, vectors = load_vectors(
                db, extractor, gaps[start : start + BLOCK_PHOTOS].tolist()
            )
            lacking = [row for row in theirs if (row[1][found] == NO_SCORE).any()]
            scorers = [trained.model.logits for trained, _, _ in lacking]
            seen = look_closer(db, extractor, found, vectors, scorers)
            for (_, scores, views), logits, best in zip(lacking, *seen, strict=True):
                missing = scores[found] == NO_SCORE
                scores[found[missing]] = to_scores(logits[missing])
                views[found[missing]] = best[missing]


def load_blocks(db: Session, trained: Trained, rows: int) -> tuple[Scores, Views]:
    """Give a score and a view for each of the first `rows` ids.

    There is a gap where no score is stored, or the photo has gained tiles since.
    """
    scores, looks = np.full(rows, NO_SCORE, np.int16), np.zeros(rows, np.uint8)
    stored = select(ScoreBlock.number, ScoreBlock.data).where(ScoreBlock.detector_id == trained.id)
    for number, data in db.execute(stored):
        span = slice(number * BLOCK_PHOTOS, (number + 1) * BLOCK_PHOTOS)
        block = np.frombuffer(data, _STORED_TYPE)[: len(scores[span])]
        scores[span], looks[span] = block["score"], block["look"]
    tiled = tiled_photos(db, trained.extractor)
    tiled = tiled[tiled < rows]
    scores[tiled[looks[tiled] == 0]] = NO_SCORE
    return scores, looks - (looks > 0)


def scores_of(db: Session, trained: Trained, ids: Ids) -> Scores:
    """Score the ascending `ids` as the detector would if it had not seen their labels."""
    scores, views = load_blocks(db, trained, int(ids.max(initial=0)) + 1)
    score_missing(db, ids, [(trained, scores, views)])
    return trained.held_out.laid_over(ids, scores[ids])


def score_all(database: Database, models: Sequence[Trained]) -> list[Blocks]:
    """Give each detector's blocks that are not stored yet, or that have gained photos or tiles."""
    with database.reading() as db:
        ids = np.arange((db.scalar(select(func.max(Photo.id))) or 0) + 1)
        count = int(ids[-1]) // BLOCK_PHOTOS + 1
        rows = [(each, *load_blocks(db, each, count * BLOCK_PHOTOS)) for each in models]
        gaps = [ids[scores[ids] == NO_SCORE] for _, scores, _ in rows]
        tiled = {each: tiled_photos(db, each) for each in {m.extractor for m in models}}

    def score_part(part: Ids) -> None:
        with database.reading() as db:
            score_missing(db, part, rows)

    with ThreadPoolExecutor(THREADS) as threads:
        list(threads.map(score_part, np.array_split(ids, -(-count // _BLOCKS_A_PART))))
    results = []
    for (trained, scores, views), missing in zip(rows, gaps, strict=True):
        changed = np.unique(missing[scores[missing] != NO_SCORE] // BLOCK_PHOTOS).tolist()
        # A photo that gained tiles meanwhile is stored as having none, and so is scored again.
        looks, looked = np.zeros_like(views), tiled[trained.extractor]
        looks[looked] = views[looked] + 1
        blocks = np.rec.fromarrays([scores, looks], _STORED_TYPE).reshape(count, -1)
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
