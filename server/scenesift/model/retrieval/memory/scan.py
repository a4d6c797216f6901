"""Every photo's vector in 8 bits, and the exact scan that scores them."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias

import numkong
import numpy as np
from numpy.typing import NDArray

from scenesift.model.learning.words import Detector, Floats
from scenesift.model.retrieval.memory.columns import Ids, Mask, grown

# Log-odds in thousandths, two bytes a photo. A photo matches where its score is positive.
Scores: TypeAlias = NDArray[np.int16]
PER_LOGIT = 1000
NO_SCORE = -32767
# A person's label lies beyond anything that a detector can say.
CONFIRMED, DENIED = 32767, -32766
SUREST_ESTIMATE = 32000

_CHUNK_ROWS = 16384
# Copying rows out costs about as much as scanning this many.
_GATHER_COST = 3
THREADS = min(os.cpu_count() or 1, 8)
_threads = ThreadPoolExecutor(THREADS, "scan")


def to_scores(logits: NDArray[np.floating]) -> Scores:
    return np.clip(logits * PER_LOGIT, -SUREST_ESTIMATE, SUREST_ESTIMATE).astype(np.int16)


def to_logits(scores: Scores) -> Floats:
    return np.divide(scores, PER_LOGIT, dtype=np.float32)


def is_label(scores: Scores) -> Mask:
    return np.asarray((scores == CONFIRMED) | (scores == DENIED))


def probabilities(scores: Scores) -> NDArray[np.float64]:
    return np.asarray(1 / (1 + np.exp(scores / -PER_LOGIT)))


def stack(detectors: Sequence[Detector]) -> tuple[Floats, Floats]:
    weights = np.array([detector.weights for detector in detectors], np.float32)
    return weights, np.array([detector.bias for detector in detectors], np.float32)


def _to_bytes(rows: Floats) -> tuple[NDArray[np.int8], Floats]:
    scaled = np.abs(rows)
    steps = np.maximum(scaled.max(axis=1), np.float32(1e-12)) / np.float32(127)
    np.divide(rows, steps[:, None], out=scaled)
    return np.rint(scaled, out=scaled).astype(np.int8), steps


def _as_index(ids: Ids | range) -> Ids | slice:
    return slice(ids.start, ids.stop) if isinstance(ids, range) else ids


class VectorTable:
    def __init__(self, centre: Floats) -> None:
        self._centre = centre
        self._codes = np.zeros((0, len(centre)), np.int8)
        self._steps = np.zeros(0, np.float32)
        self.encoded: Mask = np.zeros(0, bool)

    def grow(self, rows: int) -> None:
        self._codes, self._steps = grown(self._codes, rows), grown(self._steps, rows)
        self.encoded = grown(self.encoded, rows)

    def put(self, ids: Ids, vectors: Floats) -> None:
        self._codes[ids], self._steps[ids] = _to_bytes(vectors - self._centre)
        self.encoded[ids] = True

    def get(self, ids: Ids) -> Floats:
        return self._codes[ids] * self._steps[ids, None] + self._centre

    def score(self, detectors: Sequence[Detector], ids: Ids | range) -> Scores:
        """Score the given photos, with a row for each detector."""
        count = len(ids)
        scores = np.empty((len(detectors), count), np.int16)
        if not detectors:
            return scores
        weights, biases = stack(detectors)
        offsets = (weights * self._centre).sum(axis=1) + biases
        codes, steps = _to_bytes(weights)
        packed = numkong.dots_pack(codes) if len(codes) > 1 else None

        def fill(start: int) -> None:
            span = slice(start, start + _CHUNK_ROWS)
            rows = _as_index(ids[span])
            chunk: Any = self._codes[rows]
            dots = numkong.dots_packed(chunk, packed) if packed else numkong.dot(chunk, codes[0])
            products = np.asarray(dots).astype(np.float32).reshape(len(chunk), -1).T
            logits = products * steps[:, None] * self._steps[rows] + offsets[:, None]
            scores[:, span] = np.where(self.encoded[rows], to_scores(logits), NO_SCORE)

        starts = range(0, count, _CHUNK_ROWS)
        list((_threads.map if len(starts) > 1 else map)(fill, starts))
        return scores

    def score_where(self, detector: Detector, wanted: Mask) -> Scores:
        """Give a score for every row, of which only the wanted need be true."""
        scores = np.full(len(wanted), NO_SCORE, np.int16)
        if wanted.any():
            # Photos arrive roughly in order of time, so a period is mostly one run of rows.
            run = range(wanted.argmax(), len(wanted) - wanted[::-1].argmax())
            is_dense = np.count_nonzero(wanted) * _GATHER_COST > len(run)
            ids = run if is_dense else np.flatnonzero(wanted)
            scores[_as_index(ids)] = self.score([detector], ids)[0]
        return scores
