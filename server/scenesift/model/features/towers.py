"""SigLIP 2's picture and text towers as OpenVINO graphs, built from the published weights."""

from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from scenesift.model.features.layers import Floats, Linear, Node, exact_linear
from scenesift.model.features.runtime import ops, ov

SIDE_PIXELS = 224
PATCH_PIXELS = 16
TEXT_TOKENS = 64
WIDTH = 768
HEADS = 12
LAYERS = 12


def _tokens(x: Node, start: int, stop: int) -> Node:
    return ops.slice(x, [start], [stop], [1], [1])


def _attend(queries: Node, keys: Node, values: Node) -> Node:
    def split(x: Node) -> Node:
        return ops.transpose(ops.reshape(x, [0, 0, HEADS, WIDTH // HEADS], True), [0, 2, 1, 3])

    weights = ops.softmax(ops.matmul(split(queries), split(keys), False, True), 3)
    mixed = ops.matmul(weights, split(values), False, False)
    return ops.reshape(ops.transpose(mixed, [0, 2, 1, 3]), [0, 0, WIDTH], True)


class _Builder:
    """The parts that both towers share."""

    def __init__(self, weights_file: Path, tower: str, linear: Linear) -> None:
        self._file: Any = safe_open(weights_file, "np")
        self._tower, self._linear = tower, linear

    def tensor(self, name: str) -> Floats:
        return np.asarray(self._file.get_tensor(f"{self._tower}.{name}"))

    def dense(self, name: str, x: Node) -> Node:
        return self._linear(name, x, self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"))

    def norm(self, name: str, x: Node) -> Node:
        centred = ops.mvn(x, [2], True, 1e-6, "inside_sqrt")
        scaled = ops.multiply(centred, self.tensor(f"{name}.weight"))
        return ops.add(scaled, self.tensor(f"{name}.bias"))

    def add_mlp(self, name: str, norm: str, x: Node) -> Node:
        hidden = ops.gelu(self.dense(f"{name}.mlp.fc1", self.norm(f"{name}.{norm}", x)), "tanh")
        return ops.add(x, self.dense(f"{name}.mlp.fc2", hidden))

    def layer(self, number: int, x: Node, *, last_token_only: bool = False) -> Node:
        name = f"encoder.layers.{number}"
        weight, bias = (
            np.concatenate([self.tensor(f"{name}.self_attn.{p}_proj.{part}") for p in "qkv"])
            for part in ("weight", "bias")
        )
        for part in (weight, bias):
            part[:WIDTH] *= (WIDTH // HEADS) ** -0.5
        projected = self._linear(f"{name}.qkv", self.norm(f"{name}.layer_norm1", x), weight, bias)
        queries, keys, values = ops.split(projected, 2, 3).outputs()
        if last_token_only:
            x, queries = (_tokens(node, TEXT_TOKENS - 1, TEXT_TOKENS) for node in (x, queries))
        x = ops.add(x, self.dense(f"{name}.self_attn.out_proj", _attend(queries, keys, values)))
        return self.add_mlp(name, "layer_norm2", x)

    def pool(self, x: Node) -> Node:
        """Let one learned probe attend to the patches."""
        weights = np.split(self.tensor("head.attention.in_proj_weight"), 3)
        biases = np.split(self.tensor("head.attention.in_proj_bias"), 3)
        probe = (self.tensor("head.probe") @ weights[0].T + biases[0]) * (WIDTH // HEADS) ** -0.5
        both = self._linear("head.kv", x, np.concatenate(weights[1:]), np.concatenate(biases[1:]))
        pooled = _attend(ops.constant(probe), *ops.split(both, 2, 2).outputs())
        return self.add_mlp("head", "layernorm", self.dense("head.attention.out_proj", pooled))


def _finish(x: Node, source: Node) -> Any:
    unit = ops.normalize_l2(ops.reshape(x, [WIDTH], False), [0], 1e-12, "add")
    return ov.Model([unit], [source])


def build_picture_tower(weights_file: Path, linear: Linear) -> Any:
    """Map one picture's RGB bytes, 224 by 224, to a unit vector."""
    build = _Builder(weights_file, "vision_model", linear)
    pixels = ops.parameter([SIDE_PIXELS, SIDE_PIXELS, 3], np.uint8)
    across = SIDE_PIXELS // PATCH_PIXELS
    grid = ops.reshape(pixels, [across, PATCH_PIXELS, across, PATCH_PIXELS * 3], False)
    patches = ops.reshape(ops.transpose(grid, [0, 2, 1, 3]), [1, across * across, -1], False)
    kernel = build.tensor("embeddings.patch_embedding.weight").transpose(0, 2, 3, 1)
    kernel = kernel.reshape(WIDTH, -1)
    # Scaling the bytes to -1..1 is folded into the patch embedding.
    bias = build.tensor("embeddings.patch_embedding.bias") - kernel.sum(axis=1)
    x = exact_linear("patches", ops.convert(patches, "f32"), kernel / np.float32(127.5), bias)
    x = ops.add(x, build.tensor("embeddings.position_embedding.weight"))
    for number in range(LAYERS):
        x = build.layer(number, x)
    return _finish(build.pool(build.norm("post_layernorm", x)), pixels)


def build_text_tower(weights_file: Path, linear: Linear) -> Any:
    """Map one text's 64 rows of the token table to a unit vector."""
    build = _Builder(weights_file, "text_model", linear)
    tokens = ops.parameter([1, TEXT_TOKENS, WIDTH], np.float32)
    x = ops.add(tokens, build.tensor("embeddings.position_embedding.weight"))
    for number in range(LAYERS):
        x = build.layer(number, x, last_token_only=number == LAYERS - 1)
    return _finish(build.dense("head", build.norm("final_layer_norm", x)), tokens)
