"""Choosing the frames that stand for a clip: one each time that the view has changed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from av import VideoFrame
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from scenesift.model.library.media.clips import Clip

MAX_FRAMES = 1000
SHORTEST_STEP_SECONDS = 1
LONGEST_GAP_SECONDS = 30

# A view is compared as a coarse grid. Its middle may move by a fifth of the frame, as when the
# camera shakes or has only begun to pan, and still be found.
_ROWS, _COLUMNS, _CELL = 20, 30, 8
_MIDDLE = np.s_[:, 4:-4, 6:-6]
_VIEW = (-3, -2, -1)
# Unrelated views differ by about 0.75. In levels of 255, contrast below the floor is mostly noise.
_NEW_VIEW = 0.45
_CONTRAST_FLOOR = 4
_NEW_TINT = 0.12
_BLACK = 24


@dataclass(frozen=True)
class _Sample:
    frame: VideoFrame
    seconds: float
    grid: NDArray[np.float32]
    tint: NDArray[np.float32]
    sharpness: float
    is_black: bool


def choose_frames(clip: Clip, on_progress: Callable[[], None]) -> Iterator[VideoFrame]:
    step_seconds = max(SHORTEST_STEP_SECONDS, clip.seconds / (MAX_FRAMES - 1))
    samples = (_measure(frame, clip.offset_of(frame)) for frame in clip.sample(step_seconds))
    first = before = chosen = None
    for sample, after in pairwise(chain(samples, [None])):
        assert sample is not None
        on_progress()
        first = first or sample
        is_clear = not sample.is_black and not _is_passing(before, sample, after)
        if is_clear and (chosen is None or _is_due(chosen, sample)):
            chosen = sample
            yield sample.frame
        before = sample
    if first and not chosen:
        yield first.frame


def _measure(frame: VideoFrame, seconds: float) -> _Sample:
    small = frame.reformat(_COLUMNS * _CELL, _ROWS * _CELL, "rgb24", interpolation="AREA")
    colours = np.asarray(small.to_ndarray(), np.float32)
    greys = colours[..., 1]
    grid = colours.reshape(_ROWS, _CELL, _COLUMNS, _CELL, 3).mean(axis=(1, 3)).transpose(2, 0, 1)
    tint = grid.mean(axis=(1, 2)) + _BLACK
    sharpness = sum(float(np.diff(greys, 2, axis).std()) for axis in (0, 1))
    is_black = bool(np.percentile(colours, 99.9) < _BLACK)
    return _Sample(frame, seconds, grid, tint / tint.sum(), sharpness, is_black)


def _is_due(chosen: _Sample, sample: _Sample) -> bool:
    return sample.seconds - chosen.seconds >= LONGEST_GAP_SECONDS or _differ(chosen, sample)


def _is_passing(before: _Sample | None, sample: _Sample, after: _Sample | None) -> bool:
    """Whether this is a blur between two sharp views, or a view still fading or focusing in."""
    if after is None or after.sharpness <= 1.5 * sample.sharpness:
        return False
    is_blur = before is not None and 4 * sample.sharpness < min(before.sharpness, after.sharpness)
    return is_blur or not _differ(sample, after)


def _differ(earlier: _Sample, later: _Sample) -> bool:
    """Whether the view has changed by more than its exposure or a small move."""
    middle = later.grid[_MIDDLE]
    gaps = _levelled(sliding_window_view(earlier.grid, middle.shape)) - _levelled(middle)
    least = np.sqrt((gaps**2).mean(axis=_VIEW).min() / 2)
    return bool(least > _NEW_VIEW or np.abs(earlier.tint - later.tint).sum() > _NEW_TINT)


def _levelled(grids: NDArray[np.float32]) -> NDArray[np.float32]:
    centred = grids - grids.mean(axis=(-2, -1), keepdims=True)
    return np.asarray(centred / (centred.std(axis=_VIEW, keepdims=True) + _CONTRAST_FLOOR))
