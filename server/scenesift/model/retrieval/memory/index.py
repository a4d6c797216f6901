"""The in-memory copy of the collection that searches scan, and keeping it current."""

from typing import Any

import numpy as np
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from scenesift.model.features.features import Features
from scenesift.model.learning.adapting import Correction, Sample
from scenesift.model.learning.pooling import Views
from scenesift.model.library.content import vectors
from scenesift.model.library.content.tiles import is_large
from scenesift.model.library.schema import (
    Change,
    Collection,
    Feedback,
    FileIncident,
    Label,
    Photo,
    Vector,
)
from scenesift.model.retrieval.meanings import Meanings
from scenesift.model.retrieval.memory.atlas import Atlas
from scenesift.model.retrieval.memory.columns import SOURCES, Columns, Ids, Mask, grown
from scenesift.model.retrieval.memory.concept_scores import ConceptScores
from scenesift.model.retrieval.memory.scan import Scores, VectorTable
from scenesift.model.retrieval.memory.text_index import TextIndex
from scenesift.model.retrieval.memory.tile_table import TileTable
from scenesift.model.retrieval.memory.verdicts import Verdicts
from scenesift.model.retrieval.sample import sample_of, tiled_sample_of
from scenesift.model.retrieval.search.query import Names
from scenesift.model.retrieval.stages import stage

# So few vectors stay in the processor's cache while they are rounded.
_LOADED_AT_ONCE = 256


class Index:
    """Not safe for threads: the caller holds one lock around refreshing and reading."""

    def __init__(self, features: Features) -> None:
        self.encoder = encoder = features.encoder
        self.meanings = Meanings(encoder)
        self.columns, self.text = Columns(), TextIndex()
        self.atlas = Atlas(self.columns)
        self.vectors, self.tiles = VectorTable(encoder.centre), TileTable(encoder)
        self.incidents: dict[int, Mask] = {}
        self.concepts = ConceptScores(features, self.meanings, self.vectors, self.tiles)
        self.verdicts = Verdicts()
        # What each query has learned from its verdicts, by its key and its phrases as spelt.
        self.corrections: dict[tuple[int, frozenset[str]], Correction] = {}
        # Each concept's scores with captions and verdicts applied, by id, until the next change.
        self.settled: dict[int, tuple[Scores, Views]] = {}
        self.revision = -1
        self._encoded_numbers: Ids = np.zeros(0, np.int64)
        self.sample_ids: Ids = np.zeros(0, np.int64)
        self._tiled_sample_ids: Ids = np.zeros(0, np.int64)

    @property
    def names(self) -> Names:
        return Names(self.concepts.names, self.text.is_place)

    @stage("refresh")
    def refresh(self, db: Session) -> None:
        """Catch up with the state that `db` sees."""
        state = select(Collection.revision, Collection.concepts_revision)
        revision, concepts_revision = db.connection().execute(state).one()
        if revision <= self.revision:
            return
        recent = select(Change.photo_id).where(Change.revision > self.revision)
        self.settled.clear()
        was_encoded, tiled_count = self.vectors.encoded.copy(), len(self.tiles.ids)
        changed = self._load_photos(db, recent)
        self.atlas.update(changed)
        self.concepts.update_photos(db, changed, Label.photo_id.in_(recent))
        were_judged = self.verdicts.update(db, changed, Feedback.photo_id.in_(recent))
        if were_judged or np.isin(self.sample_ids, changed).any():
            self.corrections.clear()
        same_vectors = np.array_equal(was_encoded, self.vectors.encoded)
        resampled = not (same_vectors and tiled_count == len(self.tiles.ids)) and self._resample()
        if resampled or concepts_revision > self.revision:
            self.concepts.update_concepts(db, self.learner)
            self.corrections.clear()
        self.revision = revision

    def _resample(self) -> bool:
        """Pick the photos that words are fitted to, and say whether they are other than before."""
        encoded = np.flatnonzero(self.vectors.encoded)
        sample = sample_of(encoded, self._encoded_numbers[encoded])
        tiled = tiled_sample_of(self.tiles.ids, self.tiles.numbers(self.tiles.ids), len(encoded))
        picks = (sample, self.sample_ids), (tiled, self._tiled_sample_ids)
        if self.revision >= 0 and all(np.array_equal(*pair) for pair in picks):
            return False
        self.sample = Sample(np.vstack([self.vectors.get(sample), self.tiles.get(tiled)]))
        self.learner = self.meanings.learner(self.sample.vectors)
        self.sample_ids, self._tiled_sample_ids = sample, tiled
        return True

    def _load_photos(self, db: Session, recent: Select[int]) -> Ids:
        """Read again the photos that changed, or all at first, and return their ids."""
        rows = (db.scalar(select(func.max(Change.photo_id))) or 0) + 1
        for part in (self.columns, self.text, self.vectors, self.tiles):
            part.grow(rows)
        self._encoded_numbers = grown(self._encoded_numbers, rows)
        self.incidents = {key: grown(mask, rows) for key, mask in self.incidents.items()}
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

        found_by = select(Photo.id, Photo.words, func.coalesce(Photo.encoded_number, 0))
        large = np.zeros(rows, bool)
        for ids, words, numbers, are_large, *facts in blocks(
            found_by.add_columns(is_large(), *SOURCES)
        ):
            large[ids] = are_large
            self.columns.put(ids, *facts)
            self.text.put(ids, words)
            self._encoded_numbers[ids] = numbers
        whole = select(Vector.photo_id, Vector.data).where(vectors.whole_frames(self.encoder))
        for ids, blobs in blocks(whole):
            self.vectors.put(ids, vectors.unpack(blobs, self.encoder))
        self.tiles.refresh(db, changed, large[changed])
        members = select(Photo.id, FileIncident.incident_id)
        for ids, incidents in blocks(members.where(FileIncident.file_id == Photo.file_id)):
            for key in set(incidents):
                mask = self.incidents.setdefault(key, np.zeros(rows, bool))
                mask[ids[np.equal(incidents, key)]] = True
        return changed
