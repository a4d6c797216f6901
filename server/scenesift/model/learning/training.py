"""Which detector a concept's labels earn, and why. docs/learning.md gives the method."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from scenesift.model.learning.metrics import f1_at_cut_off
from scenesift.model.learning.recipes import Recipe, Trial
from scenesift.model.learning.scorers import Blend, Flags
from scenesift.model.learning.teaching import LABELS_TO_COMPARE
from scenesift.model.learning.trained import TrainedDetector
from scenesift.model.learning.words import Detector, Floats

WORDS, CALIBRATED_WORDS, LOGISTIC, FUSION = "words", "calibrated words", "logistic", "fusion"
# Labels of each class before feature groups join.
LABELS_TO_FUSE = 30
# In rough standard errors of an average precision.
CLEAR_LEAD = 2

_DESCRIPTIONS = {
    WORDS: "the words alone",
    LOGISTIC: "the logistic model",
    FUSION: "the fusion of several models",
}


@dataclass(frozen=True)
class Training:
    """`detector` is None when the words alone should serve, or nothing can be learned.

    `held_out` is the detector's log-odds for the labelled photos, in their order, each from a
    model that did not learn from that photo.
    """

    detector: TrainedDetector | None
    recipe: str
    reason: str
    summary: dict[str, Any]
    held_out: Floats | None = None


def train_concept(
    vectors: Floats,
    present: Flags,
    *,
    words: Detector | None,
    background: Floats,
    incumbent: str | None,
) -> Training:
    """Learn from a concept's labels. The same input always gives the same detector.

    `background` is a sample of the unlabelled photos, and `incumbent` the recipe in service.
    """
    # More threads gain little on products this small, and would take cores from searches.
    with threadpool_limits(1):
        return conclude(Trial(vectors, present, words, background), incumbent)


def conclude(trial: Trial, incumbent: str | None) -> Training:
    if not trial.positives and not _words_mislead(trial):
        return Training(None, WORDS, "No photo is labelled as showing it yet.", _summary(trial))
    if not trial.negatives and not len(trial.background):
        reason = "Every photo is labelled as showing it, so there is nothing to tell it from."
        return Training(None, WORDS, reason, _summary(trial))
    recipes = {LOGISTIC: Recipe.alone(trial.guided)}
    fewest = min(trial.positives, trial.negatives)
    if fewest < LABELS_TO_COMPARE:
        reason = (
            f"The logistic model serves until there are {LABELS_TO_COMPARE} photos labelled yes "
            f"and {LABELS_TO_COMPARE} labelled no to compare others on."
        )
        summary = _summary(trial, recipes[LOGISTIC])
        detector, logits = trial.detector(recipes[LOGISTIC])
        return Training(detector, LOGISTIC, reason, summary, logits)
    if trial.by_words:
        recipes[WORDS] = Recipe.alone(trial.by_words)
    if fewest >= LABELS_TO_FUSE:
        recipes[FUSION] = trial.fusion
    held_out = {name: trial.precision(recipe.held_out) for name, recipe in recipes.items()}
    serving = WORDS if incumbent in (None, CALIBRATED_WORDS) else str(incumbent)
    unlabelled = len(trial.background) / (len(trial.background) + len(trial.vectors))
    noise = CLEAR_LEAD * (1 - held_out[LOGISTIC]) / np.sqrt(fewest)
    winner = choose(held_out, serving, margin=noise * unlabelled)
    reason = _reason(winner, serving, held_out)
    summary = _summary(trial, recipes[winner], held_out)
    detector, logits = trial.detector(recipes[winner])
    if winner != WORDS:
        return Training(detector, winner, reason, summary, logits)
    as_given = f1_at_cut_off(trial.present, recipes[WORDS].held_out)
    if f1_at_cut_off(trial.present, logits) <= as_given:
        return Training(None, WORDS, reason, summary)
    reason = f"{reason.removesuffix('.')}, and fitted their cut-off to the labels."
    summary["held_out"] = held_out | {CALIBRATED_WORDS: held_out[WORDS]}
    return Training(detector, CALIBRATED_WORDS, reason, summary, logits)


def _words_mislead(trial: Trial) -> bool:
    """Negatives alone do as much harm as good, until a page of matches has been rejected."""
    rejected = (trial.by_words.held_out > 0).sum() if trial.by_words else 0
    return bool(rejected >= LABELS_TO_COMPARE and len(trial.background))


def choose(held_out: dict[str, float], serving: str, margin: float) -> str:
    """Return the best recipe of those that are no worse than the one in service.

    Others must lead the logistic model by more than `margin`. It alone learns from unlabelled
    photos, so it does best on photos unlike the labelled ones, which held-out labels cannot show.
    """
    merit = {
        name: (score + margin, 1) if name == LOGISTIC else (score, 0)
        for name, score in held_out.items()
        if score >= held_out.get(serving, 0)
    }
    return max(merit, key=merit.__getitem__)


def _reason(winner: str, serving: str, held_out: dict[str, float]) -> str:
    model, score = _DESCRIPTIONS[winner], f"an average precision of {held_out[winner]:.3f}"
    if winner == serving:
        return f"Kept {model}, as nothing clearly beat {score} on held-out labels."
    if serving not in held_out:
        return f"Chose {model}, with {score} on held-out labels."
    before = f"{held_out[serving]:.3f} for {_DESCRIPTIONS[serving]}"
    return f"Chose {model}, with {score} on held-out labels against {before}."


def _summary(
    trial: Trial, recipe: Recipe | None = None, held_out: dict[str, float] | None = None
) -> dict[str, Any]:
    held_out = held_out or {}
    groups = trial.hcfg.grouper_.groups_ if FUSION in held_out else []
    return {
        "positives": trial.positives,
        "negatives": trial.negatives,
        "held_out": held_out,
        "groups": [len(group) for group in groups],
        "members": _members(trial, recipe, scored=bool(held_out)) if recipe else [],
        "note": _note(trial) if held_out else "There are too few labels to estimate accuracy.",
    }


def _members(trial: Trial, recipe: Recipe, *, scored: bool) -> list[dict[str, Any]]:
    """A member's weight is its mean share of Eq. (8)'s γβ / (γ + β) over the labelled photos."""
    chair = recipe.committee.chair
    weights = np.ones(1)
    if isinstance(chair, Blend):
        scores = np.column_stack([each.held_out for each in recipe.candidates])
        weights = chair.trust(scores).mean(axis=0, dtype=float) + 1e-12
    return [
        {
            "name": each.name,
            "weight": float(weight / weights.sum()),
            "held_out": trial.precision(each.held_out) if scored else None,
        }
        for each, weight in zip(recipe.candidates, weights, strict=True)
    ]


def _note(trial: Trial) -> str:
    # An average precision is a mean of one value from 0 to 1 for each positive.
    margin = max(1 / np.sqrt(trial.positives), 0.01)
    note = f"With {trial.positives:,} positives, the scores may be off by as much as {margin:.2f}."
    if len(trial.background):
        note += (
            " They hold for photos like the labelled ones: unless those were picked at random,"
            " use the scores only to compare recipes."
        )
    return note
