"""Linear layers as OpenVINO operations, in each precision that the encoder can run in."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from scenesift.model.features.runtime import ops

Node: TypeAlias = Any
Floats: TypeAlias = NDArray[np.float32]
Codes: TypeAlias = NDArray[np.int8]
# Builds `levels @ (codes * steps).T + bias` in 8 bits.
Product: TypeAlias = Callable[[Node, Codes, Floats, Floats], Node]


class Linear(Protocol):
    """Builds `x @ weight.T + bias`."""

    def __call__(self, name: str, x: Node, weight: Floats, bias: Floats) -> Node: ...


def _round_rows(weight: Floats) -> tuple[Codes, Floats]:
    step = np.abs(weight).max(axis=1, keepdims=True) / np.float32(127)
    return np.rint(weight / step).astype(np.int8), step


def _levels(x: Node, low: Floats | np.float32, high: Floats | np.float32) -> Node:
    return ops.fake_quantize(x, low, high, np.float32(0), np.float32(255), 256)


def _scaled(codes: Codes, steps: Floats) -> Node:
    return ops.multiply(ops.convert(ops.constant(codes), "f32"), steps)


def _affine(x: Node, weight: Node, bias: Floats) -> Node:
    return ops.add(ops.matmul(x, weight, False, True), bias.astype(np.float32))


def by_matrix(levels: Node, codes: Codes, steps: Floats, bias: Floats) -> Node:
    return _affine(levels, _scaled(codes, steps), bias)


def by_convolution(levels: Node, codes: Codes, steps: Floats, bias: Floats) -> Node:
    """Without VNNI, OpenVINO's 8-bit 1 x 1 convolution is twice as fast as its matrix product."""
    row = ops.transpose(ops.unsqueeze(levels, 0), [0, 3, 1, 2])
    kernel = _scaled(codes[..., None, None], steps[..., None, None])
    sums = ops.convolution(row, kernel, [1, 1], [0, 0], [0, 0], [1, 1])
    shifted = ops.add(sums, bias.astype(np.float32).reshape(1, -1, 1, 1))
    return ops.squeeze(ops.transpose(shifted, [0, 2, 3, 1]), 0)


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


def tokenwise_linear(name: str, x: Node, weight: Floats, bias: Floats) -> Node:
    """Round each token by its own peak, for processors where the runtime rounds no inputs."""
    if x.shape[1] == 1:
        return dynamic_linear(name, x, weight, bias)
    peak = ops.maximum(ops.reduce_max(ops.abs(x), [2], True), np.float32(1e-6))
    scaled = ops.multiply(x, ops.divide(np.float32(1), peak))
    codes, steps = _round_rows(weight)
    steps /= np.float32(127)
    # Level 128 stands for zero.
    offset = -128 * codes.sum(axis=1, dtype=np.float32) * steps[:, 0]
    levels = _levels(scaled, np.float32(-128 / 127), np.float32(1))
    return ops.add(ops.multiply(by_convolution(levels, codes, steps, offset), peak), bias)


class StaticLinear:
    """8-bit weights and inputs, with each input channel's range fixed beforehand.

    `ranges[name]` holds every channel's lowest, mean and highest value. As in SmoothQuant
    (Xiao et al., 2023), channel ranges move part of the way into the weights, so that a few
    huge channels do not flatten the rest. Layers without ranges are built by `otherwise`.
    """

    SMOOTHING = 0.7
    HEADROOM = 1.15

    def __init__(self, ranges: Mapping[str, Floats], product: Product, otherwise: Linear) -> None:
        self.ranges, self._product, self._otherwise = ranges, product, otherwise

    def __call__(self, name: str, x: Node, weight: Floats, bias: Floats) -> Node:
        if name not in self.ranges:
            return self._otherwise(name, x, weight, bias)
        low, mean, high = self.ranges[name].astype(np.float32)
        seen = np.maximum(high - low, np.float32(1e-3)) * np.float32(self.HEADROOM)
        span = seen**self.SMOOTHING / np.abs(weight).max(axis=0) ** (1 - self.SMOOTHING)
        span *= (seen / span).max()
        step = span / np.float32(255)
        # Zero stays exact, because most of a GELU's outputs are close to it.
        start = np.rint((low + high - span) / 2 / step) * step
        codes, row_step = _round_rows(weight * step)
        # The bias makes the rounded layer exact for the mean input.
        offset = weight @ mean - (codes * row_step) @ ((mean - start) / step)
        return self._product(_levels(x, start, start + span), codes, row_step, bias + offset)
