"""The extractors that a collection is run with."""

from dataclasses import dataclass

from scenesift.model.features.extractor import Encoder, Extractor


@dataclass(frozen=True)
class Features:
    """Words always need the encoder. Detectors are trained on it, or on the classic descriptors."""

    encoder: Encoder
    classic: Extractor
    train_on_classic: bool

    @property
    def for_training(self) -> Extractor:
        return self.classic if self.train_on_classic else self.encoder

    @property
    def stored(self) -> list[Extractor]:
        """The extractors that every photo is run through."""
        return [self.encoder, self.classic] if self.train_on_classic else [self.encoder]

    def named(self, name: str) -> Extractor:
        return {each.name: each for each in (self.encoder, self.classic)}[name]
