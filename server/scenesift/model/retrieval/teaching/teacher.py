"""Choosing what to ask: about one photo, and over the whole collection."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from scenesift.model.learning.teaching import LABELS_TO_COMPARE, Reason, pick_photos
from scenesift.model.library.content import photos
from scenesift.model.library.database import Database
from scenesift.model.library.knowledge import concepts, detectors, offers
from scenesift.model.library.schema import Concept, Doubt, User
from scenesift.model.retrieval.memory.columns import Ids, Mask
from scenesift.model.retrieval.memory.scan import (
    CONFIRMED,
    DENIED,
    NO_SCORE,
    PER_LOGIT,
    Scores,
    is_label,
    to_logits,
)
from scenesift.model.retrieval.search.searcher import Searcher

# Over all concepts, this many questions in a row are about the same one.
RUN = 5
# A collection's sample would miss a rare concept, so this many of its best photos join the pool.
_EXTRA_CANDIDATES = 1000
_MOST_LABELLED = 1000
# A concept that someone has made, edited or labelled counts this many times.
_INTEREST = 3
# This many answers halve a concept's claim to the next one.
_ANSWERS_TO_HALVE = 30
_TRIES = 3


@dataclass(frozen=True)
class Question:
    photo_id: int
    concept: str
    text: str
    reason: Reason


@dataclass(frozen=True)
class Lesson:
    """`accuracy` is the detector's held-out average precision, once there are enough labels."""

    concept: str
    yes: int
    no: int
    labels_needed: int
    accuracy: float | None
    trained_at: datetime | None


class Teacher:
    def __init__(self, database: Database, searcher: Searcher) -> None:
        self._database, self._searcher, self._index = database, searcher, searcher.index

    def about_photo(self, photo_id: int, *, user: User, limit: int) -> list[Question]:
        with self._searcher.current() as db:
            photos.find_photo(db, photo_id)
            (worth,) = self._index.concepts.worth_asking(np.array([photo_id]))
            theirs = select(Doubt.concept_id).filter_by(photo_id=photo_id, user_id=user.id)
            doubted, listed = set(db.scalars(theirs)), concepts.list_concepts(db)
        best = (listed[at] for at in np.argsort(-worth, kind="stable") if worth[at] > -np.inf)
        asked = [each for each in best if each.id not in doubted][:limit]
        return [Question(photo_id, each.name, each.question, "unsure") for each in asked]

    def queue(self, concept: str, *, user: User, limit: int) -> list[Question]:
        """Choose questions on one concept, or with a blank on any, and keep them for this user."""
        for _ in range(_TRIES):
            questions = self._choose(concept, user, limit)
            with self._database.writing() as db:
                held = offers.hold(db, {each.photo_id for each in questions}, user)
            # Otherwise someone else chose some of the same photos at the same moment.
            if len(held) == len(questions):
                break
        return [each for each in questions if each.photo_id in held]

    def lessons(self, *, user: User) -> list[Lesson]:
        with self._searcher.current() as db:
            serving, lessons = detectors.in_service(db), []
            for concept in self._by_usefulness(db, user):
                version = serving.get(concept.id)
                accuracy = detectors.accuracy(version) if version else None
                trained_at = version.created_at if version else None
                yes, no = self._count_labels(concept)
                lessons.append(
                    Lesson(concept.name, yes, no, LABELS_TO_COMPARE, accuracy, trained_at)
                )
        return lessons

    def _choose(self, name: str, user: User, limit: int) -> list[Question]:
        with self._searcher.current() as db:
            free = self._index.columns.exists.copy()
            free[offers.held_by_others(db, user)] = False
            if name:
                return self._ask(db, concepts.find_concept(db, name), user, free, limit)
            questions: list[Question] = []
            for concept in self._by_usefulness(db, user):
                questions += self._ask(db, concept, user, free, min(RUN, limit - len(questions)))
                if len(questions) == limit:
                    break
                free[[each.photo_id for each in questions]] = False
            return questions

    def _ask(
        self, db: Session, concept: Concept, user: User, free: Mask, count: int
    ) -> list[Question]:
        scores, vectors = self._scores(concept), self._index.vectors
        is_labelled = is_label(scores)
        askable = free & ~is_labelled & (scores != NO_SCORE)
        theirs = select(Doubt.photo_id).filter_by(concept_id=concept.id, user_id=user.id)
        askable[list(db.scalars(theirs))] = False
        pool = self._pool(askable, scores)
        if not len(pool):
            return []
        labelled = np.flatnonzero(is_labelled & vectors.encoded)
        labelled = labelled[:: len(labelled) // _MOST_LABELLED + 1]
        picks = pick_photos(
            vectors.get(pool),
            to_logits(scores[pool]),
            vectors.get(labelled),
            scores[labelled] == CONFIRMED,
            count,
        )
        return [Question(int(pool[at]), concept.name, concept.question, why) for at, why in picks]

    def _pool(self, askable: Mask, scores: Scores) -> Ids:
        ids, sample = np.flatnonzero(askable), self._index.sample_ids
        if len(ids) <= len(sample) + _EXTRA_CANDIDATES:
            return ids
        half, theirs = _EXTRA_CANDIDATES // 2, scores[ids]
        extra = (ids[np.argpartition(key, half)[:half]] for key in (-theirs, np.abs(theirs)))
        return np.unique(np.concatenate([sample[askable[sample]], *extra]))

    def _scores(self, concept: Concept) -> Scores:
        return self._index.concepts.by_name[concept.name].scores

    def _count_labels(self, concept: Concept) -> tuple[int, int]:
        scores, exists = self._scores(concept), self._index.columns.exists
        yes, no = (np.count_nonzero(exists & (scores == each)) for each in (CONFIRMED, DENIED))
        return int(yes), int(no)

    def _by_usefulness(self, db: Session, user: User) -> list[Concept]:
        """Put first the concepts that people care for, with many doubtful photos and few labels."""
        theirs = select(Doubt.concept_id, func.count()).filter_by(user_id=user.id)
        doubts = dict(db.execute(theirs.group_by(Doubt.concept_id)).all())

        def usefulness(concept: Concept) -> float:
            sampled = self._scores(concept)[self._index.sample_ids]
            doubtful = np.count_nonzero(np.abs(sampled) < PER_LOGIT)
            labels = sum(self._count_labels(concept))
            interest = _INTEREST if labels or concept.edited_by else 1
            answers = labels + _INTEREST * doubts.get(concept.id, 0)
            return float(interest * np.sqrt(1 + doubtful) / (1 + answers / _ANSWERS_TO_HALVE))

        return sorted(concepts.list_concepts(db), key=usefulness, reverse=True)
