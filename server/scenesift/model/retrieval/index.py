"""The in-memory copy of the collection that searches scan, and keeping it current."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from scenesift.model.features.extractor import Encoder
from scenesift.model.learning.words import Detector, WordsLearner
from scenesift.model.library import concepts, vectors
from scenesift.model.library.schema import Change, Collection, FileIncident, Photo, Vector
from scenesift.model.retrieval.columns import Columns, Ids, Mask, grown
from scenesift.model.retrieval.meanings import Meanings
from scenesift.model.retrieval.scan import Scores, VectorTable
from scenesift.model.retrieval.text_index import TextIndex

SAMPLE_PHOTOS = 4096
_LOADED_AT_ONCE = 2048


@dataclass
class IndexedConcept:
    names: list[tuple[str, ...]]
    detector: Detector
    scores: Scores


def sample_of(ids: Ids) -> Ids:
    """Pick the photos that words are fitted to.

    The pick depends only on which photos there are, so every process ranks alike, and it
    changes only as their number grows by a few percent, so concepts are seldom scored afresh.
    """
    unit = 1 << max(len(ids).bit_length() - 5, 0)
    settled = len(ids) // unit * unit
    places: Ids = np.linspace(0, settled - 1, min(settled, SAMPLE_PHOTOS)).astype(np.int64)
    return ids[places]


class Index:
    """Not safe for threads: the caller holds one lock around refreshing and reading."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self.meanings = Meanings(encoder)
        self.columns, self.text = Columns(), TextIndex()
        self.vectors = VectorTable(encoder.centre)
        self.incidents: dict[int, Mask] = {}
        self.concepts: dict[str, IndexedConcept] = {}
        self.concept_names: dict[tuple[str, ...], str] = {}
        self.revision = -1
        self._sample: Ids | None = None

    def refresh(self, db: Session) -> None:
        """Catch up with the state that `db` sees."""
        state = select(Collection.revision, Collection.concepts_revision)
        revision, concepts_revision = db.connection().execute(state).one()
        if revision <= self.revision:
            return
        changed = self._load_photos(db)
        sample = sample_of(np.flatnonzero(self.vectors.encoded))
        resampled = self._sample is None or not np.array_equal(sample, self._sample)
        if resampled:
            contrasts = self.meanings.subjects, self.meanings.backdrops
            self.learner = WordsLearner(self.vectors.get(sample), *contrasts)
        if resampled or concepts_revision > self.revision:
            self._load_concepts(db)
        else:
            fresh = self.vectors.score([c.detector for c in self.concepts.values()], changed)
            for concept, scores in zip(self.concepts.values(), fresh, strict=True):
                concept.scores = grown(concept.scores, len(self.columns.exists))
                concept.scores[changed] = scores
        self._sample, self.revision = sample, revision

    def _load_photos(self, db: Session) -> Ids:
        """Read again the photos that changed, or all at first, and return their ids."""
        rows = (db.scalar(select(func.max(Change.photo_id))) or 0) + 1
        for part in (self.columns, self.text, self.vectors):
            part.grow(rows)
        self.incidents = {key: grown(mask, rows) for key, mask in self.incidents.items()}
        recent = select(Change.photo_id).where(Change.revision > self.revision)
        is_first = self.revision < 0
        changed = np.arange(rows) if is_first else np.array(db.scalars(recent).all(), np.int64)
        for mask in (self.columns.exists, self.vectors.encoded, *self.incidents.values()):
            mask[changed] = False

        def blocks(query: Select[*tuple[Any, ...]]) -> Any:
            if not is_first:
                query = query.where(query.selected_columns[0].in_(recent))
            result = db.connection().execute(query.execution_options(yield_per=_LOADED_AT_ONCE))
            for block in result.partitions():
                ids, *others = zip(*block, strict=True)
                yield np.array(ids), *others

        when_and_where = (
            Photo.local_time,
            Photo.utc_offset_seconds,
            Photo.latitude,
            Photo.longitude,
        )
        for ids, words, *facts in blocks(
            select(Photo.id, Photo.words, *when_and_where, Photo.place)
        ):
            self.columns.put(ids, *facts)
            self.text.put(ids, words)
        whole = select(Vector.photo_id, Vector.data).where(vectors.whole_frames(self.encoder))
        for ids, blobs in blocks(whole):
            self.vectors.put(ids, vectors.unpack(blobs, self.encoder))
        members = select(Photo.id, FileIncident.incident_id)
        for ids, incidents in blocks(members.where(FileIncident.file_id == Photo.file_id)):
            for key in set(incidents):
                mask = self.incidents.setdefault(key, np.zeros(rows, bool))
                mask[ids[np.equal(incidents, key)]] = True
        return changed

    def _load_concepts(self, db: Session) -> None:
        listed = concepts.list_concepts(db)
        detectors = [self.learner.fit(self.meanings.of_concept(concept)) for concept in listed]
        self.concepts = {
            # Each gets its own array, to grow by itself.
            concept.name: IndexedConcept([], detector, scores.copy())
            for concept, detector, scores in zip(
                listed, detectors, self.vectors.score(detectors), strict=True
            )
        }
        self.concept_names = {words: c.name for words, c in concepts.by_words(listed).items()}
        for words, name in self.concept_names.items():
            self.concepts[name].names.append(words)
