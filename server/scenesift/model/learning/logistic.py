"""The guided model as an estimator, for words that are linear in a photo's vector."""

import numpy as np

from scenesift.model.learning.base import ConceptClassifier
from scenesift.model.learning.guided import Guide
from scenesift.model.learning.scorers import Flags, Linear, floats
from scenesift.model.learning.spread import Spread
from scenesift.model.learning.words import Detector, Floats


class GuidedLogistic(ConceptClassifier):
    """See `Guide`. With no `spread`, the labelled photos stand for the collection."""

    def __init__(
        self, words: Detector | None = None, spread: Spread | None = None, boldness: float = 1
    ) -> None:
        self.words = words
        self.spread = spread
        self.boldness = boldness

    def learn(self, vectors: Floats, present: Flags) -> Linear:
        spread = self.spread or Spread.of(vectors)
        words = self.words or Detector(np.zeros_like(spread.mean), 0.0)
        guide = Guide(spread, spread.photos, words.logits(spread.photos), self.boldness)
        model = guide.learn(np.column_stack([vectors, words.logits(vectors)]), present)
        turn, trust = model.weights[:-1], model.weights[-1]
        return Linear(floats(trust * words.weights + turn), floats(trust * words.bias + model.bias))
