"""The encoder against the reference implementation, and getting its files."""

import subprocess
import sys

import numpy as np
import pytest

from scenesift.errors import UnavailableError
from scenesift.model.features import layers, siglip
from scenesift.model.features.runtime import ops, ov
from scenesift.model.features.siglip import SigLip
from scenesift.model.features.weights import fetch_model
from scenesift.settings import Settings
from tests import commands
from tests.samples import sample_image
from tests.server.record_reference import PICTURES, REFERENCE_FILE, TEXTS


def lowest_cosines(encoder):
    reference = np.load(REFERENCE_FILE)
    pictures = encoder.encode_pictures([sample_image(name) for name in PICTURES])
    return (
        (pictures * reference["pictures"]).sum(axis=1).min(),
        (encoder.encode_texts(TEXTS) * reference["texts"]).sum(axis=1).min(),
    )


def test_float32_gives_what_transformers_gives(model_files, tmp_path):
    pictures, texts = lowest_cosines(SigLip(model_files.weights.parent, tmp_path, "f32"))

    assert pictures > 0.9999
    assert texts > 0.9999


def test_the_precision_chosen_for_this_machine_stays_close(model_files, tmp_path):
    pictures, texts = lowest_cosines(SigLip(model_files.weights.parent, tmp_path))

    assert pictures > 0.98
    assert texts > 0.995


@pytest.mark.parametrize("product", [layers.by_matrix, layers.by_convolution])
def test_every_8_bit_layer_is_close_to_the_exact_one(product):
    random = np.random.default_rng(0)
    x, weight, bias = (random.normal(size=s).astype("f4") for s in ((1, 9, 256), (32, 256), 32))
    ranges = {"layer": np.stack([x[0].min(axis=0), x[0].mean(axis=0), x[0].max(axis=0)])}
    static = layers.StaticLinear(ranges, product, layers.exact_linear)
    exact = x @ weight.T + bias

    for linear in (static, layers.tokenwise_linear, layers.dynamic_linear):
        source = ops.parameter(x.shape, np.float32)
        graph = ov.Model([linear("layer", source, weight, bias)], [source])
        rounded = ov.Core().compile_model(graph, "CPU")(x)[0]
        assert np.linalg.norm(rounded - exact) < 0.08 * np.linalg.norm(exact)


def test_a_precision_that_goes_wrong_here_is_passed_over(model_files, tmp_path, monkeypatch):
    # Ranges far too narrow clip the activations, as overflowing sums would.
    narrow = {name: ranges / 50 for name, ranges in np.load(siglip.RANGES_FILE).items()}
    np.savez(tmp_path / "narrow.npz", **narrow)
    monkeypatch.setattr(siglip, "RANGES_FILE", tmp_path / "narrow.npz")
    folder = model_files.weights.parent

    assert lowest_cosines(SigLip(folder, tmp_path, "static"))[0] < 0.9
    assert lowest_cosines(SigLip(folder, tmp_path))[0] > 0.98


def test_a_model_folder_without_the_files_says_what_to_copy(tmp_path):
    with pytest.raises(UnavailableError, match=r"model\.safetensors.*SCENESIFT_MODEL_FOLDER"):
        fetch_model(tmp_path)


def test_with_no_model_and_no_internet_it_says_how_to_bring_the_model(tmp_path):
    offline = {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}

    result = commands.run(Settings(home=tmp_path, model_folder=None), "search", "flood", **offline)

    assert result.returncode == 1
    announcement, error = result.stderr.splitlines()
    assert "Downloading" in announcement
    assert "SCENESIFT_MODEL_FOLDER" in error


def test_loading_the_encoder_brings_in_neither_telemetry_nor_torch():
    script = (
        "import sys, scenesift.model.features.siglip;"
        "print([n for n, m in sys.modules.items() if m and n.split('.')[0] in"
        " ('openvino_telemetry', 'torch')])"
    )

    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
