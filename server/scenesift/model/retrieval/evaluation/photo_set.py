"""A folder of photos with a labels.csv, and their vectors."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from scenesift.errors import UnreadableFileError
from scenesift.model.features.extractor import Extractor
from scenesift.model.learning.words import Floats
from scenesift.model.library.content.intake import check_size
from scenesift.model.library.content.vectors import STORED_TYPE
from scenesift.model.library.importing.catalogue import Catalogue
from scenesift.model.library.media import read_picture

_BATCH = 16


@dataclass(frozen=True)
class LabelledPhoto:
    file: str
    sha256: str
    labels: dict[str, bool] = field(default_factory=dict)


def _why(error: OSError | ValueError | UnreadableFileError) -> str:
    return f"Cannot be read: {error.strerror}." if isinstance(error, OSError) else str(error)


class PhotoSet:
    """Copies of a file count once, as in a collection, so no photo is in two folds.

    `skipped` maps each file that cannot be used to the reason.
    """

    def __init__(self, folder: Path, catalogue: Catalogue) -> None:
        self._folder = folder
        self.skipped: dict[str, str] = {}
        photos: dict[str, LabelledPhoto] = {}
        for row in catalogue.rows:
            try:
                sha256 = self._hash(folder / row.file)
            except (OSError, ValueError, UnreadableFileError) as error:
                self.skipped[row.file] = _why(error)
            else:
                photos.setdefault(sha256, LabelledPhoto(row.file, sha256)).labels.update(row.labels)
        self.photos = list(photos.values())

    @staticmethod
    def _hash(path: Path) -> str:
        check_size(path.stat().st_size)
        if not path.is_file():
            raise UnreadableFileError("Not a file.")
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def labels(self, names: Sequence[str]) -> Floats:
        """Return photos by concepts: 1, 0 or NaN for unknown."""
        rows = [[photo.labels.get(name, np.nan) for name in names] for photo in self.photos]
        return np.array(rows, np.float32)

    def encode(self, extractor: Extractor, cache: Path, advance: Callable[[int], None]) -> Floats:
        """Return a row for each of `photos`, after dropping those that prove unreadable."""
        shelf = cache / "evaluation" / extractor.name
        shelf.mkdir(parents=True, exist_ok=True)
        rows: dict[str, bytes] = {}
        for start in range(0, len(self.photos), _BATCH):
            batch = self.photos[start : start + _BATCH]
            rows |= self._encode_batch(batch, extractor, shelf)
            advance(len(batch))
        self.photos = [photo for photo in self.photos if photo.sha256 in rows]
        stored = np.frombuffer(b"".join(rows[photo.sha256] for photo in self.photos), STORED_TYPE)
        return stored.reshape(-1, extractor.dimensions).astype(np.float32)

    def _encode_batch(
        self, batch: Sequence[LabelledPhoto], extractor: Extractor, shelf: Path
    ) -> dict[str, bytes]:
        rows, pictures = {}, {}
        for photo in batch:
            with suppress(FileNotFoundError):
                kept = (shelf / photo.sha256).read_bytes()
                # An interrupted run may have left half a vector.
                if len(kept) == extractor.dimensions * STORED_TYPE.itemsize:
                    rows[photo.sha256] = kept
                    continue
            try:
                with (self._folder / photo.file).open("rb") as file:
                    thumbnail = read_picture(file).thumbnail
                pictures[photo.sha256] = Image.open(BytesIO(thumbnail)).convert("RGB")
            except (OSError, UnreadableFileError) as error:
                self.skipped[photo.file] = _why(error)
        if pictures:
            encoded = extractor.encode_pictures(list(pictures.values())).astype(STORED_TYPE)
            for sha256, vector in zip(pictures, encoded, strict=True):
                rows[sha256] = vector.tobytes()
                (shelf / sha256).write_bytes(rows[sha256])
        return rows
