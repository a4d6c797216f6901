"""From a model's scores to log-odds over the whole collection.

Labelled photos are rarely a random sample, so a sigmoid fitted to them alone would put the
cut-off wherever people happened to look. Here they correct a first guess instead, which says how
many matches the collection holds and takes them in the new model's order.
"""

import numpy as np

from scenesift.model.learning.scorers import Flags, Linear, floats
from scenesift.model.learning.solver import Doubles, Fit, expit, log_loss, minimise
from scenesift.model.learning.words import Floats

# The first guess counts as this many labels spread over the collection, plus as many as it takes
# to hold this many positives, so that a rare concept's cut-off is as firm as a common one's.
GUESS_LABELS, GUESS_POSITIVES = 200, 5
# Its weight when no photo is unlabelled, which keeps separable labels from an infinite slope.
LEAST_GUESS = 5
# How often a label may contradict the scores for no reason, while labels are few.
STRAY_LABELS = 0.2
REJECTIONS_AN_APPROVAL = 2
# The words count as having found this many positives before they are put to the test.
BENEFIT_OF_DOUBT = 5
# Shares of the collection. Without words, the usual one counts as this many positives.
RAREST, COMMONEST, USUAL_SHARE, USUAL_POSITIVES = 0.005, 0.5, 0.05, 2
# Log-odds for one standard deviation of the scores.
LEAST_SLOPE, GUESSED_SLOPE, FREEDOM = 0.2, 5, 10


def _share_by_positives(scores: Doubles, present: Flags) -> float:
    """Half of all matches score above the median positive, and few other photos do."""
    if not present.any():
        return RAREST
    above = (scores >= np.median(scores[: len(present)][present])).mean()
    return float(np.clip(2 * above, RAREST, COMMONEST))


def _first_guess(scores: Doubles, present: Flags, by_words: Floats | None) -> Doubles:
    """Return a probability for each score.

    So far as the words found the labelled positives, these are the words' own probabilities. So
    positives picked from the top of a search never narrow it. The rest comes from where the
    positives rank, which rescues a concept whose name means nothing to the encoder.
    """
    positives, share = present.sum(), _share_by_positives(scores, present)
    if by_words is None:
        share += (USUAL_SHARE - share) * USUAL_POSITIVES / (positives + USUAL_POSITIVES)
    guess: Doubles = expit(GUESSED_SLOPE * (scores - np.quantile(scores, 1 - share)))
    if by_words is None:
        return guess
    found = by_words > 0
    luck = found.mean()
    earned = max(found[: len(present)][present].sum() - luck * positives, 0) / max(1 - luck, 1e-6)
    credit = (earned + BENEFIT_OF_DOUBT) / (positives + BENEFIT_OF_DOUBT)
    order = np.argsort(scores, kind="stable")
    guess[order] += credit * (expit(np.sort(by_words)) - guess[order])
    return guess


def _weight_of_guess(scores: Doubles, guess: Doubles, present: Flags) -> float:
    labelled = len(present)
    share = max(guess.mean(), _share_by_positives(scores, present))
    # A random sample with this many positives would have held this many more photos.
    missing = max(present.sum() / share - labelled, 0)
    wanted = GUESS_LABELS + GUESS_POSITIVES / share + missing / 2
    return float(LEAST_GUESS + min(wanted, len(scores) - labelled))


def _weights_of_labels(guess: Doubles, present: Flags) -> Doubles:
    """Discount a run of rejections with few approvals beside it.

    Someone who only corrects mistakes passes over the right results between them, so their
    labels do not show that the matches end there.
    """
    surprise = guess[: len(present)][~present].sum()
    believed = min(
        (REJECTIONS_AN_APPROVAL * present.sum() + np.sqrt(surprise)) / (surprise + 1e-9), 1
    )
    unlabelled = 1 - len(present) / len(guess)
    return np.where(present, 1, 1 - unlabelled * (1 - believed))


def calibrate(
    held_out: Floats, present: Flags, background: Floats, by_words: Floats | None
) -> Linear:
    """Fit a rising line from scores to log-odds.

    `held_out` and `background` are the model's scores for labelled and unlabelled photos.
    `by_words` is the log-odds that words alone give all of those, labelled photos first.
    """
    raw = np.concatenate([held_out, background]).astype(float)
    centre, spread = raw.mean(), max(raw.std(), 1e-6)
    scores = (raw - centre) / spread
    design = floats(np.column_stack([scores, np.ones_like(scores)]) * FREEDOM)
    guess = _first_guess(scores, present, by_words)
    weight = _weight_of_guess(scores, guess, present)
    start = minimise(design, log_loss(guess, GUESS_LABELS / len(scores)))
    offsets = design @ start
    against_guess = log_loss(guess, weight / len(scores), offsets)
    labelled, signs = slice(len(present)), np.where(present, 1, -1)
    counts = _weights_of_labels(guess, present)
    stray = STRAY_LABELS * weight / (weight + len(present))

    def loss(changes: Doubles) -> Fit:
        total, slopes, bends = against_guess(changes)
        # Allowing for strays keeps a few labels far from the cut-off from dragging it along.
        agreement = expit(signs * (changes + offsets)[labelled])
        chance = stray + (1 - 2 * stray) * agreement
        pull = counts * (1 - 2 * stray) * agreement * (1 - agreement) / chance
        slopes[labelled] -= signs * pull
        bends[labelled] += pull * agreement
        return total - float(counts @ np.log(chance)), slopes, bends

    slope, bias = (start + minimise(design, loss)) * FREEDOM
    slope = max(slope, LEAST_SLOPE) / spread
    return Linear(floats([slope]), floats(bias - slope * centre))
