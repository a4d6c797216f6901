"""Each equation of the ACBCF paper, against arithmetic that a reader can check."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.svm import SVC

from scenesift.model.learning.context import equations, statistics
from scenesift.model.learning.context.acbcf import Acbcf
from scenesift.model.learning.context.asking import ask
from scenesift.model.learning.context.equations import ContextBlend, ContextGate, ContextSvms
from scenesift.model.learning.context.model import probabilities
from scenesift.model.learning.scorers import floats
from tests.learning.streets import FLOOD, KIOSK, ROAD, make_streets

NAN = np.nan


def columns(*values):
    return floats(values).T


def test_mutual_information_is_counted_from_co_occurrence():
    coin, same, apart, half_of_it = [1, 1, 0, 0], [1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 0, 0]

    information = statistics.mutual_information(columns(coin, same, apart, half_of_it))

    # The last has H(1/4) = 0.811 bits, of which half a bit is left once the coin is known.
    assert information[0] == pytest.approx([1, 1, 0, 0.311], abs=1e-3)
    assert information[3, 3] == pytest.approx(0.811, abs=1e-3)


def test_unknown_labels_are_filled_in_and_are_never_errors():
    chances, labels = columns([0.9, 0.8, 0.3, 0.7]), columns([1, 0, 0, NAN])

    assert statistics.fill_in(chances, labels).ravel() == pytest.approx([1, 0, 0, 0.7])
    assert statistics.error_rates(chances, labels) == pytest.approx([1 / 3])


def test_a_context_svm_is_libsvms_on_the_other_concepts_alone():
    present = make_streets(200).labels == 1
    mixed = np.random.default_rng(0).random((20, present.shape[1]), np.float32)

    svms = ContextSvms().fit(present)

    gamma = 1 / (present.shape[1] * present.var())
    exact = SVC(gamma=gamma).fit(present[:, 1:], present[:, 0]).decision_function(mixed[:, 1:])
    slope, bias = svms.sigmoids_[0]
    expected = probabilities(slope * exact + bias)
    assert svms.predict_proba(mixed)[:, 0] == pytest.approx(expected, abs=0.01)


def test_eq_1_blends_by_the_lambda_that_ranks_the_flooded_street_first():
    by_context, chances = columns([0.6, 0.7, 0.4]), columns([0.5, 0, 1])
    # On the grid, only 0.75 puts the first photo first: 0.575 against 0.525 and 0.55.
    blend = ContextBlend().fit(by_context, chances, columns([1, 0, 0]))

    # 0.75 * 0.8 + 0.25 * 0.4
    assert blend.predict_proba(columns([0.8]), columns([0.4])).item() == pytest.approx(0.7)


# The first concept is related to the next two, and the last to none.
ERRORS = floats([0.3, 0.1, 0.2, 0.4])
INFORMATION = floats([[1, 0.5, 0.3, 0], [0.5, 0.9, 0, 0], [0.3, 0, 0.6, 0], [0, 0, 0, 0.2]])


@pytest.mark.parametrize(
    ("theta", "gamma", "eta", "opened"),
    [
        # The first's relatives average (0.1 + 0.2) / 2 = 0.15, and the next two have 0.3.
        (0.05, 0.2, 0.16, [0]),
        (0.05, 0.2, 0.14, []),
        (0.05, 0.4, 0.14, [0]),
        (0.05, 0.2, 0.35, [0, 1, 2]),
        (0.15, 0.2, 0.35, [0, 2]),
    ],
)
def test_eq_2_opens_to_weak_detectors_with_strong_relatives(theta, gamma, eta, opened):
    assert np.flatnonzero(equations.gate(ERRORS, INFORMATION, theta, gamma, eta)).tolist() == opened


@pytest.mark.parametrize(
    ("gains", "opened"), [([0.1, -0.1, 0, 0], [0]), ([-0.1, -0.1, 0, 0], []), ([0, 0, 0, 0], [])]
)
def test_the_gate_learns_to_open_only_where_fusion_gained(gains, opened):
    gate = ContextGate().fit(ERRORS, INFORMATION, floats(gains))

    assert np.flatnonzero(gate.predict(ERRORS, INFORMATION)).tolist() == opened


def test_eq_3_favours_information_first_and_low_conditional_entropy_after():
    first, later = (equations.informativeness(INFORMATION, first=each) for each in (True, False))

    # The sums are 1.8, 1.4, 0.9 and 0.2. Less four times each entropy: -2.2, -2.2, -1.5 and -0.6.
    assert first == pytest.approx([1, 1.2 / 1.6, 0.7 / 1.6, 0])
    assert later == pytest.approx([0, 0, 0.7 / 1.6, 1], abs=1e-6)


def test_eq_4_weighs_information_against_error_times_entropy():
    worth = equations.question_worth(floats([[0.5, 0.25, 1]]), ERRORS[:3], floats([1, 0, 0.5]), 0.2)

    # 0.2 * 1 + 0.8 * 0.3 * 1, then 0.8 * 0.1 * 0.811, then 0.2 * 0.5.
    assert worth[0] == pytest.approx([0.44, 0.0649, 0.1], abs=1e-4)


def test_no_question_is_repeated_or_asked_without_an_answer():
    labels = floats([[1, 0, 1, 0], [NAN, NAN, 0, NAN]])

    first, _, third = ask(lambda answers: floats([[4, 3, 1, 2]] * 2), labels)

    np.testing.assert_equal(first, [[1, NAN, NAN, NAN], [NAN, NAN, 0, NAN]])
    np.testing.assert_equal(third, [[1, 0, NAN, 0], [NAN, NAN, 0, NAN]])


@pytest.mark.parametrize("share_known", [1, 0.5])
def test_a_strong_detector_and_its_answers_lift_a_weak_relative(share_known):
    sharpness = [3, 0.7, 2, 2, 2]
    known, new = make_streets(1200, sharpness), make_streets(1000, sharpness, seed=1)
    chances = probabilities(new.logits)

    paper = clone(Acbcf()).fit(probabilities(known.logits), known.answers(share=share_known))

    alone, fused, answered = (
        statistics.precisions(each, new.labels)
        for each in (
            chances,
            paper.predict_proba(chances),
            paper.predict_proba(chances, new.answers(FLOOD)),
        )
    )
    assert fused[ROAD] > alone[ROAD] + 0.2
    assert answered[ROAD] > fused[ROAD]
    assert answered[FLOOD] == 1
    assert fused[KIOSK] == pytest.approx(alone[KIOSK], abs=0.01)
    # A β of 1 would ask about the flood, which its detector already knows.
    assert paper.beta_ < 0.5
