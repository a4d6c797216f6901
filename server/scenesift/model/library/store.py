"""The files beside the database: originals and thumbnails by content hash."""

import os
import secrets
import shutil
from contextlib import suppress
from io import BytesIO
from typing import BinaryIO, Literal, cast

from fsspec.core import url_to_fs

from scenesift.errors import InvalidInputError, NotFoundError

_COPY_BYTES = 1024**2

Kind = Literal["originals", "thumbnails"]


class Store:
    def __init__(self, url: str) -> None:
        try:
            self.files, self.root = url_to_fs(url)
        except (ImportError, ValueError) as error:
            raise InvalidInputError(f"Cannot use SCENESIFT_STORAGE_URL: {error}") from error

    def _path(self, kind: Kind, sha256: str) -> str:
        return f"{self.root}/{kind}/{sha256[:2]}/{sha256}"

    def put(self, sha256: str, original: BinaryIO, thumbnail: bytes) -> None:
        """Return once both files would survive a power cut."""
        self._write(self._path("thumbnails", sha256), BytesIO(thumbnail))
        self._write(self._path("originals", sha256), original)

    def _write(self, path: str, content: BinaryIO) -> None:
        folder = path.rpartition("/")[0]
        if not self.files.exists(folder):
            self.files.makedirs(folder, exist_ok=True)
            self._sync_folder(folder.rpartition("/")[0])
        draft = f"{path}.{secrets.token_hex(4)}.part"
        content.seek(0)
        try:
            with self.files.open(draft, "wb") as file:
                shutil.copyfileobj(content, file, _COPY_BYTES)
                if self._is_local:
                    file.flush()
                    os.fsync(file.fileno())
            self.files.mv(draft, path)
        except OSError:
            with suppress(OSError):
                self.files.rm_file(draft)
            raise
        self._sync_folder(folder)

    @property
    def _is_local(self) -> bool:
        return "file" in self.files.protocol

    def _sync_folder(self, folder: str) -> None:
        # Windows cannot open a folder, and journals renames itself.
        if self._is_local and os.name == "posix":
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def has(self, sha256: str) -> bool:
        return all(self.files.exists(self._path(k, sha256)) for k in ("originals", "thumbnails"))

    def open(self, kind: Kind, sha256: str) -> BinaryIO:
        try:
            return cast(BinaryIO, self.files.open(self._path(kind, sha256), "rb"))
        except FileNotFoundError as error:
            raise NotFoundError(
                f"{kind}/{sha256[:2]}/{sha256} is missing from the store. Import the photo again."
            ) from error

    def read(self, kind: Kind, sha256: str) -> bytes:
        with self.open(kind, sha256) as file:
            return file.read()

    def remove(self, sha256: str) -> None:
        for kind in ("originals", "thumbnails"):
            with suppress(FileNotFoundError):
                self.files.rm_file(self._path(kind, sha256))
