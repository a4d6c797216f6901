"""Trained concepts as one zip file, to hand to another team. It holds no photos."""

import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO, Literal

from pydantic import BaseModel, Field, JsonValue, ValidationError
from sqlalchemy.orm import Session

from scenesift.errors import ConflictError, InvalidInputError
from scenesift.model.features.features import Features
from scenesift.model.learning.trained import TrainedDetector
from scenesift.model.library.database import Database
from scenesift.model.library.fields import Line, NewConcept
from scenesift.model.library.knowledge import concepts, detectors, labels
from scenesift.model.library.knowledge.trainings import TrainingResult
from scenesift.model.library.schema import Concept, DetectorVersion, User
from scenesift.model.library.words import split_words
from scenesift.model.library.work import tasks
from scenesift.model.retrieval.teaching.trained_scores import (
    Blocks,
    Trained,
    put_in_service,
    score_all,
)

MAX_ENTRY_BYTES = 32 * 1024**2
MAX_TOTAL_BYTES = 2 * 1024**3
_MANIFEST = "detectors.json"
_FORMAT: Literal[1] = 1


class _Entry(BaseModel):
    concept: NewConcept
    extractor: Line
    recipe: Line
    summary: dict[str, JsonValue]


class _Manifest(BaseModel):
    format: Literal[1]
    detectors: list[_Entry] = Field(max_length=concepts.MAX_CONCEPTS)


@dataclass(frozen=True)
class Shared:
    """A detector from a file, with its scores for this collection's photos."""

    entry: _Entry
    model: bytes
    blocks: Blocks


def export_detectors(db: Session) -> bytes:
    """Pack every detector in service, with its concept's words."""
    serving, entries, content = detectors.in_service(db), list[dict[str, Any]](), BytesIO()
    if not serving:
        raise ConflictError("No concept has a trained detector yet. Label some photos first.")
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for concept in concepts.list_concepts(db):
            if version := serving.get(concept.id):
                archive.writestr(f"{len(entries)}.model", version.model)
                words = {name: getattr(concept, name) for name in NewConcept.model_fields}
                facts = {
                    name: getattr(version, name) for name in ("extractor", "recipe", "summary")
                }
                entries.append({"concept": words, **facts})
        archive.writestr(_MANIFEST, json.dumps({"format": _FORMAT, "detectors": entries}, indent=1))
    return content.getvalue()


def is_export(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, _MANIFEST).exists()


def read_detectors(file: BinaryIO, database: Database, features: Features) -> list[Shared]:
    """Check the whole file and score the photos, changing nothing yet."""
    try:
        with zipfile.ZipFile(file) as archive:
            sizes = [entry.file_size for entry in archive.infolist()]
            if max(sizes, default=0) > MAX_ENTRY_BYTES or sum(sizes) > MAX_TOTAL_BYTES:
                raise InvalidInputError(
                    f"The file unpacks to more than the limit of {MAX_ENTRY_BYTES >> 20} MiB a "
                    f"detector, or {MAX_TOTAL_BYTES >> 30} GiB in all."
                )
            entries = _Manifest.model_validate_json(archive.read(_MANIFEST)).detectors
            shared = [(entry, archive.read(f"{n}.model")) for n, entry in enumerate(entries)]
    except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError, ValidationError) as error:
        raise InvalidInputError(
            "This is not a file from `scenesift detectors export`, or it is damaged, or a newer "
            "SceneSift wrote it."
        ) from error
    dimensions = {extractor.name: extractor.dimensions for extractor in features.stored}
    models = []
    for entry, data in shared:
        model = TrainedDetector.from_bytes(data)
        if dimensions.get(entry.extractor) != model.dimensions:
            raise InvalidInputError(
                f'"{entry.concept.name}" was trained on {entry.extractor} features, which this '
                "collection does not use. See SCENESIFT_DETECTOR_FEATURES."
            )
        models.append(Trained(0, features.named(entry.extractor), model))
    scored = score_all(database, models)
    return [Shared(*pair, blocks) for pair, blocks in zip(shared, scored, strict=True)]


def import_detectors(db: Session, shared: Sequence[Shared], *, user: User) -> list[TrainingResult]:
    """Put each detector in service as a new version, adding its concept if that is new."""
    results, imported = [], set()
    for each in shared:
        concept = _adopt_concept(db, each.entry.concept, user)
        version = DetectorVersion(
            concept_id=concept.id,
            reason="Imported from a file.",
            model=each.model,
            imported=True,
            created_by=user.id,
            **each.entry.model_dump(exclude={"concept"}),
        )
        put_in_service(db, detectors.add_version(db, version), each.blocks)
        imported.add(concept.id)
        results.append(TrainingResult(concept.name, version.version, version.reason))
    # Where there are labels here too, they decide between the newcomer and a detector of our own.
    tasks.schedule_training(db, imported & set(labels.labelled_concepts(db)))
    return results


def _adopt_concept(db: Session, theirs: NewConcept, user: User) -> Concept:
    known = concepts.by_words(concepts.list_concepts(db))
    if concept := known.get(split_words(theirs.name)):
        return concept
    free = [name for name in theirs.synonyms if split_words(name) not in known]
    return concepts.add_concept(
        db, user_id=user.id, fields=theirs.model_dump() | {"synonyms": free}
    )
