"""Record what the reference implementation makes of fixed inputs, for the encoder's tests.

It needs torch and transformers, which SceneSift itself does not:

    uv run --with torch --with transformers python -m tests.server.record_reference
"""

from pathlib import Path

import numpy as np

from tests.samples import sample_image

REFERENCE_FILE = Path(__file__).with_name("encoder_reference.npz")
PICTURES = ["cat.jpg", "rocket.jpg", "astronaut.jpg", "gravel.jpg"]
TEXTS = ["flood", "Two people on a roof, waving.", "Győr árvíz 洪水", "a very long road " * 30]


def main():
    import torch
    from transformers import AutoModel, AutoProcessor

    from scenesift.model.features.weights import REPOSITORY, REVISION

    model = AutoModel.from_pretrained(REPOSITORY, revision=REVISION)
    prepare = AutoProcessor.from_pretrained(REPOSITORY, revision=REVISION)
    inputs = prepare(
        images=[sample_image(name) for name in PICTURES],
        text=[text.lower() for text in TEXTS],
        padding="max_length",
        truncation=True,
        max_length=64,
        return_tensors="pt",
    )
    with torch.no_grad():
        output = model(**inputs)
    np.savez(REFERENCE_FILE, pictures=output.image_embeds.numpy(), texts=output.text_embeds.numpy())


if __name__ == "__main__":
    main()
