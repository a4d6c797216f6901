"""Text vectors for phrases, for concepts, and for what they are measured against."""

import tomllib
from functools import lru_cache
from pathlib import Path

from scenesift.model.features.extractor import Encoder
from scenesift.model.learning.words import CENTRING, Floats, WordsLearner, blend
from scenesift.model.library.schema import Concept

# Bare words favour photos that are of a thing. This wording finds it in the corner too.
_PRESENCE = "there is {} in this picture"
_REMEMBERED_PHRASES = 1024


class Meanings:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        lists = tomllib.loads(Path(__file__).with_name("contrasts.toml").read_text("utf-8"))
        self.subjects = encoder.encode_texts(lists["subjects"], keep=True)
        self.backdrops = encoder.encode_texts(lists["backdrops"], keep=True)
        worded = encoder.encode_texts(
            list(map(_PRESENCE.format, lists["subjects"][::4])), keep=True
        )
        # What the wording adds to any text says nothing of the thing, and is centred away too.
        self._wording = CENTRING * (worded - self.subjects[::4]).mean(axis=0)
        self.of_phrase = lru_cache(_REMEMBERED_PHRASES)(self._of_phrase)

    def learner(self, sample: Floats) -> WordsLearner:
        return WordsLearner(sample, self.subjects, self.backdrops)

    def _of_phrase(self, phrase: str, *, keep: bool = False) -> Floats:
        vectors = self._encoder.encode_texts([phrase, _PRESENCE.format(phrase)], keep=keep)
        return blend(vectors[0], vectors[1:] - self._wording)

    def of_concept(self, concept: Concept) -> Floats:
        others = concept.descriptions or concept.synonyms
        if not others:
            return self._of_phrase(concept.name, keep=True)
        vectors = self._encoder.encode_texts([concept.name, *others], keep=True)
        return blend(vectors[0], vectors[1:])
