"""The bodies of replies about concepts, questions, verdicts and detectors."""

from typing import Any, Self

from pydantic import Field

from scenesift.model.library.knowledge.feedback import Flag
from scenesift.model.library.knowledge.trainings import TrainingResult
from scenesift.model.library.schema import Verdict
from scenesift.model.retrieval.search.pages import Hit
from scenesift.model.retrieval.teaching.teacher import Question
from scenesift.view.replies.base import Out, Utc
from scenesift.view.replies.photos import PhotoOut


class ConceptOut(Out):
    name: str
    synonyms: list[str]
    question: str
    descriptions: list[str]


class ConceptsOut(Out):
    concepts: list[ConceptOut]


class QuestionsOut(Out):
    questions: list[Question]


class LessonOut(Out):
    concept: str
    yes: int
    no: int
    labels_needed: int = Field(description="How many of each it takes to estimate accuracy.")
    accuracy: float | None = Field(description="The average precision on held-out labels.")
    trained_at: Utc | None


class LessonsOut(Out):
    concepts: list[LessonOut]


class FeedbackOut(Out):
    id: int
    photo_id: int
    verdict: Verdict


class FeedbackListOut(Out):
    feedback: list[FeedbackOut]


class FlagOut(Out):
    photo: PhotoOut
    flagged_by: str | None
    flagged_at: Utc

    @classmethod
    def of(cls, flag: Flag) -> Self:
        return cls.model_validate(vars(flag) | {"photo": PhotoOut.of(Hit(flag.photo, None, []))})


class FlagsOut(Out):
    flags: list[FlagOut]


class DetectorOut(Out):
    version: int
    active: bool
    imported: bool
    extractor: str
    recipe: str
    reason: str
    summary: dict[str, Any] = Field(description="Labels, groups, weights and held-out scores.")
    created_at: Utc


class DetectorsOut(Out):
    active: int = Field(description="The version in service; 0 is the concept's words alone.")
    detectors: list[DetectorOut]


class ImportedDetectorsOut(Out):
    results: list[TrainingResult]
