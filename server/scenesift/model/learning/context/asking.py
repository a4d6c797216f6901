"""Questions put to someone who answers from the labels."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from scenesift.model.learning.words import Floats

QUESTIONS = 3
Chooser: TypeAlias = Callable[[Floats], Floats]
"""From the answers so far to each concept's worth as the next question."""


def ask(choose: Chooser, labels: Floats) -> list[Floats]:
    """Return the answers after each question. Unknown labels are not asked about.

    With few concepts there are fewer questions, so that one concept is left to infer.
    """
    rounds, rows = [np.full(labels.shape, np.nan, np.float32)], np.arange(len(labels))
    for _ in range(min(QUESTIONS, labels.shape[1] - 1)):
        answers = rounds[-1].copy()
        askable = np.isnan(answers) & ~np.isnan(labels)
        best = np.where(askable, choose(answers), -np.inf).argmax(axis=1)
        answers[rows, best] = labels[rows, best]
        rounds.append(answers)
    return rounds[1:]
