"""The places and grid squares in a query, which bound where it looks as a filter does."""

import numpy as np

from scenesift.model.library.words import split_words
from scenesift.model.retrieval.memory.columns import Mask
from scenesift.model.retrieval.memory.index import Index
from scenesift.model.retrieval.search.query import Reading, Term, parse_query
from scenesift.model.retrieval.search.squares import in_square


def area_terms(index: Index, q: str) -> list[Term]:
    def is_area(each: Reading) -> bool:
        return each.is_square or (each.is_name and index.text.is_place(split_words(each.text)))

    return [term for term in parse_query(q, index.names) if all(map(is_area, term.alternatives))]


def keep_in_areas(index: Index, q: str, wanted: Mask) -> None:
    for term in area_terms(index, q):
        inside = np.zeros(len(wanted), bool)
        for reading in term.alternatives:
            inside[index.text.with_phrase(split_words(reading.text))] = True
            if reading.is_square:
                inside[in_square(index.atlas, reading.text)] = True
        wanted &= inside != term.excluded
