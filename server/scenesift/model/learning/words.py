"""Detectors made from words alone. docs/ranking.md gives the method and its reasons."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]

# The share of the average text vector that is taken out of every query.
CENTRING = 0.8
# The rest are cosines between a photo and a centred query.
STRICTEST_CUT, LOWEST_FITTED_CUT = 0.16, 0.09
PLAUSIBLE, SURE = 0.12, 0.15
FAR_BEHIND_RIVAL, LEVEL_WITH_RIVAL = -0.05, -0.02
BACKDROP_ALLOWANCE = 0.05
ONE_LOGIT = 0.015

EXAMPLES, ENOUGH_EXAMPLES = 20, 10
# How far the examples may move the ranking, as a share of the words' own spread.
EXAMPLES_WEIGHT = 0.4
# Directions in which photos vary by more than this are damped, as they say little of any one thing.
VARIANCE_FLOOR = 0.01
# Similar photos are at least this close, as a cosine between two pictures.
SIMILAR, SIMILAR_ONE_LOGIT = 0.78, 0.04


@dataclass(frozen=True)
class Detector:
    """A photo's log-odds are `vector @ weights + bias`. It matches where they are positive."""

    weights: Floats
    bias: float

    def logits(self, vectors: Floats) -> Floats:
        return vectors @ self.weights + np.float32(self.bias)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)


def _ramp(values: Floats, start: float, end: float) -> Floats:
    return np.clip((values - start) / (end - start), 0, 1)


def similar_to(vector: Floats) -> Detector:
    return Detector(vector / np.float32(SIMILAR_ONE_LOGIT), -SIMILAR / SIMILAR_ONE_LOGIT)


def blend(name: Floats, descriptions: Floats) -> Floats:
    """Give a concept's name as much weight as all its descriptions together."""
    return _unit(name + descriptions.mean(axis=0)) if len(descriptions) else name


class WordsLearner:
    """Fits a text vector to a sample of the collection's photos, with no labels.

    `subjects` and `backdrops` are the text vectors of what photos usually show, up front and
    behind. The photos that surely match serve as examples, as in Rocchio's blind feedback.
    """

    def __init__(self, photos: Floats, subjects: Floats, backdrops: Floats) -> None:
        self._photos = photos
        self._text_centre = np.float32(CENTRING) * subjects.mean(axis=0)
        self._backdrops = _unit(backdrops - self._text_centre)
        self._rivals = (photos @ _unit(subjects - self._text_centre).T).max(axis=1)
        count = np.float32(max(len(photos), 1))
        self._mean = photos.sum(axis=0) / count
        spread = (photos - self._mean) / np.sqrt(count * np.float32(VARIANCE_FLOOR))
        self._damping = np.linalg.inv(spread.T @ spread + np.eye(len(self._mean), dtype="f4"))

    def fit(self, text: Floats) -> Detector:
        weights = _unit(text - self._text_centre)
        scores = self._photos @ weights
        allowance = BACKDROP_ALLOWANCE * _ramp((self._backdrops @ weights).max(), 0.5, 0.8)
        top = np.argsort(-scores, kind="stable")[:EXAMPLES]
        lead = scores[top] - self._rivals[top] + allowance
        trust = _ramp(scores[top], PLAUSIBLE, SURE) * _ramp(
            lead, FAR_BEHIND_RIVAL, LEVEL_WITH_RIVAL
        )
        confidence = min(float(trust.sum()) / ENOUGH_EXAMPLES, 1)
        shift, cut = 0.0, STRICTEST_CUT
        if confidence:
            example = (trust / trust.sum()) @ self._photos[top]
            level = float(example @ weights)
            weights, shift = self._lean_towards(example, weights, scores, confidence)
            halfway = (level + float(np.median(scores))) / 2
            fitted = np.clip(halfway, LOWEST_FITTED_CUT, SURE) - allowance
            cut += confidence * (float(fitted) - cut)
        return Detector(weights / np.float32(ONE_LOGIT), (shift - cut) / ONE_LOGIT)

    def _lean_towards(
        self, example: Floats, weights: Floats, scores: Floats, confidence: float
    ) -> tuple[Floats, float]:
        """Turn towards the examples, leaving their score and the average photo's unchanged."""
        away = example - self._mean
        pull = self._damping @ away
        spread = float((self._photos @ pull).std())
        if spread < 1e-6 or away @ weights <= 0:
            return weights, 0.0
        turned = weights + pull * np.float32(EXAMPLES_WEIGHT * confidence * scores.std() / spread)
        turned *= (away @ weights) / (away @ turned)
        return turned, float(self._mean @ (weights - turned))
