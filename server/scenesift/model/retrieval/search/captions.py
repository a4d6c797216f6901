"""How a photo's own text counts beside its picture."""

import numpy as np

from scenesift.model.retrieval.memory.columns import Ids
from scenesift.model.retrieval.memory.concept_scores import ScoredConcept
from scenesift.model.retrieval.memory.index import Index
from scenesift.model.retrieval.memory.scan import (
    NO_SCORE,
    PER_LOGIT,
    Scores,
    is_label,
    to_logits,
    to_scores,
)

# What it adds to a photo's log-odds that its own text has the term.
_TEXT_LOGITS = 2


def lift(scores: Scores, rows: Ids) -> Scores:
    """Make matches of the rows whose text agrees. Those whose picture denies it come last."""
    rows = rows[~is_label(scores[rows])]
    if not len(rows):
        return scores
    lifted, logits = scores.copy(), to_logits(scores[rows])
    # A trace of the picture's score keeps the last ones in order too.
    trace = (logits - NO_SCORE / PER_LOGIT) / PER_LOGIT
    lifted[rows] = np.maximum(to_scores(np.logaddexp(0, logits + _TEXT_LOGITS) + trace), 1)
    return lifted


def naming(index: Index, concept: ScoredConcept) -> Ids:
    return np.concatenate([index.text.with_name(words) for words in concept.names])
