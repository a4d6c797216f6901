"""Real photos that any machine has: the openly licensed samples that ship with scikit-image."""

from importlib.resources import files

import numpy as np
from PIL import Image

from tests.pictures import jpeg

HOUSTON, NEW_ORLEANS, GYOR = (29.7604, -95.3698), (29.9511, -90.0715), (47.6875, 17.6504)

# File name: (sample, time, position). The times and positions are made up.
SAMPLES = {
    "cat.jpg": ("chelsea.png", "2024:05:14 09:42:00", HOUSTON),
    "coffee.jpg": ("coffee.png", "2024:05:14 23:30:00", HOUSTON),
    "rocket.jpg": ("rocket.jpg", "2024:05:15 08:15:00", HOUSTON),
    "astronaut.jpg": ("astronaut.png", "2024:05:16 12:00:00", HOUSTON),
    "motorcycle.jpg": ("motorcycle_left.png", "2024:05:20 17:20:00", NEW_ORLEANS),
    "bricks.jpg": ("brick.png", "2024:05:21 07:58:00", NEW_ORLEANS),
    "grass.jpg": ("grass.png", "2024:05:21 16:05:00", NEW_ORLEANS),
    "coins.jpg": ("coins.png", "2024:06:01 10:00:00", GYOR),
    "photographer.jpg": ("camera.png", "2024:06:02 11:30:00", GYOR),
    "gravel.jpg": ("gravel.png", "2024:06:03 14:31:00", None),
    "galaxies.jpg": ("hubble_deep_field.jpg", None, None),
    "page.jpg": ("page.png", None, None),
}


def sample_image(name):
    return Image.open(str(files("skimage.data") / SAMPLES[name][0])).convert("RGB")


def sample_jpeg(name):
    _, taken, position = SAMPLES[name]
    return jpeg(sample_image(name), taken=taken, position=position)


def crop_of(name, seed):
    """A JPEG of a random half of a sample's width and height."""
    image = sample_image(name)
    corner = np.random.default_rng(seed).uniform(0, 0.5, 2) * image.size
    return jpeg(image.crop((*corner, *(corner + np.divide(image.size, 2)))))


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def write_samples(folder):
    return write_files(folder, {name: sample_jpeg(name) for name in SAMPLES})
