import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from scenesift.model.features.classic import ClassicDescriptors
from scenesift.model.features.classic.cedd import TEXTURES, colour_and_edges
from scenesift.model.features.classic.frame import SIDE
from scenesift.model.features.classic.fuzzy_colours import COLOURS, fuzzy_colours
from scenesift.model.features.classic.histogram import hsv_histogram
from scenesift.model.features.classic.hog import oriented_gradients
from scenesift.model.features.classic.moments import colour_moments
from scenesift.model.features.classic.wavelet import wavelet_texture

Y, X = np.mgrid[:SIDE, :SIDE]
CLASSIC = ClassicDescriptors()


def flat(colour):
    return Image.new("RGB", (SIDE, SIDE), colour)


def grey(levels):
    return Image.fromarray(np.asarray(levels).astype(np.uint8)).convert("RGB")


def waves(position):
    return grey(128 + 100 * np.sin(position * 2 * np.pi / 32))


def scene(seed):
    """Overlapping boxes and ellipses of many sizes, which have much of a photo's statistics."""
    rng = np.random.default_rng(seed)
    base = rng.uniform(60, 190) + rng.normal(0, 15, 3)
    contrast, colourfulness = rng.uniform(20, 70), rng.uniform(4, 25)
    smallest, stretch, boxes = rng.uniform(2, 12), np.exp(rng.normal(0, 0.3, 2)), rng.random()
    picture = Image.new("RGB", (320, 240), tuple(base.astype(int)))
    draw = ImageDraw.Draw(picture)
    for radius in np.sort(smallest / rng.uniform(0.002, 1, 400) ** 0.5)[::-1]:
        middle = rng.uniform(0, picture.size)
        colour = base + rng.normal(0, contrast) + rng.normal(0, colourfulness, 3)
        shape = draw.rectangle if rng.random() < boxes else draw.ellipse
        corners = [*(middle - radius * stretch), *(middle + radius * stretch)]
        shape(corners, tuple(colour.clip(0, 255).astype(int)))
    return picture


@pytest.fixture(scope="module")
def scenes():
    return [scene(seed) for seed in range(40)]


@pytest.fixture(scope="module")
def vectors(scenes):
    return CLASSIC.encode_pictures(scenes)


@pytest.mark.parametrize(("position", "degrees"), [(X, 0), (X + Y, 45), (Y, 90), (X - Y, 135)])
def test_hog_points_across_stripes(position, degrees):
    strongest = oriented_gradients(waves(position)).argmax(axis=-1)

    assert (strongest == degrees // 20).all()


def test_hog_places_an_edge_in_the_blocks_that_hold_it():
    blocks = oriented_gradients(grey(255 * ((X < 20) & (Y > 170))))

    lengths = np.linalg.norm(blocks.reshape(9, -1), axis=1)

    assert lengths == pytest.approx([0, 0, 0, 0, 0, 0, 1, 0, 0], abs=1e-4)


@pytest.mark.parametrize(
    ("rgb", "name"),
    [
        ((255, 255, 255), "white"),
        ((128, 128, 128), "grey"),
        ((0, 0, 0), "black"),
        ((255, 0, 0), "red"),
        ((255, 0, 60), "red"),
        ((255, 100, 0), "orange"),
        ((255, 255, 0), "yellow"),
        ((0, 255, 0), "green"),
        ((0, 255, 255), "cyan"),
        ((0, 0, 255), "blue"),
        ((255, 0, 255), "magenta"),
    ],
)
def test_cedd_puts_a_flat_colour_in_one_smooth_bin(rgb, name):
    bins = colour_and_edges(flat(rgb))

    assert bins[TEXTURES.index("smooth"), COLOURS.index(name)] == pytest.approx(1)


@pytest.mark.parametrize(
    ("hsv", "expected"),
    [
        # Halfway through the change from orange to yellow, 35 to 50 degrees.
        ((42.5, 255, 255), {"orange": 0.5, "yellow": 0.5}),
        # A quarter and three quarters of the way through the change of shade, 68 to 188.
        ((240, 255, 98), {"dark blue": 0.75, "blue": 0.25}),
        ((120, 158, 255), {"light green": 0.25, "green": 0.75}),
        ((0, 0, 190), {"grey": 0.75, "white": 0.25}),
    ],
)
def test_a_colour_between_two_names_is_shared_by_them(hsv, expected):
    shares = fuzzy_colours(*np.array(hsv, np.float32)[:, None])[:, 0]

    assert shares == pytest.approx([expected.get(name, 0) for name in COLOURS])


@pytest.mark.parametrize(
    ("position", "texture"),
    [(Y, "horizontal"), (X, "vertical"), (X + Y, "45 degrees"), (X - Y, "135 degrees")],
)
def test_cedd_names_the_direction_of_stripes(position, texture):
    shares = colour_and_edges(waves(position)).sum(axis=1)

    assert shares[TEXTURES.index(texture)] > 0.7


def test_cedd_finds_no_direction_in_a_chequerboard():
    # One square for each quarter of the 40 by 40 blocks.
    board = grey(255 * (np.indices((80, 80)).sum(axis=0) % 2))

    assert colour_and_edges(board)[TEXTURES.index("non-directional")].sum() == pytest.approx(1)


@pytest.mark.parametrize(("step", "texture"), [(6, "smooth"), (7, "vertical")])
def test_cedd_sees_an_edge_from_a_response_of_fourteen(step, texture):
    # The vertical filter answers with twice the step.
    stripes = grey(100 + step * (np.indices((80, 80))[1] % 2))

    assert colour_and_edges(stripes)[TEXTURES.index(texture)].sum() == pytest.approx(1)


def test_the_histogram_counts_shares_and_gives_grey_no_hue():
    picture = flat((100, 100, 100))
    picture.paste((0, 0, 255), (0, 0, SIDE // 4, SIDE))
    expected = np.zeros((3, 16))
    # Blue is at 240 degrees, nearest to 11 sixteenths of a turn; 100 // 16 is 6.
    expected[0, 11] = expected[1, 15] = expected[2, 15] = 0.25
    expected[1, 0] = expected[2, 6] = 0.75

    assert hsv_histogram(picture) == pytest.approx(expected)


def test_reds_on_both_sides_of_zero_share_a_hue_bin():
    assert hsv_histogram(flat((255, 20, 0)))[0, 0] == hsv_histogram(flat((255, 0, 20)))[0, 0] == 1


def test_moments_of_a_frame_whose_top_third_is_bright():
    brightness, blueness, redness = colour_moments(grey(90 * (Y < SIDE // 3)))

    # The mean is 30, so a third of the pixels lie 60 above it and two thirds 30 below.
    whole = [30, 1_800 ** (1 / 2), 54_000 ** (1 / 3), 4_860_000 ** (1 / 4)]
    cells = [[90, 0, 0, 0]] * 3 + [[0, 0, 0, 0]] * 6
    assert brightness == pytest.approx(np.array([whole, *cells]), rel=1e-4)
    assert (blueness == [128, 0, 0, 0]).all()
    assert (redness == [128, 0, 0, 0]).all()


def test_the_means_of_pure_red_are_its_ycbcr():
    assert colour_moments(flat("red"))[:, 0, 0] == pytest.approx([76, 85, 255], abs=1)


@pytest.mark.parametrize(
    ("pattern", "band"), [(Y // 8, 1), (X // 8, 2), (X // 2, 8), (Y, 10), (X, 11), (X + Y, 12)]
)
def test_wavelet_finds_the_scale_and_direction_of_stripes(pattern, band):
    magnitudes = wavelet_texture(grey(200 * (pattern % 2)))[:, 0, 0]

    # Levels 0 and 200 are a mean of 100 and a swing of 100.
    assert magnitudes == pytest.approx([100 * (n in (0, band)) for n in range(13)], abs=1e-3)


def test_wavelet_places_texture_in_its_cell():
    top_right = (X >= 128) & (Y < 64)

    magnitude, deviation = wavelet_texture(grey(180 * (X % 2) * top_right))[11].T

    assert magnitude == pytest.approx([10, 0, 0, 90, 0, 0, 0, 0, 0, 0], abs=1e-3)
    # Over the frame, a ninth of the coefficients are 90: 8,100 / 9 - 10 ** 2 = 800.
    assert deviation == pytest.approx([800**0.5] + [0] * 9, abs=0.1)


def test_blocks_have_the_papers_sizes():
    sizes = {name: span.stop - span.start for name, span in CLASSIC.columns.items()}

    assert sizes == {"hog": 324, "cedd": 144, "hsv": 48, "moments": 120, "wavelet": 260}
    assert CLASSIC.dimensions == len(CLASSIC.centre) == 896
    assert CLASSIC.encode_pictures([]).shape == (0, 896)


@settings(max_examples=40)
@given(
    size=st.tuples(st.integers(1, 1280), st.integers(1, 320)),
    colour=st.tuples(*[st.integers(0, 255)] * 3),
    noise=st.sampled_from([0, 1, 255]),
)
@example(size=(1, 1), colour=(0, 0, 0), noise=0)
@example(size=(1280, 1), colour=(255, 255, 255), noise=0)
@example(size=(1280, 320), colour=(128, 128, 128), noise=255)
def test_any_picture_gives_a_unit_vector_that_no_value_dominates(size, colour, noise):
    grain = np.random.default_rng(0).integers(-noise, noise + 1, (*size[::-1], 3))
    picture = Image.fromarray((grain + colour).clip(0, 255).astype(np.uint8))

    (vector,) = CLASSIC.encode_pictures([picture])

    assert vector.dtype == np.float32
    assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-5)
    assert np.abs(vector).max() < 0.5


def test_a_greyscale_picture_is_described_as_its_rgb_copy(scenes):
    picture = scenes[0].convert("L")

    first, second = CLASSIC.encode_pictures([picture, picture.convert("RGB")])

    assert (first == second).all()


def test_the_blocks_weigh_about_alike(vectors):
    variances = vectors.var(axis=0)

    shares = [variances[span].sum() / variances.sum() for span in CLASSIC.columns.values()]

    assert shares == pytest.approx([0.2] * 5, abs=0.05)


def test_the_centre_is_nearer_to_pictures_than_the_origin_is(vectors):
    assert np.linalg.norm(vectors - CLASSIC.centre, axis=1).mean() < 0.9


def test_a_cropped_copy_looks_alike_and_other_scenes_seldom_do(scenes, vectors):
    copies = CLASSIC.encode_pictures([picture.crop((16, 12, 304, 228)) for picture in scenes])

    alike = copies @ vectors.T > 0.8

    assert alike.diagonal().all()
    assert alike[~np.eye(len(scenes), dtype=bool)].mean() == pytest.approx(0.05, abs=0.03)


def test_threads_and_batches_do_not_change_a_vector(scenes, vectors):
    with ThreadPoolExecutor(4) as threads:
        singly = list(threads.map(lambda picture: CLASSIC.encode_pictures([picture]), scenes))

    assert (np.concatenate(singly) == vectors).all()


def test_constructing_the_extractor_loads_no_slow_library():
    code = (
        "import sys; from scenesift.model.features.classic import ClassicDescriptors;"
        "ClassicDescriptors(); print(*sys.modules)"
    )

    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()

    assert not {"skimage", "pywt", "scipy", "openvino"} & set(loaded)
