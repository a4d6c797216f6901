"""How a detector improves with labels, and how long it takes to train and to run.

Each folder holds labels.csv with complete labels. Vectors are cached as for `scenesift evaluate`.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from timeit import repeat
from typing import TypeAlias

import numpy as np
import typer
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from scenesift.controller.encoder import load_encoder
from scenesift.model.learning.adapting import Sample, adapt
from scenesift.model.learning.metrics import average_precision, f1_at_cut_off
from scenesift.model.learning.scorers import Flags, Indices, floats
from scenesift.model.learning.teaching import pick_photos
from scenesift.model.learning.training import train_concept
from scenesift.model.learning.words import Detector, Floats
from scenesift.model.library.importing.catalogue import read_catalogue
from scenesift.model.retrieval.evaluation.experiments import sampled_rows, words_for
from scenesift.model.retrieval.evaluation.photo_set import PhotoSet
from scenesift.settings import Settings

app = typer.Typer()


@dataclass
class Labelling:
    """One concept in a collection, as someone labels it."""

    vectors: Floats
    truth: Flags
    words: Detector
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))
    recipe: str | None = None

    def __post_init__(self) -> None:
        self.by_words = self.logits = floats(self.vectors @ self.words.weights + self.words.bias)
        self.known = np.zeros(len(self.truth), bool)

    def any_of(self, photos: Flags, count: int) -> Indices:
        """Pick at random, but leave a third to measure on."""
        rows = np.flatnonzero(photos)
        return self.rng.permutation(rows)[: min(count, len(rows) * 2 // 3)]

    def first_by(self, keys: Floats, count: int) -> Indices:
        order = np.argsort(keys)
        return order[~self.known[order]][:count]

    def label(self, *picks: Indices) -> None:
        self.known[np.concatenate(picks)] = True
        sample = sampled_rows(len(self.truth))
        training = train_concept(
            self.vectors[self.known],
            self.truth[self.known],
            words=self.words,
            background=self.vectors[sample[~self.known[sample]]],
            incumbent=self.recipe,
        )
        self.recipe = training.recipe
        self.logits = training.detector.logits(self.vectors) if training.detector else self.by_words

    def judge(self, picks: Indices) -> None:
        """Correct the words by verdicts, as for a phrase, with no training."""
        self.known[picks] = True
        sample, judged = sampled_rows(len(self.truth)), self.known
        correction = adapt(
            Sample(self.vectors[sample]),
            self.by_words[sample],
            self.vectors[judged],
            self.by_words[judged],
            self.truth[judged],
            learned=0,
        )
        self.logits = correction.trust * self.by_words + correction.detector.logits(self.vectors)

    def asked(self, count: int) -> Indices:
        rest, known = np.flatnonzero(~self.known), self.known
        picks = pick_photos(
            self.vectors[rest], self.logits[rest], self.vectors[known], self.truth[known], count
        )
        return rest[[row for row, _ in picks]]

    def quality(self, logits: Floats) -> tuple[float, float]:
        """AP on the unlabelled photos, and F1 on all by the detector alone."""
        rest = ~self.known
        return average_precision(self.truth[rest], logits[rest]), f1_at_cut_off(self.truth, logits)


Habit: TypeAlias = Callable[[Labelling], None]


def picked(yes: int, no: int) -> Habit:
    return lambda job: job.label(job.any_of(job.truth, yes), job.any_of(~job.truth, no))


def at_random(count: int) -> Habit:
    return lambda job: job.label(job.any_of(np.ones_like(job.truth), count))


def in_rounds(step: Habit, rounds: int = 3) -> Habit:
    def habit(job: Labelling) -> None:
        for _ in range(rounds):
            step(job)

    return habit


def corrections(yes: int, no: int) -> Habit:
    """Approve the best right results and reject the best wrong ones, passing over the rest."""

    def habit(job: Labelling) -> None:
        order = np.argsort(-job.logits)
        job.label(order[job.truth[order]][:yes], order[~job.truth[order]][:no])

    return habit


HABITS: dict[str, Habit] = {
    "1 yes": picked(1, 0),
    "5 yes": picked(5, 0),
    "100 yes": picked(100, 0),
    "10 yes, 10 no": picked(10, 10),
    "50 yes, 50 no": picked(50, 50),
    "20 no at the top": corrections(0, 20),
    "1 yes, 20 no at the top": corrections(1, 20),
    "3 × 10 at the top": in_rounds(lambda job: job.label(job.first_by(-job.logits, 10))),
    "3 × 10 at the top, untrained": in_rounds(lambda job: job.judge(job.first_by(-job.logits, 10))),
    "3 × 10 at the cut-off": in_rounds(lambda job: job.label(job.first_by(abs(job.logits), 10))),
    "3 × 10 by Teach": in_rounds(lambda job: job.label(job.asked(10))),
    "30 at once by Teach": lambda job: job.label(job.asked(30)),
    "30 at random": at_random(30),
    "600 at random": at_random(600),
}


def concepts_of(folder: Path) -> Iterator[tuple[Floats, Flags, Detector]]:
    settings, catalogue = Settings(), read_catalogue(folder / "labels.csv")
    encoder, photo_set = load_encoder(settings), PhotoSet(folder, catalogue)
    vectors = photo_set.encode(encoder, settings.cache, lambda _: None)
    for name, words in words_for(encoder, vectors, catalogue.concepts).items():
        yield vectors, np.array([each.labels[name] for each in photo_set.photos]), words


@app.command()
def curve(folders: list[Path]) -> None:
    """Compare the detector with words alone, after each way of labelling."""
    for folder in folders:
        concepts = list(concepts_of(folder))
        print(f"{folder.name}: words alone, trained, and the worst concept's change")
        for name, habit in HABITS.items():
            measured = []
            for seed, concept in enumerate(concepts):
                habit(job := Labelling(*concept, np.random.default_rng(seed)))
                measured.append([job.quality(job.by_words), job.quality(job.logits)])
            before, after = np.mean(measured, axis=0)
            (worst,) = np.diff(measured, axis=1).min(axis=0)
            print(
                f"  {name:28} MAP {before[0]:.3f} {after[0]:.3f} {worst[0]:+.3f}"
                f"   F1 {before[1]:.3f} {after[1]:.3f} {worst[1]:+.3f}",
                flush=True,
            )


def time_requests(vectors: Floats, present: Flags, logits: Floats) -> None:
    """Print the best of five runs of what a request waits for."""

    def report(name: str, work: Callable[[], object]) -> None:
        print(f"{name}: {min(repeat(work, number=1, repeat=5)) * 1000:.0f} ms")

    sample, pool = Sample(vectors[-4096:]), slice(-5000, None)
    report("The graph of a new sample", lambda: Sample(sample.vectors).spread)
    for count in (30, 1000):
        judged, said, right = vectors[:count], logits[:count], present[:count]
        adapting = partial(adapt, sample, logits[-4096:], judged, said, right, learned=0)
        report(f"Adapting to {count:,} verdicts", adapting)
        picking = partial(pick_photos, vectors[pool], logits[pool], judged, right, 10)
        report(f"Picking ten photos after {count:,} labels", picking)


@app.command()
def speed(folder: Path) -> None:
    """Time the folder's commonest concept on one thread, on noisy copies of its photos."""
    photos, truth, words = max(concepts_of(folder), key=lambda concept: concept[1].sum())
    rng = np.random.default_rng(0)
    rows = rng.integers(len(photos), size=25_000)
    noise = rng.standard_normal((len(rows), photos.shape[1]), np.float32) * photos.std(axis=0)
    vectors, present = photos[rows] + noise, truth[rows]
    for count in (2_000, 20_000):
        labelled = vectors[:count], present[:count]
        start = time.perf_counter()
        training = train_concept(*labelled, words=words, background=vectors[-4096:], incumbent=None)
        print(f"{count:,} labels: {time.perf_counter() - start:.1f} s, {training.recipe}")
        if detector := training.detector:
            start = time.perf_counter()
            for _ in range(1_000_000 // len(vectors)):
                detector.logits(vectors)
            print(
                f"  a million photos: {time.perf_counter() - start:.1f} s;"
                f" {len(training.summary['members'])} members, {len(detector.to_bytes()):,} bytes"
            )
    time_requests(vectors, present, words.logits(vectors))
    start = time.perf_counter()
    svm = SVC(C=10).fit(vectors[:2_000], present[:2_000])
    fitted = time.perf_counter()
    svm.decision_function(vectors[-2_000:])
    print(
        f"One exact SVM, 2,000 labels, no folds: {fitted - start:.1f} s; a million photos at the"
        f" rate of 2,000: {(time.perf_counter() - fitted) * 500:.0f} s"
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        app()
