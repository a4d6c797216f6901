import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenesift.model.learning.adapting import Sample, adapt
from scenesift.model.learning.metrics import average_precision, f1_at_cut_off
from scenesift.model.learning.spread import Spread
from tests.learning.scenes import make_places


def adapted(scenes, rows, right=None, learned=0):
    vectors, said = scenes.vectors, scenes.by_words
    right = scenes.truth[rows] if right is None else np.array(right, bool)
    correction = adapt(Sample(vectors), said, vectors[rows], said[rows], right, learned=learned)
    return correction.trust * said + correction.detector.logits(vectors)


def places_in_order(logits):
    return np.argsort(np.argsort(-logits))


@pytest.mark.parametrize("place", [0, 30, 150])
@pytest.mark.parametrize("right", [True, False])
def test_one_verdict_moves_the_photos_like_it_and_keeps_the_total(place, right):
    scenes = make_places()
    row = np.argsort(-scenes.by_words)[place]
    alike = np.argsort(-scenes.vectors @ scenes.vectors[row])[1:21]

    logits = adapted(scenes, [row], [right])

    climb = (places_in_order(scenes.by_words) - places_in_order(logits))[alike].mean()
    assert (climb if right else -climb) > 2
    assert (logits > 0).sum() == pytest.approx((scenes.by_words > 0).sum(), rel=0.2)


def test_verdicts_on_the_top_results_improve_the_rest():
    scenes = make_places()
    top, rest = np.split(np.argsort(-scenes.by_words), [20])

    before, after = scenes.by_words, adapted(scenes, top)

    truth = scenes.truth[rest]
    assert average_precision(truth, after[rest]) > average_precision(truth, before[rest]) + 0.1
    assert f1_at_cut_off(truth, after[rest]) > f1_at_cut_off(truth, before[rest])


def test_the_search_does_not_jump_when_verdicts_have_trained_a_detector():
    scenes = make_places()
    top = np.argsort(-scenes.by_words)[:12]

    corrected, trained = adapted(scenes, top), scenes.train(top).detector.logits(scenes.vectors)

    assert abs(corrected - trained).max() < abs(corrected - scenes.by_words).max() / 10


def test_a_well_trained_detector_is_barely_moved():
    scenes = make_places()
    top = np.argsort(-scenes.by_words)[:3]

    new, seasoned = (adapted(scenes, top, [0, 0, 0], n) - scenes.by_words for n in (0, 1000))

    assert abs(seasoned).max() < 0.1 < 1 < abs(new).max()


def test_rejections_do_not_conjure_matches_for_something_absent():
    scenes = make_places(bias=-20)

    assert adapted(scenes, np.argsort(-scenes.by_words)[:30], [False] * 30).max() < 0


def test_no_verdicts_change_nothing():
    scenes = make_places()

    assert (adapted(scenes, []) == scenes.by_words).all()


def test_a_label_reaches_the_far_end_of_its_cluster_and_not_the_cluster_beside_it():
    rng = np.random.default_rng(0)
    side = np.repeat([-1, 1], 200)
    # Two lanes, ten times as long as the gap between them.
    photos = np.column_stack([rng.uniform(-10, 10, 400), side + rng.normal(0, 0.05, 400)])
    photos = np.column_stack([photos, rng.normal(0, 0.05, (400, 6))]).astype("f4")

    spread = Spread.of(photos)

    mapped = (photos - spread.mean) @ spread.axes
    likeness = mapped @ mapped[abs(photos[:200, 0]).argmin()]
    assert likeness[:200].mean() > 0.2 > -0.2 > likeness[200:].mean()
    assert (mapped**2).sum(axis=1).mean() == pytest.approx(1, abs=0.01)
    assert (Spread.of(np.vstack([photos[::-1], photos[:9]])).axes == spread.axes).all()


@settings(max_examples=60)
@given(
    right=st.lists(st.booleans(), min_size=1, max_size=6),
    photos=st.sampled_from([0, 1, 2, 50]),
    different=st.sampled_from([1, 2, 50]),
    level=st.sampled_from([-32, 0, 32]),
    steepness=st.sampled_from([0, 30]),
)
@pytest.mark.filterwarnings("error")
def test_odd_collections_give_a_sound_correction(right, photos, different, level, steepness):
    rng = np.random.default_rng(0)
    vectors = make_places().vectors[rng.integers(different, size=photos + len(right))]
    said = (level + steepness * vectors[:, 0]).astype("f4")

    correction = adapt(
        Sample(vectors[:photos]),
        said[:photos],
        vectors[photos:],
        said[photos:],
        np.array(right),
        learned=0,
    )

    assert np.isfinite(correction.trust * said + correction.detector.logits(vectors)).all()


def test_what_runs_in_a_request_loads_neither_scipy_nor_scikit_learn():
    code = (
        "import sys; from scenesift.model.learning import adapting, teaching;"
        "sys.exit(bool({'scipy', 'sklearn'} & set(sys.modules)))"
    )

    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
