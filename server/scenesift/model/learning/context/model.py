"""Context as the server runs and stores it. It needs no scikit-learn."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from scenesift.errors import InvalidInputError
from scenesift.model.learning.scorers import Indices, floats
from scenesift.model.learning.words import Floats

FORMAT_VERSION = 1
# However many answers agree, they move a concept's log-odds no further than this.
MAX_SHIFT = 6


def probabilities(logits: Floats) -> Floats:
    return floats(1 / (1 + np.exp(-logits.clip(-40, 40))))


@dataclass(frozen=True, eq=False)
class Context:
    """Arrays of photos by concepts go in and out. An answer is 1, 0 or NaN for unknown.

    `slope` and `bias` correct each detector's log-odds, and `interest` weighs its mistakes. An
    answer's surprise is how far it is from the corrected probability, and `links[j, i]` is how far
    a surprise about the concept `linked[j]` moves the log-odds of `linked[i]`. The rest are the
    parameters of Jiang et al., with a λ of 0 wherever their gate is shut.
    """

    slope: Floats
    bias: Floats
    interest: Floats
    linked: Indices
    links: Floats
    lambdas: Floats
    theta: Floats
    gamma: Floats
    eta: Floats
    beta: Floats

    @classmethod
    def independent(cls, concepts: int) -> Self:
        """With no labels, answers move nothing and the least certain concept is asked first."""
        ones, zeros = np.ones(concepts, np.float32), np.zeros(concepts, np.float32)
        unlinked = np.empty(0, np.int64), np.empty((0, 0), np.float32)
        return cls(ones, zeros, ones, *unlinked, zeros, floats(1), floats(0), floats(0), floats(0))

    @property
    def concepts(self) -> int:
        return len(self.slope)

    def update(self, logits: Floats, answers: Floats) -> Floats:
        """Return the log-odds given the answers. The answered cells are left as they were."""
        return floats(logits + self._shifts(logits, answers))

    def worth(self, logits: Floats, answers: Floats) -> Floats:
        """Return the chance that each concept is now called wrongly, times its interest.

        An answered concept is worth -inf.
        """
        shifts = self._shifts(logits, answers)
        believed = self.slope * logits + self.bias + shifts
        doubt = probabilities(np.where(logits + shifts > 0, -believed, believed))
        return floats(np.where(np.isnan(answers), self.interest * doubt, -np.inf))

    def _shifts(self, logits: Floats, answers: Floats) -> Floats:
        unknown = np.isnan(answers)
        told = np.flatnonzero((~unknown[:, self.linked]).any(axis=0))
        sources = self.linked[told]
        expected = probabilities(self.slope[sources] * logits[:, sources] + self.bias[sources])
        surprises = np.where(unknown[:, sources], 0, answers[:, sources] - expected)
        shifts = np.zeros(logits.shape, np.float32)
        shifts[:, self.linked] = (surprises @ self.links[told]).clip(-MAX_SHIFT, MAX_SHIFT)
        return floats(shifts * unknown)

    def to_bytes(self) -> bytes:
        """Return the arrays in the safetensors format."""
        arrays = {each.name: np.array(getattr(self, each.name), order="C") for each in fields(self)}
        return save(arrays | {"version": np.array(FORMAT_VERSION)})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read what `to_bytes` wrote, or raise `InvalidInputError`."""
        try:
            arrays = load(bytes(data))
            if (version := int(arrays.pop("version"))) != FORMAT_VERSION:
                raise InvalidInputError(
                    f"The context model is in format {version}, and this version of SceneSift "
                    f"reads format {FORMAT_VERSION}."
                )
            return cls(**arrays)
        except (SafetensorError, LookupError, TypeError) as error:
            raise InvalidInputError("The context model is damaged.") from error
