"""A trained detector as the server runs, stores and shares it. It needs no scikit-learn."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from scenesift.errors import InvalidInputError
from scenesift.model.learning.scorers import (
    Blend,
    Committee,
    Intervals,
    Kernel,
    Linear,
    Member,
    Scaling,
    Scorer,
    floats,
)
from scenesift.model.learning.words import Floats

FORMAT_VERSION = 1
MAX_BYTES = 8 * 2**20
MAX_LOGIT = 30
# Log-odds past this are squeezed toward the limit, which keeps their order.
_EXACT_LOGIT = 10
# These bound the time and memory that a detector from elsewhere can take to score a photo.
_MAX_MEMBERS, _MAX_SIDE, _MAX_INTERVALS, _MAX_VALUE = 16, 8192, 64, 1e12
# This many photos stay in the processor's cache from one step to the next.
_BATCH = 512

_KINDS: dict[str, type[Scorer]] = {
    "linear": Linear,
    "kernel": Kernel,
    "intervals": Intervals,
    "blend": Blend,
}
_Arrays: TypeAlias = dict[str, NDArray[Any]]
_Part = TypeVar("_Part", bound=Scorer | Scaling)


@dataclass(frozen=True, eq=False)
class TrainedDetector:
    dimensions: int
    committee: Committee
    calibration: Linear

    def logits(self, vectors: Floats) -> Floats:
        """Return each photo's log-odds, within ±30. It matches where they are positive."""
        raw = np.empty(len(vectors), np.float32)
        with np.errstate(all="ignore"):
            for start in range(0, len(vectors), _BATCH):
                batch = slice(start, start + _BATCH)
                raw[batch] = self.committee.score(floats(vectors[batch]))
        return self.calibrated(raw)

    def calibrated(self, scores: Floats) -> Floats:
        """Turn the committee's scores into log-odds."""
        with np.errstate(all="ignore"):
            odds = self.calibration.score(scores[:, None])
        odds = np.nan_to_num(odds, nan=-np.inf).clip(-1e9, 1e9)
        exact = odds.clip(-_EXACT_LOGIT, _EXACT_LOGIT)
        excess = odds - exact
        return floats(exact + excess / (1 + np.abs(excess) / (MAX_LOGIT - _EXACT_LOGIT)))

    def to_bytes(self) -> bytes:
        """Return the detector's arrays in the safetensors format."""
        members = self.committee.members
        arrays = {"header": np.array([FORMAT_VERSION, self.dimensions, len(members)], np.int64)}
        arrays |= _flatten("calibration", self.calibration)
        arrays |= _flatten("chair", self.committee.chair)
        for number, member in enumerate(members):
            arrays |= _flatten(str(number), member.scorer)
            if member.scaling:
                arrays |= _flatten(str(number), member.scaling)
        return save(arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read what `to_bytes` wrote, or raise `InvalidInputError`."""
        if len(data) > MAX_BYTES:
            raise InvalidInputError(f"A detector is at most {MAX_BYTES // 2**20} MB.")
        try:
            return cls._from_arrays(load(bytes(data)))
        except (SafetensorError, LookupError, TypeError, ValueError) as error:
            raise InvalidInputError("The detector is damaged, or is not a detector.") from error

    @classmethod
    def _from_arrays(cls, arrays: _Arrays) -> Self:
        header = arrays.pop("header")
        _require(header.dtype == np.int64 and header.ndim == 1)
        if header[0] != FORMAT_VERSION:
            raise InvalidInputError(
                f"The detector is in format {header[0]}, and this version of SceneSift reads "
                f"format {FORMAT_VERSION}."
            )
        _, dimensions, count = header.tolist()
        _require(0 < dimensions <= _MAX_SIDE and count <= _MAX_MEMBERS)
        for name, array in arrays.items():
            _require(array.dtype == (np.int64 if name.endswith(".columns") else np.float32))
            _require(max(array.shape, default=0) <= _MAX_SIDE)
            _require(bool((np.abs(array) <= _MAX_VALUE).all()))
            _require(not name.endswith(".edges") or len(array) < _MAX_INTERVALS)
        members = tuple(
            Member(_take_scorer(arrays, str(number)), _take(arrays, str(number), Scaling))
            for number in range(count)
        )
        committee = Committee(members, _take_scorer(arrays, "chair"))
        calibration = _take(arrays, "calibration", Linear)
        if calibration is None or arrays:
            raise ValueError("Arrays are missing or left over.")
        _require(committee.fits(dimensions) and calibration.fits(1))
        return cls(dimensions, committee, calibration)


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("An array has the wrong type, shape or values.")


def _keys(owner: str, kind: type[Any]) -> dict[str, str]:
    label = next((name for name, each in _KINDS.items() if each is kind), "scaling")
    return {field.name: f"{owner}.{label}.{field.name}" for field in fields(kind)}


def _flatten(owner: str, part: Scorer | Scaling) -> _Arrays:
    keys = _keys(owner, type(part))
    return {key: np.array(getattr(part, field), order="C") for field, key in keys.items()}


def _take(arrays: _Arrays, owner: str, kind: type[_Part]) -> _Part | None:
    keys = _keys(owner, kind)
    if not arrays.keys() >= set(keys.values()):
        return None
    build: Callable[..., _Part] = kind
    return build(**{field: arrays.pop(key) for field, key in keys.items()})


def _take_scorer(arrays: _Arrays, owner: str) -> Scorer:
    (scorer,) = filter(None, (_take(arrays, owner, kind) for kind in _KINDS.values()))
    return scorer
