"""How a photo's own text counts beside its picture."""

import numpy as np

from scenesift.model.retrieval.columns import Ids
from scenesift.model.retrieval.concept_scores import ScoredConcept
from scenesift.model.retrieval.index import Index
from scenesift.model.retrieval.scan import PER_LOGIT, Scores, is_label, to_scores

# A photo whose own text has the term scores at least this, whatever it shows.
_TEXT_LOGITS = 0.5


def lift(scores: Scores, rows: Ids) -> Scores:
    """Make matches of the rows whose text agrees. Their pictures still decide their order."""
    rows = rows[~is_label(scores[rows])]
    if not len(rows):
        return scores
    lifted = scores.copy()
    lifted[rows] = to_scores(np.logaddexp(0, scores[rows] / PER_LOGIT) + _TEXT_LOGITS)
    return lifted


def naming(index: Index, concept: ScoredConcept) -> Ids:
    return np.concatenate([index.text.with_name(words) for words in concept.names])


def concept_scores(index: Index, concept: ScoredConcept) -> Scores:
    """Score every photo for one concept, by its picture, its labels and its text."""
    return lift(concept.scores, naming(index, concept))
