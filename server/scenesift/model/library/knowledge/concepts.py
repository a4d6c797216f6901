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
from scenesift.model.library.fields import MAX_NAME_CHARACTERS
from scenesift.model.library.schema import Concept, now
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


def check_name(name: str) -> None:
    if _QUERY_SYNTAX.search(name) or not split_words(name) or len(name) > MAX_NAME_CHARACTERS:
        raise InvalidInputError(
            f'"{name}" cannot name a concept. A name is words, up to {MAX_NAME_CHARACTERS} '
            'characters, with no comma, slash, quotation mark, leading minus or "or".'
        )


def add_built_in(db: Session) -> None:
    vocabulary = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))
    db.add_all(Concept(name=name, **fields) for name, fields in vocabulary.items())


def add_concept(db: Session, *, user_id: int | None, fields: Mapping[str, Any]) -> Concept:
    if len(list_concepts(db)) >= MAX_CONCEPTS:
        raise InvalidInputError(f"A collection holds at most {MAX_CONCEPTS:,} concepts.")
    return edit_concept(db, Concept(synonyms=[], descriptions=[]), user_id=user_id, changes=fields)


def edit_concept(
    db: Session, concept: Concept, *, user_id: int | None, changes: Mapping[str, Any]
) -> Concept:
    taken = by_words(other for other in list_concepts(db) if other is not concept)
    for field, value in changes.items():
        setattr(concept, field, value)
    for name in (concept.name, *concept.synonyms):
        check_name(name)
        if other := taken.get(split_words(name)):
            raise ConflictError(f'"{name}" already names the concept "{other.name}".')
    concept.question = concept.question or f"Does this photo show {concept.name}?"
    concept.edited_by, concept.edited_at = user_id, now()
    db.add(concept)
    db.flush()
    announce_concepts(db)
    return concept


def find_or_add(db: Session, names: Iterable[str], *, user_id: int | None) -> dict[str, Concept]:
    known, found = by_words(list_concepts(db)), {}
    for name in names:
        words = split_words(name)
        if words not in known:
            known[words] = add_concept(db, user_id=user_id, fields={"name": name})
        found[name] = known[words]
    return found


def delete_concept(db: Session, concept: Concept) -> None:
    db.delete(concept)
    announce_concepts(db)
