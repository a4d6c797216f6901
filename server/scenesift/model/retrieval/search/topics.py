"""Naming what a query asks for, so that verdicts apply however it is spelt or filtered."""

import hashlib
from collections.abc import Mapping, Sequence

from scenesift.model.library.knowledge.feedback import Topic
from scenesift.model.library.words import split_words
from scenesift.model.retrieval.search.query import Reading, Term


def _key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8]) >> 1


def _phrase(text: str) -> str:
    # An emoji has no words.
    return f"({' '.join(split_words(text)) or text.encode(errors='replace').hex()})"


def concept_key(concept_id: int) -> int:
    return _key(str(concept_id))


def phrase_key(text: str) -> int:
    return _key(_phrase(text))


def _parts(reading: Reading, ids: Mapping[str, int]) -> set[str]:
    return {str(ids[name]) for name in reading.concepts} or {_phrase(reading.text)}


def _term_parts(term: Term, ids: Mapping[str, int]) -> set[str]:
    choices = {"&".join(sorted(_parts(reading, ids))) for reading in term.alternatives}
    if len(choices) == 1 and not term.excluded:
        return _parts(term.alternatives[0], ids)
    return {f"{'-' * term.excluded}[{'|'.join(sorted(choices))}]"}


def topic_of(q: str, terms: Sequence[Term], like: int | None, ids: Mapping[str, int]) -> Topic:
    """`ids` numbers the concepts, so a rename keeps verdicts. Beside words, `like` is a filter."""
    parts = {part for term in terms for part in _term_parts(term, ids)}
    has_words = any(not term.excluded for term in terms)
    if like is not None and not has_words:
        parts = {f"like {like}"}
    required = sorted(int(part) for part in parts if part.isdigit())
    return Topic(
        q=q,
        key=_key("&".join(sorted(parts))),
        required=required,
        is_one_concept=len(required) == len(parts) == 1,
        ranks=has_words or like is not None,
    )
