"""The results that people have marked as priority."""

import numpy as np

from scenesift.model.retrieval.search.results import Record, Results


def priority_records(results: Results, limit: int) -> list[Record]:
    """Give the worst damage first, and then the best match."""
    with results.searcher.current():
        columns = results.searcher.index.columns
        ranks = np.flatnonzero(columns.priority[results.ids])
        grades = columns.grade[results.ids[ranks]]
    return results.records(ranks[np.argsort(-grades, kind="stable")[:limit]])
