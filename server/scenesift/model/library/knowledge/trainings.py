"""Training on demand: asking for it, and following it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from scenesift.model.library.database import find_row
from scenesift.model.library.knowledge import concepts, detectors, labels
from scenesift.model.library.schema import Concept, Job, Task, User
from scenesift.model.library.work.tasks import Kind


@dataclass(frozen=True)
class TrainingResult:
    """`version` is the one left in service; 0 is the concept's words alone."""

    concept: str
    version: int
    reason: str


@dataclass(frozen=True)
class JobState:
    id: int
    state: Literal["pending", "done", "failed"]
    total: int
    results: list[TrainingResult]
    failure: str | None


def request_training(db: Session, names: Sequence[str], *, user: User) -> int:
    """Train the named concepts, or else every one that has labels. Return the job's id."""
    named = [concepts.find_concept(db, name).id for name in names]
    concept_ids = list(dict.fromkeys(named)) or labels.labelled_concepts(db)
    job = Job(total=len(concept_ids), results=[], requested_by=user.id)
    db.add(job)
    db.flush()
    waiting = Task.holder.is_(None) & Task.job_id.is_(None)
    db.execute(delete(Task).where(Task.concept_id.in_(concept_ids), waiting))
    db.add_all(Task(kind=Kind.TRAIN, concept_id=id_, job_id=job.id) for id_ in concept_ids[::-1])
    return job.id


def record_result(db: Session, task: Task, concept: Concept, reason: str) -> None:
    if task.job_id is not None:
        serving = detectors.in_service(db).get(concept.id)
        version = serving.version if serving else detectors.WORDS_ALONE
        job = db.get_one(Job, task.job_id)
        job.results = [*job.results, vars(TrainingResult(concept.name, version, reason))]


def job_state(db: Session, job_id: int) -> JobState:
    job = find_row(db, Job, job_id, "job")
    failures = db.scalars(select(Task.failure).where(Task.job_id == job_id)).all()
    results = [TrainingResult(**result) for result in job.results]
    if not failures:
        return JobState(job_id, "done", job.total, results, None)
    if all(failures):
        return JobState(job_id, "failed", job.total, results, failures[0])
    return JobState(job_id, "pending", job.total, results, None)
