"""The vocabulary: the things that photos are scored for."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from scenesift.errors import ConflictError, InvalidInputError, NotFoundError
from scenesift.model.library.changes import announce_concepts
from scenesift.model.library.schema import Concept, User, now
from scenesift.model.library.words import split_words

MAX_CONCEPTS = 1000
_QUERY_SYNTAX = re.compile(r'[,"/]|(^|\s)-|(^|\s)or(\s|$)', re.IGNORECASE)


def list_concepts(db: Session) -> list[Concept]:
    return list(db.scalars(select(Concept).order_by(Concept.id)))


def by_words(concepts: Iterable[Concept]) -> dict[tuple[str, ...], Concept]:
    """Map the folded words of every name and synonym to their concept."""
    return {split_words(name): c for c in concepts for name in (c.name, *c.synonyms)}


def find_concept(db: Session, name: str) -> Concept:
    concept = by_words(list_concepts(db)).get(split_words(name))
    if concept is None:
        raise NotFoundError(f'No concept is called "{name}".')
    return concept


def add_built_in(db: Session) -> None:
    vocabulary = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))
    db.add_all(Concept(name=name, **fields) for name, fields in vocabulary.items())


def add_concept(db: Session, *, user: User, fields: Mapping[str, Any]) -> Concept:
    if len(list_concepts(db)) >= MAX_CONCEPTS:
        raise InvalidInputError(f"A collection holds at most {MAX_CONCEPTS:,} concepts.")
    return edit_concept(db, Concept(synonyms=[], descriptions=[]), user=user, changes=fields)


def edit_concept(
    db: Session, concept: Concept, *, user: User, changes: Mapping[str, Any]
) -> Concept:
    taken = by_words(other for other in list_concepts(db) if other is not concept)
    for field, value in changes.items():
        setattr(concept, field, value)
    for name in (concept.name, *concept.synonyms):
        if _QUERY_SYNTAX.search(name) or not split_words(name):
            raise InvalidInputError(
                f'"{name}" cannot name a concept. A name needs a word, and no comma, slash, '
                'quotation mark, leading minus or "or".'
            )
        if other := taken.get(split_words(name)):
            raise ConflictError(f'"{name}" already names the concept "{other.name}".')
    concept.question = concept.question or f"Does this photo show {concept.name}?"
    concept.edited_by, concept.edited_at = user.id, now()
    db.add(concept)
    announce_concepts(db)
    return concept


def delete_concept(db: Session, concept: Concept) -> None:
    db.delete(concept)
    announce_concepts(db)
