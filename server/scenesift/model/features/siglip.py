"""The SigLIP 2 encoder, run in the fastest precision that this machine gets right."""

import hashlib
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, TypeVar

import numkong
import numpy as np
from PIL import Image
from safetensors import safe_open
from sentencepiece import SentencePieceProcessor

from scenesift.lazy import once
from scenesift.model.features.layers import (
    Floats,
    Linear,
    StaticLinear,
    by_convolution,
    by_matrix,
    dynamic_linear,
    exact_linear,
    tokenwise_linear,
)
from scenesift.model.features.runtime import ov
from scenesift.model.features.towers import (
    SIDE_PIXELS,
    TEXT_TOKENS,
    WIDTH,
    build_picture_tower,
    build_text_tower,
)
from scenesift.model.features.weights import REVISION, find_model

RANGES_FILE = Path(__file__).with_name("activation_ranges.npz")
# Rounding alone stays above this; a processor whose 8-bit sums overflow falls far below it.
LOWEST_COSINE = 0.96

T = TypeVar("T")

_END_TOKEN, _PADDING_TOKEN = 1, 0
_FLOAT32 = {"INFERENCE_PRECISION_HINT": "f32"}
_PRECISIONS: dict[str, tuple[Callable[[], Linear], dict[str, str]]] = {
    "static": (lambda: StaticLinear(np.load(RANGES_FILE), by_matrix, dynamic_linear), {}),
    "convolved": (lambda: StaticLinear(np.load(RANGES_FILE), by_convolution, tokenwise_linear), {}),
    "tokenwise": (lambda: tokenwise_linear, _FLOAT32),
    "dynamic": (lambda: dynamic_linear, _FLOAT32 | {"DYNAMIC_QUANTIZATION_GROUP_SIZE": "128"}),
    "f32": (lambda: exact_linear, _FLOAT32),
}


def _has_plain_avx2() -> bool:
    """Say whether this is an x86 processor with neither VNNI nor AVX-512, as many laptops are."""
    has = numkong.get_capabilities()
    return has["haswell"] and not (has["alder"] or has["skylake"])


class _Tower:
    """A compiled graph that threads may share."""

    def __init__(self, graph: Any, options: dict[str, str]) -> None:
        # Pinned threads would put a worker and a server on the same core.
        self._compiled = ov.Core().compile_model(
            graph, "CPU", options | {"ENABLE_CPU_PINNING": "NO"}
        )
        streams = int(self._compiled.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS"))
        self._local, self._threads = threading.local(), ThreadPoolExecutor(streams)

    def map(self, prepare: Callable[[T], Any], items: Sequence[T]) -> Floats:
        rows = self._threads.map(lambda item: self(prepare(item)), items)
        return np.array(list(rows), np.float32).reshape(-1, WIDTH)

    def __call__(self, source: Any) -> Floats:
        if not hasattr(self._local, "request"):
            self._local.request = self._compiled.create_infer_request()
        return np.asarray(self._local.request.infer(source)[0], np.float32)


def to_pixels(picture: Image.Image) -> Any:
    return np.array(picture.convert("RGB").resize((SIDE_PIXELS,) * 2, Image.Resampling.BILINEAR))


def _test_pictures() -> list[Any]:
    """Make blurred patches of colour at a few scales."""
    random = np.random.default_rng(0)
    cells = [random.integers(0, 256, (side, side, 3), np.uint8) for side in (3, 6, 12, 24)]
    return [to_pixels(Image.fromarray(cell)) for cell in cells]


class SigLip:
    """Loads each tower on first use. `precision` overrides the choice made for this machine."""

    name = f"siglip2-base-patch16-224@{REVISION[:7]}"
    dimensions = WIDTH

    def __init__(
        self, model_folder: Path | None, cache_folder: Path, precision: str | None = None
    ) -> None:
        self._files = once(lambda: find_model(model_folder))
        self._cache = cache_folder / self.name
        self._precision = precision
        self.centre: Floats = np.load(RANGES_FILE)["centre"]
        self._picture_tower = once(self._load_picture_tower)
        self._text_tower = once(self._load_text_tower)
        self._tokenizer = once(lambda: SentencePieceProcessor(str(self._files().tokenizer)))
        self._weights: Callable[[], Any] = once(lambda: safe_open(self._files().weights, "np"))

    def encode_pictures(self, pictures: Sequence[Image.Image]) -> Floats:
        return self._picture_tower().map(to_pixels, pictures)

    def encode_texts(self, texts: Sequence[str], *, keep: bool = False) -> Floats:
        saved = self._cache_file("texts", self._precision, *texts)
        if keep and saved.exists():
            return np.frombuffer(saved.read_bytes(), np.float32).reshape(-1, WIDTH)
        vectors = self._text_tower().map(self._embed, texts)
        if keep:
            self._save(saved, vectors.tobytes())
        return vectors

    def _embed(self, text: str) -> Floats:
        tokens = [*self._tokenizer().encode(text.lower())[: TEXT_TOKENS - 1], _END_TOKEN]
        tokens += [_PADDING_TOKEN] * (TEXT_TOKENS - len(tokens))
        # The 786 MB table stays memory-mapped, and only these rows are read.
        table = self._weights().get_slice("text_model.embeddings.token_embedding.weight")
        return np.stack([table[token : token + 1] for token in tokens], axis=1)

    def _load_picture_tower(self) -> _Tower:
        precisions = "convolved" if _has_plain_avx2() else "static", "dynamic"
        aim = {"PERFORMANCE_HINT": "THROUGHPUT"}
        return self._fastest(build_picture_tower, precisions, _test_pictures, aim)

    def _load_text_tower(self) -> _Tower:
        def samples() -> list[Any]:
            return [self._embed(text) for text in ("flood", "two people in a red boat at night")]

        precision = "tokenwise" if _has_plain_avx2() else "dynamic"
        # A phrase is encoded in two wordings, side by side.
        return self._fastest(build_text_tower, [precision], samples, {"NUM_STREAMS": "2"})

    def _fastest(
        self,
        build: Callable[[Path, Linear], Any],
        precisions: Sequence[str],
        samples: Callable[[], list[Any]],
        aim: dict[str, str],
    ) -> _Tower:
        """Compile the first precision that agrees with float32 here, and remember which."""

        def compile_as(precision: str) -> _Tower:
            linear, options = _PRECISIONS[precision]
            graph = build(self._files().weights, linear())
            return _Tower(graph, options | aim)

        if self._precision:
            return compile_as(self._precision)
        processor = ov.Core().get_property("CPU", "FULL_DEVICE_NAME")
        verdict = self._cache_file("precision", *precisions, processor, ov.get_version())
        if verdict.exists():
            return compile_as(verdict.read_text())
        chosen, tower = "f32", compile_as("f32")
        expected = [(sample, tower(sample)) for sample in samples()]
        for precision in precisions:
            fast = compile_as(precision)
            if all(fast(sample) @ vector >= LOWEST_COSINE for sample, vector in expected):
                chosen, tower = precision, fast
                break
        self._save(verdict, chosen.encode())
        return tower

    def _cache_file(self, kind: str, *key: object) -> Path:
        return self._cache / f"{kind}-{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}"

    def _save(self, path: Path, content: bytes) -> None:
        self._cache.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=self._cache, delete=False) as draft:
            draft.write(content)
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(path)
