"""The extractors that the settings choose, loaded once a process."""

from functools import cache
from pathlib import Path

from scenesift.model.features.extractor import Encoder
from scenesift.model.features.features import Features
from scenesift.settings import Settings


def load_encoder(settings: Settings) -> Encoder:
    return _encoder(settings.model_folder, settings.cache)


def load_features(settings: Settings) -> Features:
    from scenesift.model.features.classic import ClassicDescriptors

    is_classic = settings.detector_features == "classic"
    return Features(load_encoder(settings), ClassicDescriptors(), train_on_classic=is_classic)


@cache
def _encoder(model_folder: Path | None, cache_folder: Path) -> Encoder:
    from scenesift.model.features.siglip import SigLip

    return SigLip(model_folder, cache_folder)
