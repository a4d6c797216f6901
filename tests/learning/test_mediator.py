"""The Markov model mediator."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenesift.model.learning.mediator import Mediator


def test_equation_9_counts_how_often_two_photos_were_approved_together():
    # The pattern {7, 8} occurred twice, and {8, 9} once.
    mediator = Mediator(photos=[7, 8, 7, 8, 8, 9], patterns=[0, 0, 1, 1, 2, 2])

    frequencies = [mediator.frequency(column).tolist() for column in np.eye(3)]

    assert frequencies == [[2, 2, 0], [2, 3, 1], [0, 1, 1]]
    # The rows of AF sum to 4, 6 and 2.
    assert mediator.affinity([7]) == pytest.approx([2 / 4, 2 / 6, 0])
    assert mediator.initial == pytest.approx([2 / 6, 3 / 6, 1 / 6])


@given(
    st.sets(st.tuples(st.integers(0, 9), st.integers(0, 5)), min_size=1), st.sets(st.integers(0, 9))
)
def test_affinity_equals_the_full_matrix_with_its_rows_normalised(approvals, approved):
    photos, patterns = np.array(list(approvals)).T
    mediator, full = Mediator(photos, patterns), np.zeros((10, 6))
    full[photos, patterns] = 1
    together = (full @ full.T)[mediator.photos]

    expected = together[:, list(approved)].sum(axis=1) / together.sum(axis=1)

    assert mediator.affinity(list(approved)) == pytest.approx(expected)
