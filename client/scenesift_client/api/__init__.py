"""A typed client for SceneSift's REST API, used by the app and by scripts."""

from scenesift_client.api.client import Client
from scenesift_client.api.errors import ClientError, RefusedError, UnreachableError
from scenesift_client.api.models import (
    Area,
    BaseMap,
    Concept,
    ConceptCount,
    ConceptScore,
    Detector,
    ImportReport,
    Job,
    Page,
    Photo,
    Pin,
    Search,
    Skipped,
    Status,
    Term,
    TrainingResult,
)

__all__ = [
    "Area",
    "BaseMap",
    "Client",
    "ClientError",
    "Concept",
    "ConceptCount",
    "ConceptScore",
    "Detector",
    "ImportReport",
    "Job",
    "Page",
    "Photo",
    "Pin",
    "RefusedError",
    "Search",
    "Skipped",
    "Status",
    "Term",
    "TrainingResult",
    "UnreachableError",
]
