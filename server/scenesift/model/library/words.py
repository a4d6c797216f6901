"""How text is cut into words and compared: without case, accents, articles or plurals."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import starmap

from anyascii import anyascii

# Chinese and Japanese put no spaces between words, so each character counts as one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"([{_UNSPACED}])|([^\W_{_UNSPACED}]+)")
_ARTICLES = {"a", "an", "the"}
_PLURALS = re.compile(r"(?<=..)(?:(ie)s|(?<=[sc]h|ss)es|(?<=[xo])es|(?<![sui])s)$")
_DENIALS = ("no", "not", "without")
# "No visible sign of flooding or fire" denies the two last nouns.
# "Not reached by the flood" denies the flood too.
_DENIED = re.compile(
    rf"\b((?:{'|'.join(_DENIALS)})(?: +(?:an?|any|visible|signs? of|longer|yet|been))* +)"
    r"([^\W\d_]+(?: +(?:n?or|by(?: +the)?) +[^\W\d_]+)*)\b",
    re.IGNORECASE,
)


def _stem(word: str) -> str:
    singular = _PLURALS.sub(lambda ending: "y" if ending[1] else "", word)
    # "avalanches" loses "es" above, so "avalanche" must lose its "e".
    return re.sub(r"(?<=..[ho])e$", "", singular)


@lru_cache(maxsize=50_000)
def _fold(unspaced: str, spaced: str) -> str:
    word = unspaced or re.sub(r"\W", "", anyascii(spaced).lower())
    return "" if word in _ARTICLES else _stem(word)


def split_words(text: str) -> tuple[str, ...]:
    """Fold "The Győr floods" to ("gyor", "flood")."""
    return tuple(filter(None, starmap(_fold, _WORD.findall(unicodedata.normalize("NFC", text)))))


def place_word(word: str) -> str:
    """Mark a word of a place's name, so that Lake Forest is not taken for a forest."""
    return f"@{word}"


def forms_in_phrase(words: Sequence[str]) -> list[list[str]]:
    """List the forms in which each word may be stored. Only a denial finds what a text denies."""
    denies = any(word in _DENIALS for word in words)
    return [[word, place_word(word), *[_denied_word(word)] * denies] for word in words]


def _denied_word(word: str) -> str:
    return f"!{word}"


def whole_place(words: Iterable[str]) -> str:
    return "=" + "_".join(words)


def searchable_words(texts: Iterable[str | None], places: Iterable[str | None]) -> str:
    """Join everything that a photo can be found by."""
    # As separate sentences, so that a denial never reaches into the next text.
    text = ". ".join(filter(None, texts))
    denied = split_words(" ".join(found for _, found in _DENIED.findall(text)))
    words = [*split_words(_DENIED.sub(r"\1", text)), *map(_denied_word, denied)]
    for place in filter(None, places):
        words += _words_of_place(place)
    return " ".join(dict.fromkeys(words))


@lru_cache(maxsize=4096)
def _words_of_place(place: str) -> tuple[str, ...]:
    words = split_words(place)
    return (*map(place_word, words), whole_place(words))
