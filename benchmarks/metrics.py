"""How good a ranking or a cut-off is."""

import numpy as np
from numpy.typing import ArrayLike


def average_precision(relevant_in_order: ArrayLike) -> float:
    """Average the precision at each relevant item of a complete ranking."""
    ranks = np.flatnonzero(relevant_in_order) + 1
    return float((np.arange(1, len(ranks) + 1) / ranks).mean()) if len(ranks) else 0.0


def f1_score(found: set[int], relevant: set[int]) -> float:
    return 2 * len(found & relevant) / max(len(found) + len(relevant), 1)
