"""Learning the server's context from whatever labels there are."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from scenesift.model.learning.context.acbcf import Acbcf
from scenesift.model.learning.context.links import SurpriseLinks, correction
from scenesift.model.learning.context.model import Context, probabilities
from scenesift.model.learning.context.statistics import fill_in
from scenesift.model.learning.folds import FOLDS
from scenesift.model.learning.grouping import pearson
from scenesift.model.learning.scorers import Indices, floats
from scenesift.model.learning.words import Floats

# The most labelled concepts are linked. Time grows with the square of their number.
MAX_LINKED = 100
SVM_C = 0.1
# Concepts that correlate this well are linked before any photo is labelled with both. Below it,
# detectors agree as often because they confuse two things as because the things go together.
TWINS = 0.85
# A link's standard deviation before any label, and what a full correlation adds to it.
PAIR_FREEDOM, RELATED_FREEDOM = 0.4, 2
# The gate opens when a concept's held-out gain, less its standard error, is this many nats.
LEAST_GAIN = 0.3


def train_context(logits: Floats, labels: Floats) -> Context:
    """`labels` is 1, 0 or NaN, and no log-odds may have been fitted to its own cell's label.

    Rows of NaN are unlabelled photos, which show what the detectors find together.
    """
    counts = (~np.isnan(labels)).sum(axis=0)
    context = replace(Context.independent(len(counts)), interest=_interest(counts))
    fullest = np.argsort(-counts, kind="stable")[:MAX_LINKED]
    linked = np.sort(fullest[counts[fullest] > 0])
    if len(linked) < 2:
        return context
    # More threads gain little on products this small, and would take cores from searches.
    with threadpool_limits(1):
        logits, labels = floats(logits[:, linked]), floats(labels[:, linked])
        chances = probabilities(logits)
        paper = Acbcf("linear", SVM_C).fit(chances, labels)
        estimator = _start_from(paper, fill_in(chances, labels))
        logits, labels = _comparable(logits, labels)
        links = _gated_links(estimator, logits, labels)
        slope, bias = _fair_correction(logits, labels)

    def spread(usual: Floats, values: Floats) -> Floats:
        whole = usual.copy()
        whole[linked] = values
        return whole

    return replace(
        context,
        slope=spread(context.slope, slope),
        bias=spread(context.bias, bias),
        linked=linked,
        links=links,
        lambdas=spread(context.lambdas, paper.lambdas_),
        theta=floats(paper.gate_.theta_),
        gamma=floats(paper.gate_.gamma_),
        eta=floats(paper.gate_.eta_),
        beta=floats(paper.beta_),
    )


def _interest(counts: Indices) -> Floats:
    """Ask mostly about the concepts that a team labels, once it has shown which those are.

    A tenth of the most labelled concept's labels, or a hundred, earn full interest. A concept with
    none keeps about a twentieth or more.
    """
    enough = min(counts.max(initial=0) / 10, 100)
    return floats(np.minimum((counts + 5) / (enough + 5), 1))


def _start_from(paper: Acbcf, filled: Floats) -> SurpriseLinks:
    """An answer moves a linear context SVM's score by its weight times the surprise."""
    weights = np.column_stack([each.weights for each in paper.svms_.scorers_])
    related = pearson(filled).clip(0)
    # The SVMs, the same as Eqs. (1) and (2) would weigh them, and one link between all concepts,
    # as when each photo shows just one thing.
    patterns = floats([weights, weights * paper.lambdas_, np.ones_like(weights)])
    return SurpriseLinks(
        weights * (related > TWINS), patterns, PAIR_FREEDOM + RELATED_FREEDOM * related
    )


def _comparable(logits: Floats, labels: Floats) -> tuple[Floats, Floats]:
    """Keep the labels that can show a link: two or more a photo, of concepts with yes and no."""
    varied = (labels == 1).any(axis=0) & (labels == 0).any(axis=0)
    labels = floats(np.where(varied, labels, np.nan))
    rows = (~np.isnan(labels)).sum(axis=1) > 1
    return logits[rows], labels[rows]


def _gated_links(estimator: SurpriseLinks, logits: Floats, labels: Floats) -> Floats:
    # A detector that is always too low would otherwise seem linked to every other that is.
    slope, bias = correction(logits, labels)
    logits = slope * logits + bias
    folds = np.arange(len(labels)) % FOLDS
    gains = np.zeros(labels.shape, np.float32)
    for held in (folds == fold for fold in range(FOLDS)):
        gains[held] = estimator.fit(logits[~held], labels[~held]).gains(logits[held], labels[held])
    helped = gains.sum(axis=0) - np.linalg.norm(gains, axis=0) > LEAST_GAIN
    links = estimator.fit(logits, labels).links_
    # Elsewhere only twins stay linked, and no more than the labels leave them.
    return floats(np.where(helped, links, links.clip(0, estimator.prior.clip(0))))


def _fair_correction(logits: Floats, labels: Floats) -> tuple[Floats, Floats]:
    """Correct the detectors by the photos that are labelled for most of the usual concepts.

    On other photos, people may have labelled only what they saw, or only the mistakes.
    """
    known = ~np.isnan(labels)
    rows = known @ known.sum(axis=0) > known.sum() / 2
    return correction(logits[rows], fill_in(probabilities(logits[rows]), labels[rows]))
