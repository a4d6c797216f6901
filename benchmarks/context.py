"""What questions and context do in a collection that is only partly labelled.

Each folder holds labels.csv with complete labels. Vectors are cached as for `scenesift evaluate`.
The built-in concepts are present too, as on a server, and have no labels.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import typer
from sqlalchemy.orm import Session
from threadpoolctl import threadpool_limits

from scenesift.controller.encoder import load_encoder
from scenesift.model.learning.context.asking import QUESTIONS, ask
from scenesift.model.learning.context.model import Context, probabilities
from scenesift.model.learning.context.statistics import fill_in, mean_precision, wrong_labels
from scenesift.model.learning.context.training import train_context
from scenesift.model.learning.scorers import floats
from scenesift.model.learning.training import train_concept
from scenesift.model.learning.words import Detector, Floats
from scenesift.model.library.importing.catalogue import read_catalogue
from scenesift.model.library.knowledge.concepts import add_built_in, by_words
from scenesift.model.library.words import split_words
from scenesift.model.retrieval.evaluation.experiments import words_for
from scenesift.model.retrieval.evaluation.photo_set import PhotoSet
from scenesift.settings import Settings

app = typer.Typer()


def answered(logits: Floats, truth: Floats) -> Floats:
    return ask(partial(Context.independent(truth.shape[1]).worth, logits), truth)[-1]


# How many photos are labelled, and which of their labels are given.
HABITS: dict[str, tuple[int, Callable[[Floats, Floats], Floats]]] = {
    "No labels": (0, answered),
    "3 answers on 20 photos": (20, answered),
    "3 answers on 300 photos": (300, answered),
    "Only yes on 1,000 photos": (1000, lambda _, truth: np.where(truth == 1, truth, np.nan)),
    "All labels on 40 photos": (40, lambda _, truth: truth),
    "All labels on 1,000 photos": (1000, lambda _, truth: truth),
}


def load(folder: Path) -> tuple[Floats, Floats, list[Detector]]:
    """Return shuffled vectors and labels, and each concept's words."""
    settings, catalogue = Settings(), read_catalogue(folder / "labels.csv")
    encoder, photo_set = load_encoder(settings), PhotoSet(folder, catalogue)
    vectors = photo_set.encode(encoder, settings.cache, lambda _: None)
    with Session() as nowhere:
        add_built_in(nowhere)
        built_in = by_words(nowhere.new)
    taken = [built_in.get(split_words(name)) for name in catalogue.concepts]
    others = sorted({each.name for each in built_in.values() if each not in taken})
    names = [*catalogue.concepts, *others]
    rows = np.random.default_rng(0).permutation(len(vectors))
    words = list(words_for(encoder, vectors, names).values())
    return vectors[rows], photo_set.labels(names)[rows], words


def detect(vectors: Floats, labels: Floats, words: Detector) -> Floats:
    """Return the log-odds that the server would have for one concept."""
    known = ~np.isnan(labels)
    training = train_concept(
        vectors[known], labels[known] == 1, words=words, background=vectors[~known], incumbent=None
    )
    logits = (training.detector or words).logits(vectors)
    if training.held_out is not None:
        logits[known] = training.held_out
    return logits


def measure(context: Context, logits: Floats, truth: Floats) -> str:
    """Questions about the built-in concepts are passed over, since nobody can answer them."""
    answers = ask(partial(context.worth, logits), truth)[-1]
    updated, unasked = context.update(logits, answers), np.where(np.isnan(answers), truth, np.nan)
    theirs = ~np.isnan(truth[0])
    at_random = wrong_labels(probabilities(logits), truth) * (1 - QUESTIONS / theirs.sum())
    left = wrong_labels(fill_in(probabilities(updated), answers), truth)
    gain = mean_precision(updated, unasked) - mean_precision(logits, unasked)
    first = context.worth(logits, truth * np.nan).argmax(axis=1)
    return (
        f"wrong {left:.3f} against {at_random:.3f} at random ({left / at_random:.2f})"
        f"   MAP unasked {gain:+.4f}   first question is the folder's {theirs[first].mean():.0%}"
    )


@app.command()
def questions(folders: list[Path]) -> None:
    """Label some photos, train, and ask three questions about each of the rest."""
    for folder in folders:
        vectors, truth, words = load(folder)
        said = np.column_stack([each.logits(vectors) for each in words])
        print(f"{folder.name}: {len(words)} concepts")
        for name, (photos, label) in HABITS.items():
            count, labels = min(photos, len(truth) // 2), truth * np.nan
            labels[:count] = label(said[:count], truth[:count])
            logits = np.column_stack(list(map(partial(detect, vectors), labels.T, words)))
            context = train_context(logits[: count + 2000], labels[: count + 2000])
            print(f"  {name:28} {measure(context, logits[count:], truth[count:])}", flush=True)


@app.command()
def speed() -> None:
    """Time training and updating in processor time on one thread, with made-up labels."""
    rng = np.random.default_rng(0)
    for concepts, labelled in (70, 20), (70, 5000), (1000, 5000):
        hidden = rng.normal(size=(20_000, 5)) @ rng.normal(size=(5, concepts)) - 3
        logits, again = floats(hidden + rng.normal(size=(2, *hidden.shape)))
        labels = floats(again > 0)
        answers = np.where(rng.random(labels.shape) < QUESTIONS / concepts, labels, np.nan)
        labels[labelled:] = np.nan
        with threadpool_limits(1):
            start = time.process_time()
            context = train_context(logits[: labelled + 2000], labels[: labelled + 2000])
            trained = time.process_time()
            context.update(logits, answers)
            updated = time.process_time()
        print(
            f"{concepts:,} concepts, {labelled:,} labelled: training {trained - start:.2f} s,"
            f" updating 20,000 photos {1000 * (updated - trained):.0f} ms"
        )


if __name__ == "__main__":
    app()
