"""Reading a query's words as concepts, with no server."""

import re
from collections.abc import Sequence

from scenesift_client.api import Concept, Search, Term
from scenesift_client.api.models import Reading


def topic_of(search: Search) -> str:
    """Tell searches apart as verdicts do."""
    return repr((sorted(parts_of(search.q)), search.like))


def read_terms(q: str, concepts: Sequence[Concept]) -> tuple[Term, ...]:
    """A term that is not made of concepts' names and synonyms has no alternatives."""
    names = {_plain(word): c.name for c in concepts for word in (*c.synonyms, c.name)}
    terms = []
    for part in _split(q):
        text = part.removeprefix("-")
        options = re.split(r"\s+or\s+", text, flags=re.IGNORECASE)
        readings = tuple(Reading(option, _concepts_in(option, names)) for option in options)
        known = all(reading.concepts for reading in readings)
        terms.append(Term(text, text != part, readings if known else ()))
    return tuple(terms)


def _split(q: str) -> list[str]:
    return [part for part in map(str.strip, re.split(r",|\s(?=-)", q)) if part.strip("-")]


def parts_of(q: str) -> list[str]:
    return [_plain(part) for part in _split(q)]


def _plain(text: str) -> str:
    return " ".join(word.removesuffix("s") for word in text.casefold().replace('"', "").split())


def _concepts_in(text: str, names: dict[str, str]) -> tuple[str, ...]:
    """Read the text as concepts, longer names first. Give none if any word is left over."""
    words, concepts = _plain(text).split(), []
    while words:
        lengths = range(len(words), 0, -1)
        if not (length := next((n for n in lengths if " ".join(words[:n]) in names), 0)):
            return ()
        concepts.append(names[" ".join(words[:length])])
        words = words[length:]
    return tuple(concepts)
