"""A made-up collection in which the truth is known."""

from dataclasses import dataclass

import numpy as np

from scenesift.model.learning.training import train_concept
from scenesift.model.learning.words import Detector

WIDTH, PLACES = 32, 12


@dataclass
class Scenes:
    vectors: np.ndarray
    truth: np.ndarray
    words: Detector

    @property
    def by_words(self):
        return self.vectors @ self.words.weights + self.words.bias

    def rows(self, yes, no=0):
        return np.r_[np.flatnonzero(self.truth)[:yes], np.flatnonzero(~self.truth)[:no]]

    def train(self, rows, **changes):
        rest = np.delete(self.vectors, rows, axis=0)
        given = {"words": self.words, "background": rest, "incumbent": None} | changes
        return train_concept(self.vectors[rows], self.truth[rows], **given)


def make_scenes(count=1200, share=0.15, seed=0):
    """The concept raises features 0 and 1. The words know of 0 only, and are misled by 2."""
    rng = np.random.default_rng(seed)
    truth = rng.random(count) < share
    vectors = rng.standard_normal((count, WIDTH), np.float32)
    vectors[truth, :2] += 2.5
    weights = np.zeros(WIDTH, np.float32)
    weights[[0, 2]] = 2, 1
    return Scenes(vectors, truth, Detector(weights, -4))


def make_ring(count=600, seed=0):
    """The concept lies at both ends of one direction, so that no linear model can find it."""
    rng = np.random.default_rng(seed)
    hidden = rng.standard_normal((count, 1), np.float32)
    vectors = rng.standard_normal((count, WIDTH), np.float32) / 2
    vectors[:, :12] += hidden
    return Scenes(vectors, abs(hidden[:, 0]) > 1, Detector(np.eye(WIDTH, dtype="f4")[-1], 0))


def make_places(count=600, bias=-4):
    """Unit vectors in clusters. Two show the concept, and the words also take a third for it."""
    rng = np.random.default_rng(0)
    place = np.arange(count) % PLACES
    vectors = np.eye(WIDTH, dtype="f4")[place] + rng.standard_normal((count, WIDTH), "f4") / 10
    weights = np.zeros(WIDTH, np.float32)
    weights[[0, 1, 2, -1]] = 6, 5, 6, 15
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return Scenes(vectors, place < 2, Detector(weights, bias))
