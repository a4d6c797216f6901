"""An evaluation's numbers, for a program or for a person."""

from typing import Any

from scenesift.model.learning.experiment import METHODS
from scenesift.model.retrieval.evaluation.experiments import Evaluation, FeatureResults


def as_json(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "photos": evaluation.photos,
        "features": {kind: _results(each) for kind, each in evaluation.features.items()},
        "skipped_files": evaluation.skipped_files,
        "skipped_concepts": evaluation.skipped_concepts,
    }


def _results(results: FeatureResults) -> dict[str, Any]:
    return {
        "extractor": results.extractor,
        "map": results.precision,
        "f1": results.f1,
        "map_by_q": results.precision_by_q,
        "concepts": {
            concept.name: {
                "positives": concept.positives,
                "negatives": concept.negatives,
                "ap": concept.precision,
                "f1": concept.f1,
                "groups": [fold.groups for fold in concept.folds],
                "recipes": [fold.recipe for fold in concept.folds],
            }
            for concept in results.concepts
        },
    }


def precision_table(results: FeatureResults) -> list[list[str]]:
    """Return a row of headings, a row for each concept, and rows of MAP and mean F1."""
    methods = list(results.precision)

    def cells(scores: dict[str, float]) -> list[str]:
        return [f"{scores[method]:.3f}" if method in scores else "" for method in methods]

    return [
        ["Concept", "Photos", *(METHODS[method] for method in methods)],
        *([each.name, f"{each.positives:,}", *cells(each.precision)] for each in results.concepts),
        ["MAP", "", *cells(results.precision)],
        ["Mean F1", "", *cells(results.f1)],
    ]


def left_out(evaluation: Evaluation) -> list[str]:
    skipped = [*evaluation.skipped_files.items(), *evaluation.skipped_concepts.items()]
    return [f"Skipped {name}: {reason}" for name, reason in skipped]
