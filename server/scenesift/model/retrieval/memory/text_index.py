"""Finding photos by their own words."""

from array import array
from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np

from scenesift.model.library.words import forms_in_phrase, whole_place
from scenesift.model.retrieval.memory.columns import Ids, grown

_NOTHING: Ids = np.zeros(0, np.int64)


class TextIndex:
    """Each version of a photo's words is a new entry, so an edit never searches old lists."""

    def __init__(self) -> None:
        self._entries_of_word: dict[str, array[int]] = {}
        self._photo_of_entry = array("i")
        self._entry_of_photo = np.zeros(0, np.int32)

    def grow(self, rows: int) -> None:
        self._entry_of_photo = grown(self._entry_of_photo, rows)

    def put(self, ids: Ids, texts: Sequence[str]) -> None:
        first, lists = len(self._photo_of_entry), self._entries_of_word
        self._photo_of_entry.extend(ids.tolist())
        self._entry_of_photo[ids] = np.arange(first, first + len(ids))
        for entry, text in enumerate(texts, first):
            for word in text.split():
                if word in lists:
                    lists[word].append(entry)
                else:
                    lists[word] = array("i", [entry])

    def with_phrase(self, words: Sequence[str]) -> Ids:
        """Find the photos that have every word, in their text or their place's name."""
        return self._having_all(forms_in_phrase(words))

    def with_name(self, words: Sequence[str]) -> Ids:
        """Find the photos that have every word in their text, or a place called just that."""
        in_text = self._having_all([word] for word in words)
        return np.concatenate([in_text, self.at_place(words)])

    def is_place(self, words: Sequence[str]) -> bool:
        return len(self.at_place(words)) > 0

    def at_place(self, words: Sequence[str]) -> Ids:
        return self._having_all([[whole_place(words)]])

    def _having_all(self, choices: Iterable[Sequence[str]]) -> Ids:
        found = []
        for choice in choices:
            lists = [self._entries_of_word[w] for w in choice if w in self._entries_of_word]
            if not lists:
                return _NOTHING
            found.append(np.concatenate(lists))
        if not found:
            return _NOTHING
        entries = reduce(lambda kept, other: kept[np.isin(kept, other)], sorted(found, key=len))
        photos = np.frombuffer(self._photo_of_entry, np.int32)[entries]
        return np.asarray(photos[self._entry_of_photo[photos] == entries], np.int64)
