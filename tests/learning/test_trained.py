import pickle
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load, save

from scenesift.errors import InvalidInputError
from scenesift.model.learning.hcfg import Hcfg
from scenesift.model.learning.scorers import Committee, Linear, Member, floats
from scenesift.model.learning.trained import MAX_BYTES, TrainedDetector
from tests.learning.scenes import WIDTH, make_ring

RING = make_ring(120)
UNCHANGED = Linear(floats([1]), floats(0))


@pytest.fixture(scope="module")
def hcfg():
    return Hcfg().fit(RING.vectors, RING.truth)


@pytest.fixture(scope="module")
def stored(hcfg):
    return TrainedDetector(WIDTH, hcfg.scorer_, UNCHANGED).to_bytes()


def test_a_stored_detector_scores_as_its_estimator_does(hcfg, stored):
    vectors = make_ring(1300, seed=1).vectors

    detector = TrainedDetector.from_bytes(stored)

    assert detector.dimensions == WIDTH
    assert detector.logits(vectors) == pytest.approx(hcfg.decision_function(vectors), abs=1e-4)
    assert detector.logits(vectors[:0]).shape == (0,)


def test_sure_photos_keep_their_order_in_thousandths_within_the_limit():
    detector = TrainedDetector(1, Committee((Member(UNCHANGED),), UNCHANGED), UNCHANGED)

    logits = detector.logits(floats([[-1e30], [-9], [30], [200], [201], [1e30]]))

    # 30 is 20 past the exact range, and 10 + 20 / (1 + 20 / 20) = 20.
    assert logits[[0, 1, 2, 5]] == pytest.approx([-30, -9, 20, 30])
    assert (np.diff(np.round(logits * 1000)) > 0).all()


def test_loading_a_detector_leaves_scikit_learn_and_scipy_unimported():
    check = (
        "import sys, scenesift.model.learning.trained; print({'sklearn', 'scipy'} & {*sys.modules})"
    )

    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"


def test_a_later_format_is_named(stored):
    arrays = load(stored) | {"header": np.array([2])}

    with pytest.raises(InvalidInputError, match="in format 2"):
        TrainedDetector.from_bytes(save(arrays))


def test_the_size_limit_is_named():
    with pytest.raises(InvalidInputError, match="at most 8 MB"):
        TrainedDetector.from_bytes(bytes(MAX_BYTES + 1))


@pytest.mark.parametrize("data", [b"", b"a photo", pickle.dumps([1]), save({"a": np.ones(1)})])
def test_other_files_are_refused(data):
    with pytest.raises(InvalidInputError, match="not a detector"):
        TrainedDetector.from_bytes(data)


DAMAGE = {
    "lost": lambda array: None,
    "longer": lambda array: np.append(array, array.flat[0]),
    "nested": lambda array: array[None],
    "another type": lambda array: array.astype(np.float64),
    "not finite": lambda array: np.full_like(array, np.nan if array.dtype.kind == "f" else -1),
    "huge": lambda array: np.full_like(array, 10**15),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_damage_to_any_array_is_refused(stored, damage):
    for name, array in load(stored).items():
        arrays = load(stored) | {name: damage(array)}

        with pytest.raises(InvalidInputError):
            TrainedDetector.from_bytes(save({k: v for k, v in arrays.items() if v is not None}))


@given(st.data())
def test_a_file_with_changed_bytes_is_refused_or_scores_within_the_limit(stored, data):
    changed = bytearray(stored)
    for place in data.draw(st.lists(st.integers(0, len(stored) - 1), min_size=1, max_size=3)):
        changed[place] = data.draw(st.integers(0, 255))

    with suppress(InvalidInputError):
        assert (abs(TrainedDetector.from_bytes(changed).logits(RING.vectors)) <= 30).all()
