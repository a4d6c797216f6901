"""Linear layers as OpenVINO operations, in each precision that the encoder can run in."""

from collections.abc import Mapping
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from scenesift.model.features.runtime import ops

Node: TypeAlias = Any
Floats: TypeAlias = NDArray[np.float32]


class Linear(Protocol):
    """Builds `x @ weight.T + bias`."""

    def __call__(self, name: str, x: Node, weight: Floats, bias: Floats) -> Node: ...


def _round_rows(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    step = np.abs(weight).max(axis=1, keepdims=True) / np.float32(127)
    return np.rint(weight / step).astype(np.int8), step


def _affine(x: Node, weight: Node, bias: Floats) -> Node:
    return ops.add(ops.matmul(x, weight, False, True), bias.astype(np.float32))


def exact_linear(name: str, x: Node, weight: Floats, bias: Floats) -> Node:
    """Keep the published float32 weights."""
    return _affine(x, ops.constant(weight), bias)


def dynamic_linear(name: str, x: Node, weight: Floats, bias: Floats) -> Node:
    """Store 8-bit weights. The runtime rounds the inputs as they come, so none is ever clipped."""
    codes, step = _round_rows(weight)
    # The runtime's dynamic kernels want unsigned weights with a zero point.
    unsigned = ops.convert(ops.constant(codes.view(np.uint8) ^ np.uint8(128)), "f32")
    zero = ops.convert(ops.constant(np.full(step.shape, 128, np.uint8)), "f32")
    return _affine(x, ops.multiply(ops.subtract(unsigned, zero), step), bias)


class StaticLinear:
    """8-bit weights and inputs, with each input channel's range fixed beforehand.

    `ranges[name]` holds every channel's lowest, mean and highest value. As in SmoothQuant
    (Xiao et al., 2023), channel ranges move part of the way into the weights, so that a few
    huge channels do not flatten the rest. Layers without ranges are built as dynamic ones.
    """

    SMOOTHING = 0.7
    HEADROOM = 1.15

    def __init__(self, ranges: Mapping[str, Floats]) -> None:
        self.ranges = ranges

    def __call__(self, name: str, x: Node, weight: Floats, bias: Floats) -> Node:
        if name not in self.ranges:
            return dynamic_linear(name, x, weight, bias)
        low, mean, high = self.ranges[name].astype(np.float32)
        seen = np.maximum(high - low, np.float32(1e-3)) * np.float32(self.HEADROOM)
        span = seen**self.SMOOTHING / np.abs(weight).max(axis=0) ** (1 - self.SMOOTHING)
        span *= (seen / span).max()
        step = span / np.float32(255)
        # Zero stays exact, because most of a GELU's outputs are close to it.
        start = np.rint((low + high - span) / 2 / step) * step
        levels = ops.fake_quantize(x, start, start + span, np.float32(0), np.float32(255), 256)
        codes, row_step = _round_rows(weight * step)
        # The bias makes the rounded layer exact for the mean input.
        offset = weight @ mean - (codes * row_step) @ ((mean - start) / step)
        rounded = ops.multiply(ops.convert(ops.constant(codes), "f32"), row_step)
        return _affine(levels, rounded, bias + offset)
