"""The versions of each concept's trained detector, and which one is in service."""

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from scenesift.errors import NotFoundError
from scenesift.model.library.changes import announce_concepts
from scenesift.model.library.schema import Concept, DetectorVersion, ScoreBlock

# Version 0 stands for the concept's words alone, and has no row.
WORDS_ALONE = 0
KEPT_VERSIONS = 20


def list_versions(db: Session, concept_id: int) -> list[DetectorVersion]:
    """List them newest first."""
    of_concept = select(DetectorVersion).where(DetectorVersion.concept_id == concept_id)
    return list(db.scalars(of_concept.order_by(DetectorVersion.version.desc())))


def find_version(db: Session, concept: Concept, number: int) -> DetectorVersion | None:
    found = [each for each in list_versions(db, concept.id) if each.version == number]
    if not found and number != WORDS_ALONE:
        raise NotFoundError(f'"{concept.name}" has no detector of version {number}.')
    return found[0] if found else None


def in_service(db: Session) -> dict[int, DetectorVersion]:
    """Map concepts' ids to their active versions."""
    active = db.scalars(select(DetectorVersion).where(DetectorVersion.active))
    return {version.concept_id: version for version in active}


def count_labels(version: DetectorVersion) -> int:
    # An imported summary may hold anything.
    counts = (version.summary.get(name) for name in ("positives", "negatives"))
    return sum(count for count in counts if isinstance(count, int) and count > 0)


def accuracy(version: DetectorVersion) -> float | None:
    """Give its average precision on this collection's held-out labels, if there were enough."""
    scores: dict[str, float] = {} if version.imported else version.summary["held_out"]
    return scores.get(version.recipe)


def add_version(db: Session, version: DetectorVersion) -> DetectorVersion:
    """Number and store a version, and drop the oldest of those that could be trained again."""
    of_concept = DetectorVersion.concept_id == version.concept_id
    version.version = (
        db.scalar(select(func.max(DetectorVersion.version)).where(of_concept)) or 0
    ) + 1
    db.add(version)
    old = DetectorVersion.version <= version.version - KEPT_VERSIONS
    db.execute(
        delete(DetectorVersion).where(
            of_concept, old, ~DetectorVersion.active, ~DetectorVersion.imported
        )
    )
    return version


def activate(db: Session, concept_id: int, version: DetectorVersion | None) -> None:
    """Put a version in service, or with None go back to words alone."""
    chosen = DetectorVersion.id == (version.id if version else 0)
    of_concept = DetectorVersion.concept_id == concept_id
    retired = select(DetectorVersion.id).where(of_concept, ~chosen)
    db.execute(delete(ScoreBlock).where(ScoreBlock.detector_id.in_(retired)))
    db.execute(update(DetectorVersion).where(of_concept).values(active=chosen))
    announce_concepts(db)
