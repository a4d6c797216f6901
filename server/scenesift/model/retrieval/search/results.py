"""Every result of a search, read a chunk at a time for exports and reports."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from scenesift.model.library import usng
from scenesift.model.library.batches.records import find_batch
from scenesift.model.library.content import photos
from scenesift.model.library.content.tiles import regions_of
from scenesift.model.library.layers.layers import find_district
from scenesift.model.library.library import Library
from scenesift.model.library.schema import Batch, File, FileIncident, Incident, Photo, join_time
from scenesift.model.retrieval.memory.columns import Ids, Mask
from scenesift.model.retrieval.memory.scan import CONFIRMED, Scores, probabilities
from scenesift.model.retrieval.search.filters import Search
from scenesift.model.retrieval.search.searcher import Searcher

CHUNK_PHOTOS = 2000
# Lists are joined, because GIS attribute tables and spreadsheets hold only flat values.
_SEPARATOR = "; "
_DOWN_DEGREES = -80


class Record(NamedTuple):
    """One photo, as every export gives it. A frame's `filename` and `sha256` are its clip's."""

    id: int
    filename: str
    offset_seconds: float | None
    taken_at: str | None
    latitude: float | None
    longitude: float | None
    place: str | None
    usng: str | None
    position_source: str | None
    altitude_metres: float | None
    height_metres: float | None
    heading_degrees: float | None
    pitch_degrees: float | None
    priority: bool
    priority_note: str | None
    damage: str | None
    match: Literal["confirmed", "estimated", "unlikely"] | None
    score: float | None
    region: str | None
    confirmed_keywords: str | None
    estimated_keywords: str | None
    subject: str | None
    description: str | None
    tags: str | None
    credit: str | None
    source_url: str | None
    incidents: str | None
    batch: str | None
    added_at: str
    width: int
    height: int
    sha256: str

    @property
    def facing(self) -> float | None:
        """The compass direction of the view, which one that is straight down does not have."""
        is_down = self.pitch_degrees is not None and self.pitch_degrees < _DOWN_DEGREES
        return None if is_down else self.heading_degrees


_CAMERA_AND_MARKS = (
    *(Photo.position_source, Photo.altitude_metres, Photo.height_metres, Photo.heading_degrees),
    *(Photo.pitch_degrees, Photo.priority, Photo.priority_note, Photo.damage),
)
_COLUMNS: Select[*tuple[Any, ...]] = (
    select(
        *(Photo.id, File.filename, Photo.offset_seconds, Photo.local_time),
        *(Photo.utc_offset_seconds, Photo.latitude, Photo.longitude, Photo.place),
        *(Photo.subject, Photo.description, Photo.tags, Photo.credit, Photo.source_url),
        *(Batch.name, Photo.added_at, Photo.width, Photo.height, File.sha256, *_CAMERA_AND_MARKS),
    )
    .join(Photo.file)
    .outerjoin(Batch, Batch.id == Photo.batch_id)
)


class Results:
    """The order and counts are fixed at the start. A photo flagged or deleted later drops out."""

    def __init__(self, library: Library, searcher: Searcher, search: Search) -> None:
        self.library, self.searcher, self.search = library, searcher, search
        ranking, self.terms = searcher.ranked(search)
        order = ranking.top(len(ranking.keys))
        self.ids, self.searched = ranking.ids[order], ranking.searched
        self.views, self.awaiting = ranking.views[order], ranking.awaiting
        # Names and filters are facts. Only what a picture shows is confirmed or estimated.
        wanted = (each for term in self.terms if not term.excluded for each in term.alternatives)
        is_judged = search.like is not None or any(not reading.is_name for reading in wanted)
        self.scores = ranking.scores[order] if is_judged and ranking.scores is not None else None
        with searcher.current() as db:
            self.unlocated = int(np.isnan(searcher.index.columns.latitude[self.ids]).sum())
            incident = photos.find_incident(db, search.incident or "")
            self.incident = incident.name if incident else None
            self.batch = None if search.batch is None else find_batch(db, search.batch).name
            district = None if search.district is None else find_district(db, search.district)
            self.district = district.name if district else None

    def __len__(self) -> int:
        return len(self.ids)

    def chunks(self, size: int = CHUNK_PHOTOS) -> Iterator[list[Record]]:
        """Hold no lock or session between chunks, since the reader may be on a slow link."""
        for start in range(0, len(self), size):
            if records := self.records(np.arange(start, min(start + size, len(self)))):
                yield records

    def records(self, ranks: Ids) -> list[Record]:
        ids = self.ids[ranks]
        with self.searcher.current():
            concepts = self.searcher.index.concepts
            names, table = list(concepts.by_name), concepts.table(ids)
        with self.library.database.reading() as db:
            wanted = _COLUMNS.where(Photo.id.in_(ids.tolist()), ~Photo.hidden)
            rows = {row[0]: row for row in db.connection().execute(wanted).all()}
            incidents = _incidents(db, ids)
            regions = regions_of(db, self.searcher.index.encoder, ids, self.views[ranks])
        judgements = zip(
            *self._matches(ranks),
            [region and ",".join(f"{side:.4g}" for side in region) for region in regions],
            _keywords(names, table, table == CONFIRMED),
            _keywords(names, table, (table > 0) & (table != CONFIRMED)),
            strict=True,
        )
        records = []
        for photo_id, judgement in zip(ids.tolist(), judgements, strict=True):
            if row := rows.get(photo_id):
                _, filename, offset, local_time, utc_offset, latitude, longitude, place = row[:8]
                subject, description, tags, credit, source_url, batch, added_at = row[8:15]
                time = join_time(local_time, utc_offset)
                head = (photo_id, filename, offset, time and time.isoformat())
                where = (latitude, longitude, place, usng.reference(latitude, longitude))
                text = (subject, description, _joined(tags), credit, source_url)
                origin = (_joined(incidents.get(photo_id)), batch, f"{added_at.isoformat()[:19]}Z")
                cells = head + where + row[18:] + judgement + text + origin + row[15:18]
                records.append(Record._make(cells))
        return records

    def withheld_clips(self, records: Sequence[Record]) -> set[str]:
        """Give the hashes of these records' clips that have a flagged frame."""
        if not (clips := {each.sha256 for each in records if each.offset_seconds is not None}):
            return set()
        wanted = select(File.sha256).where(File.sha256.in_(clips), photos.original_withheld())
        with self.library.database.reading() as db:
            return set(db.scalars(wanted))

    def _matches(self, ranks: Ids) -> tuple[list[str | None], list[float | None]]:
        if self.scores is None:
            return [None] * len(ranks), [None] * len(ranks)
        scores = self.scores[ranks]
        kinds = np.select([scores == CONFIRMED, scores > 0], ["confirmed", "estimated"], "unlikely")
        return kinds.tolist(), probabilities(scores).round(3).tolist()


def _joined(parts: Sequence[str] | None) -> str | None:
    return _SEPARATOR.join(parts) if parts else None


def _keywords(names: Sequence[str], table: Scores, chosen: Mask) -> list[str | None]:
    """Name each row's chosen concepts, strongest first."""
    rows, columns = np.nonzero(chosen)
    listed = np.array(names, object)[columns[np.lexsort((-table[rows, columns], rows))]].tolist()
    ends = chosen.sum(axis=1).cumsum().tolist()
    return [_joined(listed[start:end]) for start, end in zip([0, *ends], ends, strict=False)]


def _incidents(db: Session, ids: Ids) -> dict[int, list[str]]:
    pairs = select(Photo.id, Incident.name).where(
        Photo.id.in_(ids.tolist()),
        FileIncident.file_id == Photo.file_id,
        FileIncident.incident_id == Incident.id,
    )
    names = defaultdict(list)
    for photo_id, name in db.connection().execute(pairs.order_by(Incident.name)).all():
        names[photo_id].append(name)
    return names
