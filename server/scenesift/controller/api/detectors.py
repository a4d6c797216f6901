"""Routes for training detectors, going back to an older one, and sharing them."""

import hashlib

from fastapi import Response, UploadFile
from pydantic import Field, RootModel
from sqlalchemy.orm import Session

from scenesift.controller.api.guard import Analyst, guarded_router
from scenesift.controller.api.services import Server
from scenesift.controller.api.writes import Outcome, Write
from scenesift.controller.inputs import RowId
from scenesift.errors import ConflictError
from scenesift.model.library.fields import Name, Strict
from scenesift.model.library.knowledge import detectors, trainings
from scenesift.model.library.knowledge.concepts import MAX_CONCEPTS, find_concept
from scenesift.model.library.knowledge.trainings import JobState
from scenesift.model.library.people import history
from scenesift.model.retrieval.teaching import sharing
from scenesift.model.retrieval.teaching.trained_scores import Trained, put_in_service, score_all
from scenesift.view.replies.teaching import DetectorsOut, ImportedDetectorsOut

router = guarded_router("detectors")


class TrainingRequest(Strict):
    concepts: list[Name] = Field(
        [], max_length=MAX_CONCEPTS, description="All with labels, if none."
    )


@router.post("/training", status_code=202, response_model=JobState)
def train(user: Analyst, write: Write, body: TrainingRequest | None = None) -> Response:
    """Train now. Follow the job at /jobs/{id}."""

    def request(db: Session) -> Outcome:
        job_id = trainings.request_training(db, body.concepts if body else [], user=user)
        history.note(db, job_id=job_id)
        return 202, RootModel[JobState](trainings.job_state(db, job_id))

    return write(request, body)


@router.get("/jobs/{job_id}")
def get_job(job_id: RowId, server: Server) -> JobState:
    with server.library.database.reading() as db:
        return trainings.job_state(db, job_id)


def _versions(db: Session, concept: str) -> DetectorsOut:
    versions = detectors.list_versions(db, find_concept(db, concept).id)
    active = next((each.version for each in versions if each.active), detectors.WORDS_ALONE)
    return DetectorsOut.model_validate({"active": active, "detectors": versions})


@router.get("/concepts/{concept}/detectors")
def list_detectors(concept: str, server: Server) -> DetectorsOut:
    """List the concept's versions, newest first."""
    with server.library.database.reading() as db:
        return _versions(db, concept)


@router.post("/concepts/{concept}/detectors/{version}/activate", response_model=DetectorsOut)
def activate_detector(
    concept: str, version: RowId, _: Analyst, server: Server, write: Write
) -> Response:
    """Put this version in service until the concept is next trained. Version 0 is words alone."""
    with server.library.database.reading() as db:
        wanted = detectors.find_version(db, find_concept(db, concept), version)
        if wanted and wanted.extractor not in [each.name for each in server.features.stored]:
            raise ConflictError(f"Version {version} needs {wanted.extractor} features, now unused.")
        models = [Trained.load(wanted, server.features)] if wanted else []
    scored = score_all(server.library.database, models)

    def switch(db: Session) -> Outcome:
        found = find_concept(db, concept)
        if chosen := detectors.find_version(db, found, version):
            put_in_service(db, chosen, *scored)
        else:
            detectors.activate(db, found.id, None)
        history.note(db, concept=found.name, version=version)
        return 200, _versions(db, concept)

    return write(switch)


@router.get("/detectors", response_class=Response)
def export_detectors(server: Server) -> Response:
    """Download every trained concept as one file, without photos."""
    with server.library.database.reading() as db:
        return Response(sharing.export_detectors(db), media_type="application/zip")


@router.post("/detectors", response_model=ImportedDetectorsOut)
def import_detectors(file: UploadFile, user: Analyst, server: Server, write: Write) -> Response:
    """Put the trained concepts of such a file in service."""
    shared = sharing.read_detectors(file.file, server.library.database, server.features)

    def add(db: Session) -> Outcome:
        results = sharing.import_detectors(db, shared, user=user)
        history.note(db, concepts=[result.concept for result in results])
        return 200, ImportedDetectorsOut(results=results)

    return write(add, [(each.entry, hashlib.sha256(each.model).digest()) for each in shared])
