"""CEDD's 24 colours, to each of which a pixel belongs by degrees."""

from itertools import pairwise

import numpy as np

from scenesift.model.features.classic.frame import Floats

HUES = ("red", "orange", "yellow", "green", "cyan", "blue", "magenta")
COLOURS = (
    *("white", "grey", "black"),
    *(shade + hue for hue in HUES for shade in ("light ", "", "dark ")),
)

# Each pair is the stretch over which one fuzzy set gives way to the next. Hue is in degrees and
# ends in red again; saturation and value run to 255.
HUE_CHANGES = ((5, 10), (35, 50), (70, 85), (150, 165), (195, 205), (265, 280), (315, 330))
SATURATION_CHANGES = ((10, 75),)
VALUE_CHANGES = ((10, 75), (180, 220))
SHADE_CHANGES = ((68, 188),)


def fuzzy_colours(hue: Floats, saturation: Floats, value: Floats) -> Floats:
    """Return [colour, pixel]. A rule is as true as its weakest condition, and rules add up."""
    hues = _memberships(hue, HUE_CHANGES)
    saturations = _memberships(saturation, SATURATION_CHANGES)
    values = _memberships(value, VALUE_CHANGES)
    # [saturation: dull, vivid][value: low, middle, high][hue][pixel]
    dull, vivid = np.minimum(np.minimum(saturations[:, None], values)[:, :, None], hues)
    neutrals = np.stack([dull[2], dull[1], dull[0] + vivid[0]]).sum(axis=1)
    tints = vivid[1] + vivid[2]
    tints[0] += tints[-1]

    pale, strong = _memberships(saturation, SHADE_CHANGES)
    dim, bright = _memberships(value, SHADE_CHANGES)
    dark = np.minimum(pale, dim) + np.minimum(strong, dim)
    shades = np.stack([np.minimum(pale, bright), np.minimum(strong, bright), dark])
    return np.concatenate([neutrals, (tints[:-1, None] * shades).reshape(-1, len(hue))])


def _memberships(x: Floats, changes: tuple[tuple[int, int], ...]) -> Floats:
    """Return [set, pixel] for trapezoids that overlap their neighbours and sum to one."""
    passed = [np.interp(x, change, (0, 1)).astype(np.float32) for change in changes]
    steps = [np.ones_like(x), *passed, np.zeros_like(x)]
    return np.stack([entered - left for entered, left in pairwise(steps)])
