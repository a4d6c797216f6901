"""Measure the picture tower's activation ranges and mean vector, for its 8-bit forms.

The pictures are seeded crops of the openly licensed samples that ship with scikit-image.
"""

from collections.abc import Iterator
from importlib.resources import files

import numpy as np
from PIL import Image, ImageEnhance

from scenesift.model.features.layers import Floats, Node, exact_linear
from scenesift.model.features.runtime import ov
from scenesift.model.features.siglip import RANGES_FILE
from scenesift.model.features.towers import SIDE_PIXELS, build_picture_tower
from scenesift.model.features.weights import fetch_model
from scenesift.settings import Settings

SAMPLES = (
    "astronaut.png brick.png camera.png chelsea.png coffee.png coins.png grass.png gravel.png "
    "hubble_deep_field.jpg ihc.png moon.png motorcycle_left.png page.png retina.jpg rocket.jpg"
)
CROPS_A_SAMPLE = 12
# A layer whose widest channel is this many times its median one stays dynamic.
OUTLIER_RATIO = 50


def crops() -> Iterator[Image.Image]:
    random = np.random.default_rng(0)
    for name in SAMPLES.split():
        whole = Image.open(str(files("skimage.data") / name)).convert("RGB")
        for share in np.geomspace(1, 0.2, CROPS_A_SAMPLE):
            left, top = random.uniform(0, 1 - share, 2) * whole.size
            box = (left, top, left + share * whole.width, top + share * whole.height)
            crop = whole.crop(box).resize((SIDE_PIXELS, SIDE_PIXELS), Image.Resampling.BILINEAR)
            crop = Image.merge("RGB", [crop.split()[band] for band in random.permutation(3)])
            yield ImageEnhance.Brightness(crop).enhance(random.uniform(0.6, 1.4))


def main() -> None:
    inputs: dict[str, Node] = {}

    def watched(name: str, x: Node, weight: Floats, bias: Floats) -> Node:
        # Layers that see a single token cost too little to be worth a fixed range.
        if x.shape[1] > 1:
            inputs[name] = x
        return exact_linear(name, x, weight, bias)

    tower = build_picture_tower(fetch_model(Settings().model_folder).weights, watched)
    watch = ov.Model(
        [*inputs.values(), tower.get_result().input_value(0).node], tower.get_parameters()
    )
    run = ov.Core().compile_model(watch, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    seen: dict[str, list[Floats]] = {name: [] for name in inputs}
    vectors = []
    for crop in crops():
        *activations, vector = run(np.asarray(crop)).to_tuple()
        vectors.append(vector)
        for name, x in zip(inputs, activations, strict=True):
            seen[name].append(np.stack([x[0].min(axis=0), x[0].mean(axis=0), x[0].max(axis=0)]))
    ranges = {"centre": np.mean(vectors, axis=0)}
    for name, rows in seen.items():
        lows, means, highs = np.stack(rows, axis=1)
        low, high = lows.min(axis=0), highs.max(axis=0)
        if (high - low).max() < OUTLIER_RATIO * np.median(high - low):
            ranges[name] = np.stack([low, means.mean(axis=0), high]).astype(np.float16)
    np.savez_compressed(RANGES_FILE, allow_pickle=False, **ranges)


if __name__ == "__main__":
    main()
