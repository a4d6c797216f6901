"""How good a ranking or a cut-off is."""

import numpy as np
from numpy.typing import ArrayLike


def average_precision(relevant: ArrayLike, scores: ArrayLike | None = None) -> float:
    """Average the precision at each relevant item: the inner sum of the HCFG paper's Eq. (10).

    Without `scores`, the items are a complete ranking, best first. Tied items all take the last
    of their places, so that the order they came in earns nothing.
    """
    hits = np.asarray(relevant, bool)
    if not hits.any():
        return 0.0
    keys = np.arange(len(hits)) if scores is None else -np.asarray(scores, float)
    wanted = np.sort(keys[hits])
    found = np.searchsorted(wanted, wanted, side="right")
    return float((found / np.searchsorted(np.sort(keys), wanted, side="right")).mean())


def f1_score(found: set[int], relevant: set[int]) -> float:
    return 2 * len(found & relevant) / max(len(found) + len(relevant), 1)


def f1_at_cut_off(relevant: ArrayLike, logits: ArrayLike) -> float:
    found = np.flatnonzero(np.asarray(logits) > 0)
    return f1_score(set(found.tolist()), set(np.flatnonzero(relevant).tolist()))
