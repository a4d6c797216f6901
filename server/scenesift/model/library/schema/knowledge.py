"""Concepts, what people said of photos, and the models learned from that."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, BigInteger, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from scenesift.model.library.schema.base import IDS_NEVER_REUSED, Author, Base, Id, Now, link


class Concept(Base):
    __tablename__ = "concepts"
    __table_args__ = IDS_NEVER_REUSED

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    synonyms: Mapped[list[str]]
    question: Mapped[str]
    descriptions: Mapped[list[str]]
    edited_by: Mapped[Author]
    edited_at: Mapped[Now]


class Label(Base):
    """That a photo does or does not show a concept.

    `stated` is what a person answered (`answered`) or a file came with. `present` is that, or
    failing it what verdicts imply.
    """

    __tablename__ = "labels"

    photo_id: Mapped[int] = link("photos", primary_key=True)
    concept_id: Mapped[int] = link("concepts", primary_key=True, index=True)
    present: Mapped[bool | None]
    # None with `answered` where a person took the label back, so that no import restores it.
    stated: Mapped[bool | None]
    answered: Mapped[bool]
    labelled_by: Mapped[Author]
    labelled_at: Mapped[Now]


class Doubt(Base):
    """That a person was not sure whether a photo shows a concept."""

    __tablename__ = "doubts"

    photo_id: Mapped[int] = link("photos", primary_key=True)
    concept_id: Mapped[int] = link("concepts", primary_key=True)
    user_id: Mapped[int] = link("users", primary_key=True)
    doubted_at: Mapped[Now]


class Offer(Base):
    """That a photo is in one person's Teach queue for now, and so in nobody else's."""

    __tablename__ = "offers"

    photo_id: Mapped[int] = link("photos", primary_key=True)
    user_id: Mapped[int] = link("users")
    expires_at: Mapped[datetime]


class Verdict(StrEnum):
    UP = "up"
    DOWN = "down"
    WRONG = "wrong"
    FLAG = "flag"


class Feedback(Base):
    """A verdict on a photo in one query's results. Those it replaced are kept, for undo."""

    __tablename__ = "feedback"
    __table_args__ = (Index(None, "query_key", "user_id"), IDS_NEVER_REUSED)

    id: Mapped[Id]
    photo_id: Mapped[int] = link("photos", index=True)
    user_id: Mapped[Author]
    q: Mapped[str]
    # A digest of the query as it was read, the same however it was spelt.
    query_key: Mapped[int] = mapped_column(BigInteger)
    verdict: Mapped[str]
    # The concepts that it labels: as absent if it is "wrong", and otherwise as present.
    concept_ids: Mapped[list[int]] = mapped_column(JSON)
    # False once its author replaced it, or a later answer contradicted it.
    stands: Mapped[bool] = mapped_column(default=True)
    given_at: Mapped[Now]


class ContextModel(Base):
    """How the concepts go together, as plain arrays. There is one row at most."""

    __tablename__ = "context_models"
    __table_args__ = IDS_NEVER_REUSED

    id: Mapped[Id]
    concept_ids: Mapped[list[int]] = mapped_column(JSON)
    model: Mapped[bytes] = mapped_column(deferred=True)


class DetectorVersion(Base):
    """A trained detector. `model` holds plain arrays, and at most one of a concept's is active."""

    __tablename__ = "detectors"
    __table_args__ = (UniqueConstraint("concept_id", "version"), IDS_NEVER_REUSED)

    id: Mapped[Id]
    concept_id: Mapped[int] = link("concepts")
    version: Mapped[int]
    active: Mapped[bool] = mapped_column(default=False, index=True)
    imported: Mapped[bool] = mapped_column(default=False)
    extractor: Mapped[str]
    recipe: Mapped[str]
    reason: Mapped[str]
    summary: Mapped[dict[str, Any]] = mapped_column(JSON)
    created_by: Mapped[Author]
    created_at: Mapped[Now]
    model: Mapped[bytes] = mapped_column(deferred=True)
    # Its out-of-fold scores for the photos that it learned from, if it learned here.
    held_out: Mapped[bytes | None] = mapped_column(deferred=True)
    # It has learned from the feedback up to this id.
    last_feedback_id: Mapped[int] = mapped_column(default=0)


class ScoreBlock(Base):
    """A detector's scores for one run of photo ids, as little-endian int16."""

    __tablename__ = "score_blocks"

    detector_id: Mapped[int] = link("detectors", primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    data: Mapped[bytes]
