"""Reading the words of a search."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from scenesift.errors import InvalidInputError
from scenesift.model.library.usng import Square
from scenesift.model.library.words import split_words

MAX_QUERY_CHARACTERS = 500
# Each phrase costs a run of the encoder and a scan of every photo.
MAX_PHRASES = 12

_PLACE_PREPOSITIONS = {"in", "at", "near", "around"}
# One token with a digit or a file's extension, such as DJI_0042.
_IDENTIFIER = re.compile(r"(?=.*\d|.*\.[a-z]{3,4}$)\S+", re.IGNORECASE)
# A USNG/MGRS reference. With no digits after them its letters must be capitals, or "4k tv" is one.
_SQUARE = re.compile(
    r"""
    \d\d?[ -]?[C-X][ -]?[A-Z]{2} (?![ -]?\d)
    | (?i: \d\d?[ -]?[C-X][\s-]*[A-Z]{2} [\s-]*\d+(?:[\s-]+\d+)? | \d\d?[C-X][A-Z]{2} )
    | [ABYZ]\ ?[A-Z]{2} \ ?(?:\d{10}|\d{5}\ \d{5})
    """,
    re.VERBOSE | re.ASCII,
)
_TOKEN = re.compile(rf'-?"[^"]*" | , | -?(?a:{_SQUARE.pattern})(?=[\s,]|$) | [^\s,]+', re.VERBOSE)


@dataclass(frozen=True)
class Names:
    """What folded words can stand for in this collection."""

    concepts: Mapping[tuple[str, ...], str]
    is_place: Callable[[tuple[str, ...]], bool]


@dataclass(frozen=True)
class Reading:
    """One alternative: all of `concepts`, or else `text` as a phrase."""

    text: str
    concepts: tuple[str, ...]
    # A place's or a file's name is looked up in photos' text, and not judged by the picture.
    is_name: bool = False
    # A grid reference is a name, which also holds for the photos in its square.
    is_square: bool = False


@dataclass(frozen=True)
class Term:
    """Matches where any alternative does. `text` is as typed, without the minus."""

    text: str
    excluded: bool
    alternatives: tuple[Reading, ...]


def parse_query(query: str, names: Names) -> tuple[Term, ...]:
    """Split `query` into terms."""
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
    readings = (reading for term in terms for reading in term.alternatives)
    return {reading.text for reading in readings if not (reading.concepts or reading.is_name)}


def _read_part(tokens: list[str], names: Names) -> list[Term]:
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
    groups = (each for group in _split_squares(wanted) for each in _split_place(group, names))
    return [_read_term(each, names, excluded=False) for each in groups] + exclusions


def _split_squares(tokens: list[str]) -> list[list[str]]:
    """Read "flood 15R TN 71 94" and "flood in 15R TN 71 94" as "flood, 15R TN 71 94"."""
    groups: list[list[str]] = [[]]
    for token in tokens:
        group = groups[-1]
        if _is_square(token) and group and group[-1].lower() in _PLACE_PREPOSITIONS:
            group.pop()
        if (
            group
            and not (_is_or(token) or _is_or(group[-1]))
            and (_is_square(token) or _is_square(group[-1]))
        ):
            groups.append([])
        groups[-1].append(token)
    return groups


def _is_square(token: str) -> bool:
    text = token.strip('"')
    return bool(_SQUARE.fullmatch(text) and Square.parse(text))


def _split_place(tokens: list[str], names: Names) -> list[list[str]]:
    """Read "flood in Houston" as "flood, Houston", where photos were taken in Houston."""
    for at, token in enumerate(tokens):
        place = tokens[at + 1 :]
        if token.lower() in _PLACE_PREPOSITIONS and names.is_place(split_words(" ".join(place))):
            return [tokens[:at], place]
    return [tokens]


def _is_or(token: str) -> bool:
    return token.lower() == "or"


def _name_length(tokens: Sequence[str], names: Names) -> int:
    """Count the tokens of the longest concept name at the start; 1 if there is none."""
    longest = min(len(tokens), max(map(len, names.concepts), default=0) + 2)
    counts = range(longest, 1, -1)
    return next((n for n in counts if split_words(" ".join(tokens[:n])) in names.concepts), 1)


def _read_term(tokens: Sequence[str], names: Names, *, excluded: bool) -> Term:
    groups: list[list[str]] = [[]]
    for token in tokens:
        if _is_or(token):
            groups.append([])
        else:
            groups[-1].append(token.strip('"'))
    texts = [" ".join(group) for group in groups if group]
    return Term(" ".join(tokens), excluded, tuple(_read_alternative(text, names) for text in texts))


def _read_alternative(text: str, names: Names) -> Reading:
    if _is_square(text):
        return Reading(text, (), is_name=True, is_square=True)
    if _SQUARE.fullmatch(text) and re.fullmatch(r"\d+\w \w\w [\d ]+", text):
        raise InvalidInputError(
            f'"{text}" is not a USNG/MGRS square. Check its letters, and give the easting and '
            "the northing as many digits each: 15R TN 712 945."
        )
    words = split_words(text)
    without_and = tuple(word for word in words if word != "and")
    if concepts := _as_concepts(words, names) or _as_concepts(without_and, names):
        return Reading(text, concepts)
    return Reading(text, (), is_name=bool(_IDENTIFIER.fullmatch(text)) or names.is_place(words))


def _as_concepts(words: tuple[str, ...], names: Names) -> tuple[str, ...]:
    """Cover all the words with concept names, longest first; nothing if that cannot be done."""
    covers: dict[int, tuple[str, ...]] = {len(words): ()}
    for start in reversed(range(len(words))):
        for end in list(covers):
            if name := names.concepts.get(words[start:end]):
                covers[start] = (name, *covers[end])
                break
    return tuple(dict.fromkeys(covers.get(0, ())))
