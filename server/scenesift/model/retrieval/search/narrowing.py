"""How many results a search would keep if it also asked for each further concept."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from scenesift.model.retrieval.memory.columns import Mask
from scenesift.model.retrieval.memory.index import Index
from scenesift.model.retrieval.memory.scan import Scores
from scenesift.model.retrieval.search.filters import Search
from scenesift.model.retrieval.search.matches import Matches
from scenesift.model.retrieval.search.matching import Matcher
from scenesift.model.retrieval.search.query import Reading, Term
from scenesift.model.retrieval.search.topics import topic_of


def _term(name: str) -> Term:
    return Term(name, False, (Reading(name, (name,)),))


def concept_scores(index: Index, name: str, wanted: Mask) -> Scores:
    """Score photos as a search for the concept does. Only the wanted need be right."""
    terms = [_term(name)]
    topic = topic_of(name, terms, None, {name: index.concepts.by_name[name].id})
    return np.asarray(Matcher(index, terms, topic, {}, None).scan(wanted)[1])


def count_further_concepts(
    index: Index, search: Search, match: Callable[[Search, bool], Matches]
) -> list[tuple[str, int]]:
    """List them most first. `match` runs a search, alone or as part of a longer query."""
    matches = match(search, False)
    if matches.matcher.has_own_verdicts:
        matches = match(search, True)
    listed = np.zeros(len(index.columns.exists), bool)
    listed[matches.ids] = True
    ids = {name: concept.id for name, concept in index.concepts.by_name.items()}

    def count(name: str) -> int:
        longer = topic_of(f"{search.q}, {name}", (*matches.terms, _term(name)), search.like, ids)
        is_judged = not longer.is_one_concept and len(index.verdicts.on(longer.key).rows)
        if (is_judged and search.scope == "likely") or search.confirmed is not None:
            return len(match(replace(search, q=longer.q), False).ids)
        return int(np.count_nonzero(listed & (concept_scores(index, name, listed) > 0)))

    asked = {name for t in matches.terms for r in t.alternatives for name in r.concepts}
    counts = [(name, count(name)) for name in ids if name not in asked]
    return sorted((pair for pair in counts if pair[1]), key=lambda pair: -pair[1])
