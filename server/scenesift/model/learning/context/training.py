"""Learning the server's context from whatever labels there are."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from scenesift.model.learning.context.model import Context, probabilities
from scenesift.model.learning.scorers import floats
from scenesift.model.learning.words import Floats


def train_context(logits: Floats, labels: Floats) -> Context:
    """`labels` is 1, 0 or NaN, and `logits` must not have been fitted to those labels."""
    known = ~np.isnan(labels)
    linked = np.flatnonzero((labels == 1).any(axis=0) & (labels == 0).any(axis=0))
    with threadpool_limits(1):
        chances = probabilities(logits[:, linked])
        surprises = np.nan_to_num(labels[:, linked] - chances)
        doubts = chances * (1 - chances) * known[:, linked]
        links = surprises.T @ surprises / (doubts.T @ doubts + surprises.T**2 @ surprises**2 + 2)
    np.fill_diagonal(links, 0)
    return replace(Context.independent(logits.shape[1]), linked=linked, links=floats(links))
