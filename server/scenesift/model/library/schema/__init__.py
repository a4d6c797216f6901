"""The tables, the same on SQLite and PostgreSQL. Times named `*_at` are UTC unless noted."""

from scenesift.model.library.schema.base import Base, now
from scenesift.model.library.schema.batches import AdjustedPhoto, Adjustment, Batch
from scenesift.model.library.schema.content import (
    Change,
    Collection,
    Damage,
    Edit,
    File,
    FileIncident,
    Incident,
    Photo,
    PositionSource,
    Source,
    Tiles,
    Vector,
    join_time,
    picture_key,
)
from scenesift.model.library.schema.knowledge import (
    Concept,
    ContextModel,
    DetectorVersion,
    Doubt,
    Feedback,
    Label,
    Offer,
    ScoreBlock,
    Verdict,
)
from scenesift.model.library.schema.layers import District, Layer
from scenesift.model.library.schema.people import Attempt, Entry, Reply, Token, User
from scenesift.model.library.schema.searches import Opening, SavedSearch
from scenesift.model.library.schema.work import Import, Job, SkippedFile, Task

__all__ = [
    "AdjustedPhoto",
    "Adjustment",
    "Attempt",
    "Base",
    "Batch",
    "Change",
    "Collection",
    "Concept",
    "ContextModel",
    "Damage",
    "DetectorVersion",
    "District",
    "Doubt",
    "Edit",
    "Entry",
    "Feedback",
    "File",
    "FileIncident",
    "Import",
    "Incident",
    "Job",
    "Label",
    "Layer",
    "Offer",
    "Opening",
    "Photo",
    "PositionSource",
    "Reply",
    "SavedSearch",
    "ScoreBlock",
    "SkippedFile",
    "Source",
    "Task",
    "Tiles",
    "Token",
    "User",
    "Vector",
    "Verdict",
    "join_time",
    "now",
    "picture_key",
]
