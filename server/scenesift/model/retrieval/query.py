"""Reading the words of a search."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scenesift.errors import InvalidInputError
from scenesift.model.library.words import split_words

MAX_QUERY_CHARACTERS = 500
# Each phrase costs a run of the encoder and a scan of every photo.
MAX_PHRASES = 12

ConceptNames = Mapping[tuple[str, ...], str]
_TOKEN = re.compile(r'-?"[^"]*"|,|[^\s,]+')


@dataclass(frozen=True)
class Reading:
    """One alternative: all of `concepts`, or else `text` as a phrase."""

    text: str
    concepts: tuple[str, ...]


@dataclass(frozen=True)
class Term:
    """Matches where any alternative does. `text` is as typed, without the minus."""

    text: str
    excluded: bool
    alternatives: tuple[Reading, ...]


def parse_query(query: str, names: ConceptNames) -> tuple[Term, ...]:
    """Split `query` into terms. `names` maps folded names and synonyms to their concepts."""
    if len(query) > MAX_QUERY_CHARACTERS:
        raise InvalidInputError(f"A query holds at most {MAX_QUERY_CHARACTERS} characters.")
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(query):
        if token == ",":
            parts.append([])
        elif token.strip('-" '):
            parts[-1].append(token)
    terms = tuple(term for part in parts for term in _read_part(part, names) if term.alternatives)
    if len(phrases(terms)) > MAX_PHRASES:
        raise InvalidInputError(f"A query holds at most {MAX_PHRASES} phrases besides concepts.")
    return terms


def phrases(terms: Sequence[Term]) -> set[str]:
    return {reading.text for term in terms for reading in term.alternatives if not reading.concepts}


def _read_part(tokens: list[str], names: ConceptNames) -> list[Term]:
    wanted: list[str] = []
    exclusions: list[Term] = []
    while tokens:
        if not tokens[0].startswith("-"):
            wanted.append(tokens.pop(0))
            continue
        tokens[0] = tokens[0].removeprefix("-")
        end = _name_length(tokens, names)
        while len(tokens) > end + 1 and _is_or(tokens[end]):
            if tokens[end + 1].startswith("-"):
                del tokens[end]
                break
            end += 1 + _name_length(tokens[end + 1 :], names)
        exclusions.append(_read_term(tokens[:end], names, excluded=True))
        tokens = tokens[end:]
    return [_read_term(wanted, names, excluded=False), *exclusions]


def _is_or(token: str) -> bool:
    return token.lower() == "or"


def _name_length(tokens: Sequence[str], names: ConceptNames) -> int:
    """Count the tokens of the longest concept name at the start; 1 if there is none."""
    longest = min(len(tokens), max(map(len, names), default=0) + 2)
    counts = range(longest, 1, -1)
    return next((n for n in counts if split_words(" ".join(tokens[:n])) in names), 1)


def _read_term(tokens: Sequence[str], names: ConceptNames, *, excluded: bool) -> Term:
    groups: list[list[str]] = [[]]
    for token in tokens:
        if _is_or(token):
            groups.append([])
        else:
            groups[-1].append(token.strip('"'))
    texts = [" ".join(group) for group in groups if group]
    readings = (Reading(text, _as_concepts(split_words(text), names)) for text in texts)
    return Term(" ".join(tokens), excluded, tuple(readings))


def _as_concepts(words: tuple[str, ...], names: ConceptNames) -> tuple[str, ...]:
    """Cover all the words with concept names, longest first; nothing if that cannot be done."""
    covers: dict[int, tuple[str, ...]] = {len(words): ()}
    for start in reversed(range(len(words))):
        for end in list(covers):
            if name := names.get(words[start:end]):
                covers[start] = (name, *covers[end])
                break
    return tuple(dict.fromkeys(covers.get(0, ())))
