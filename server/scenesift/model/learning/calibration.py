"""From a model's scores to log-odds over the whole collection.

Labelled photos are rarely a random sample, so a sigmoid fitted to them alone would put the
cut-off wherever people happened to look. Here they correct a first guess instead: that the
collection holds as many matches as the words found, taken in the new model's order.
"""

import numpy as np
from scipy.special import expit

from scenesift.model.learning.scorers import Flags, Linear, floats
from scenesift.model.learning.solver import Doubles, log_loss, minimise
from scenesift.model.learning.words import Floats

# The first guess counts as this many labels spread over the collection, plus as many as it takes
# to hold this many positives, so that a rare concept's cut-off is as firm as a common one's.
GUESS_LABELS, GUESS_POSITIVES = 200, 5
# Its weight when no photo is unlabelled, which keeps separable labels from an infinite slope.
LEAST_GUESS = 5
# How often a label may contradict the scores for no reason, while labels are few.
STRAY_LABELS = 0.2
RAREST, COMMONEST, SHARE_WITHOUT_WORDS = 0.01, 0.5, 0.05
# Log-odds for one standard deviation of the scores.
LEAST_SLOPE, SLOPE_WITHOUT_WORDS, FREEDOM = 0.2, 2.5, 10


def _first_guess(scores: Doubles, by_words: Floats | None) -> Doubles:
    """Return a probability for each score: the words' own, dealt out in the scores' order."""
    if by_words is None:
        logits = SLOPE_WITHOUT_WORDS * (scores - np.quantile(scores, 1 - SHARE_WITHOUT_WORDS))
    else:
        logits = np.empty_like(scores)
        logits[np.argsort(scores, kind="stable")] = np.sort(by_words)
    return np.asarray(expit(logits))


def _weight_of_guess(scores: Doubles, guess: Doubles, present: Flags) -> float:
    labelled = len(present)
    # Half of all matches score above the median positive, whatever the words thought.
    above = (scores >= np.median(scores[:labelled][present])).mean()
    share = max(guess.mean(), min(2 * above, COMMONEST), RAREST)
    # A random sample with this many positives would have held this many more photos.
    missing = max(present.sum() / share - labelled, 0)
    wanted = GUESS_LABELS + GUESS_POSITIVES / share + missing / 2
    return float(LEAST_GUESS + min(wanted, len(scores) - labelled))


def calibrate(
    held_out: Floats, present: Flags, background: Floats, by_words: Floats | None
) -> Linear:
    """Fit a rising line from scores to log-odds. At least one label must be positive.

    `held_out` and `background` are the model's scores for labelled and unlabelled photos.
    `by_words` is the log-odds that words alone give all of those, in any order.
    """
    raw = np.concatenate([held_out, background]).astype(float)
    centre, spread = raw.mean(), max(raw.std(), 1e-6)
    scores = (raw - centre) / spread
    design = floats(np.column_stack([scores, np.ones_like(scores)]) * FREEDOM)
    guess = _first_guess(scores, by_words)
    weight = _weight_of_guess(scores, guess, present)
    start = minimise(design, log_loss(guess, GUESS_LABELS / len(scores)))
    offsets = design @ start
    against_guess = log_loss(guess, weight / len(scores), offsets)
    labelled, signs = slice(len(present)), np.where(present, 1, -1)
    stray = STRAY_LABELS * weight / (weight + len(present))

    def loss(changes: Doubles) -> tuple[float, Doubles]:
        total, slopes = against_guess(changes)
        # Allowing for strays keeps a few labels far from the cut-off from dragging it along.
        agreement = expit(signs * (changes + offsets)[labelled])
        chance = stray + (1 - 2 * stray) * agreement
        slopes[labelled] -= signs * (1 - 2 * stray) * agreement * (1 - agreement) / chance
        return total - float(np.log(chance).sum()), slopes

    slope, bias = (start + minimise(design, loss)) * FREEDOM
    slope = max(slope, LEAST_SLOPE) / spread
    return Linear(floats([slope]), floats(bias - slope * centre))
