"""The calls about concepts, labels, verdicts and detectors."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from scenesift_client.api.connection import Connection
from scenesift_client.api.errors import UnreachableError
from scenesift_client.api.models import (
    Concept,
    ConceptScore,
    Detector,
    Feedback,
    Job,
    Lesson,
    Question,
    Search,
    TrainingResult,
    Verdict,
)


def _concept_path(concept: str, under: str = "/concepts") -> str:
    return f"{under}/{quote(concept, safe='')}"


class TeachingCalls(Connection):
    def photo_concepts(self, photo_id: int) -> list[ConceptScore]:
        """List every concept's probability, highest first; none until the photo is encoded."""
        return self._list(ConceptScore, "concepts", f"/photos/{photo_id}/concepts")

    def concepts(self) -> list[Concept]:
        return self._list(Concept, "concepts", "/concepts")

    def add_concept(self, name: str, **fields: str | Sequence[str]) -> Concept:
        return self._call(Concept, "POST", "/concepts", json={"name": name, **fields})

    def edit_concept(self, concept: str, **changes: str | Sequence[str]) -> Concept:
        return self._call(Concept, "PATCH", _concept_path(concept), json=changes)

    def delete_concept(self, concept: str) -> None:
        self.request("DELETE", _concept_path(concept))

    def label(self, photo_id: int, concept: str, *, present: bool | None) -> list[ConceptScore]:
        """Say whether the photo shows the concept. None is "not sure"."""
        path = _concept_path(concept, f"/photos/{photo_id}/labels")
        return self._list(ConceptScore, "concepts", path, "PUT", json={"present": present})

    def remove_label(self, photo_id: int, concept: str) -> list[ConceptScore]:
        path = _concept_path(concept, f"/photos/{photo_id}/labels")
        return self._list(ConceptScore, "concepts", path, "DELETE")

    def photo_questions(self, photo_id: int, *, limit: int = 3) -> list[Question]:
        """List what to ask of this photo, best first, given the answers so far."""
        path = f"/photos/{photo_id}/questions"
        return self._list(Question, "questions", path, params={"limit": limit})

    def questions(self, concept: str = "", *, limit: int = 10) -> list[Question]:
        """List what to label next in the whole collection, for one concept or for any."""
        wanted = {"concept": concept, "limit": limit}
        return self._list(Question, "questions", "/questions", params=wanted)

    def lessons(self) -> list[Lesson]:
        """Say how far each concept has been taught, the most useful to teach first."""
        return self._list(Lesson, "concepts", "/teaching")

    def give_feedback(self, photo_id: int, search: Search, verdict: Verdict) -> Feedback:
        """Judge one of a search's results, in place of any earlier verdict of this user's."""
        body = {"photo_id": photo_id, "q": search.q, "like": search.like, "verdict": verdict}
        return self._call(Feedback, "POST", "/feedback", json=body)

    def undo_feedback(self, feedback_id: int) -> None:
        """Take a verdict back, which restores any that it replaced."""
        # With no body to read, a Wi-Fi sign-in page would otherwise pass for the server's reply.
        if self.request("DELETE", f"/feedback/{feedback_id}").status_code != 204:
            raise UnreachableError(f"Something other than the server answered at {self.url}.")

    def feedback(self, search: Search) -> list[Feedback]:
        """List this user's standing verdicts on a search's results."""
        about = Search(search.q, search.like).parameters()
        return self._list(Feedback, "feedback", "/feedback", params=about)

    def train(self, concepts: Sequence[str] = ()) -> Job:
        """Start training these concepts, or all that have labels."""
        return self._call(Job, "POST", "/training", json={"concepts": list(concepts)})

    def job(self, job_id: int) -> Job:
        return self._call(Job, "GET", f"/jobs/{job_id}")

    def detectors(self, concept: str) -> list[Detector]:
        return self._list(Detector, "detectors", f"{_concept_path(concept)}/detectors")

    def activate_detector(self, concept: str, version: int) -> None:
        """Put a version in service. Version 0 is the concept's words alone."""
        self.request("POST", f"{_concept_path(concept)}/detectors/{version}/activate")

    def export_detectors(self) -> bytes:
        return self.request("GET", "/detectors").content

    def import_detectors(self, path: Path) -> list[TrainingResult]:
        with path.open("rb") as file:
            return self._list(TrainingResult, "results", "/detectors", "POST", files={"file": file})
