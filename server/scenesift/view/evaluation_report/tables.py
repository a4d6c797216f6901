"""An evaluation's numbers, for a program or for a person."""

from dataclasses import asdict
from typing import Any

from scenesift.model.learning.context.experiment import (
    FEWEST_PHOTOS,
    MEASURES,
    QUESTION_METHODS,
    QuestionResults,
)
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
        "questions": results.questions and _questions(results, results.questions),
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


def _questions(results: FeatureResults, questions: QuestionResults) -> dict[str, Any]:
    gate = questions.gate
    by_concept = zip(results.concepts, questions.gains, questions.opened, strict=True)
    return {
        **questions.scores,
        "wrong_labels_by_beta": questions.wrong_by_beta,
        "parameters": questions.parameters,
        "gate": {"precision": gate.precision, "recall": gate.recall, **asdict(gate)},
        "concepts": {
            concept.name: {"fusion_gain": gain, "folds_opened": opened}
            for concept, gain, opened in by_concept
        },
    }


def _number(value: float | None) -> str:
    return "none" if value is None else f"{value:.3f}"


def question_table(questions: QuestionResults) -> list[list[str]]:
    """Return a row of headings, and a row for each measure and number of questions."""
    return [
        ["Measure", "Questions", *QUESTION_METHODS.values()],
        *(
            [MEASURES[measure] if count == 1 else "", str(count), *map(_number, values)]
            for measure, by_method in questions.scores.items()
            for count, values in enumerate(zip(*by_method.values(), strict=True), 1)
        ),
    ]


def question_notes(questions: QuestionResults | None) -> list[str]:
    if questions is None:
        return [
            f"Questions need {FEWEST_PHOTOS} photos that are labelled for two or more concepts."
        ]
    gate, beta = questions.gate, questions.best_beta
    return [
        f"With its best β in hindsight, {beta:g}, Eq. 4 ends at "
        f"{questions.wrong_by_beta[beta]:.3f} wrong labels a photo.",
        f"The Eq. 2 gate has precision {_number(gate.precision)} ({gate.both} of {gate.opened}) "
        f"and recall {_number(gate.recall)} ({gate.both} of {gate.helped}) over the folds.",
    ]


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
