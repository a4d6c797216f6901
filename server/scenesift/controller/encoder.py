"""The encoder that the settings choose, loaded once a process."""

from functools import cache
from pathlib import Path

from scenesift.model.features.extractor import Encoder
from scenesift.settings import Settings


def load_encoder(settings: Settings) -> Encoder:
    return _encoder(settings.model_folder, settings.cache)


@cache
def _encoder(model_folder: Path | None, cache_folder: Path) -> Encoder:
    from scenesift.model.features.siglip import SigLip

    return SigLip(model_folder, cache_folder)
