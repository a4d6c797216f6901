"""Runs the experiments for each kind of features and each concept."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from sqlalchemy.orm import Session

from scenesift.errors import InvalidInputError
from scenesift.model.features.extractor import Encoder, Extractor
from scenesift.model.learning.context.experiment import QuestionResults, compare_questions
from scenesift.model.learning.experiment import (
    FEWEST_LABELS,
    ConceptResult,
    cross_validate,
    mean_by_method,
)
from scenesift.model.learning.scorers import Indices
from scenesift.model.learning.words import Detector, Floats, WordsLearner
from scenesift.model.library.importing.catalogue import Catalogue, read_catalogue
from scenesift.model.library.knowledge.concepts import add_built_in, by_words
from scenesift.model.library.words import split_words
from scenesift.model.retrieval.evaluation.photo_set import PhotoSet
from scenesift.model.retrieval.meanings import Meanings
from scenesift.model.retrieval.sample import sample_of

Stage: TypeAlias = Callable[[str, int], Callable[[int], None]]
"""Announces a stage and its number of steps, and returns what to call as steps are done."""


@dataclass(frozen=True)
class FeatureResults:
    """Every concept's results on one extractor's vectors, with their means.

    `questions` is None if too few photos are labelled for two concepts.
    """

    extractor: str
    concepts: list[ConceptResult]
    questions: QuestionResults | None

    @property
    def precision(self) -> dict[str, float]:
        return mean_by_method([concept.precision for concept in self.concepts])

    @property
    def f1(self) -> dict[str, float]:
        return mean_by_method([concept.f1 for concept in self.concepts])

    @property
    def precision_by_q(self) -> list[float]:
        curves = [fold.precision_by_q for concept in self.concepts for fold in concept.folds]
        return [float(each) for each in np.mean(curves, axis=0)]


@dataclass(frozen=True)
class Evaluation:
    """The skipped files and concepts map to their reasons."""

    name: str
    photos: int
    features: dict[str, FeatureResults]
    skipped_files: dict[str, str]
    skipped_concepts: dict[str, str]


def evaluate(
    folder: Path,
    *,
    loaders: Mapping[str, Callable[[], Extractor]],
    load_encoder: Callable[[], Encoder],
    only: Sequence[str],
    cache: Path,
    stage: Stage,
) -> Evaluation:
    """`loaders` gives the extractor for each kind of features. "encoder" also has words."""
    catalogue = read_catalogue(folder / "labels.csv")
    names = _wanted(catalogue, only)
    photo_set = PhotoSet(folder, catalogue)
    # Asked before the slow part as well as after it, so that a hopeless run ends at once.
    _too_few(photo_set, names)
    features = {}
    for kind, load in loaders.items():
        extractor = load()
        advance = stage(f"Extracting {kind} features", len(photo_set.photos))
        vectors = photo_set.encode(extractor, cache, advance)
        skipped = _too_few(photo_set, names)
        usable = [name for name in names if name not in skipped]
        words = words_for(load_encoder(), vectors, usable) if kind == "encoder" else {}
        advance, results = stage(f"Training on {kind} features", len(usable)), []
        labels = photo_set.labels(usable)
        for name, column in zip(usable, labels.T, strict=True):
            results.append(cross_validate(name, vectors, column, words.get(name)))
            advance(1)
        questions = compare_questions(np.column_stack([each.logits for each in results]), labels)
        features[kind] = FeatureResults(extractor.name, results, questions)
    return Evaluation(
        folder.resolve().name,
        len(photo_set.photos),
        features,
        photo_set.skipped,
        _too_few(photo_set, names),
    )


def _wanted(catalogue: Catalogue, only: Sequence[str]) -> list[str]:
    if not catalogue.concepts:
        raise InvalidInputError("labels.csv has no concept: a column of yes/no or 1/0 values.")
    named = {split_words(name): name for name in catalogue.concepts}
    if missing := [name for name in only if split_words(name) not in named]:
        raise InvalidInputError(
            f'labels.csv has no concept "{missing[0]}". It has {", ".join(catalogue.concepts)}.'
        )
    return list(dict.fromkeys(named[split_words(name)] for name in only)) or catalogue.concepts


def _too_few(photo_set: PhotoSet, names: Sequence[str]) -> dict[str, str]:
    """Say which concepts have too few labels, and raise if that is all of them."""
    if not photo_set.photos:
        file, reason = next(iter(photo_set.skipped.items()))
        raise InvalidInputError(f"No photo in labels.csv can be used. {file}: {reason}")
    reasons = {}
    for name in names:
        labels = [photo.labels.get(name) for photo in photo_set.photos]
        yes, no = labels.count(True), labels.count(False)
        if min(yes, no) < FEWEST_LABELS:
            reasons[name] = f"It has {yes:,} yes and {no:,} no, and needs {FEWEST_LABELS} of each."
    if len(reasons) == len(names):
        raise InvalidInputError(
            f'No concept has enough labels, such as "{names[0]}". {reasons[names[0]]}'
        )
    return reasons


def sampled_rows(photos: int) -> Indices:
    """Return the sample of a collection that imported this many photos in order."""
    rows = np.arange(photos)
    return sample_of(rows, rows + 1)


def words_for(encoder: Encoder, vectors: Floats, names: Sequence[str]) -> dict[str, Detector]:
    """Return what a new collection of these photos would make of each name."""
    # A session with no database holds what is added to it.
    with Session() as nowhere:
        add_built_in(nowhere)
        built_in = by_words(nowhere.new)
    meanings = Meanings(encoder)
    sample = vectors[sampled_rows(len(vectors))]
    learner = WordsLearner(sample, meanings.subjects, meanings.backdrops)
    concepts = {name: built_in.get(split_words(name)) for name in names}
    return {
        name: learner.fit(meanings.of_concept(concept) if concept else meanings.of_phrase(name))
        for name, concept in concepts.items()
    }
