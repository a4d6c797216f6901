"""The files beside the database: originals by content hash, and thumbnails by picture key."""

import os
import secrets
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, Literal, cast

from fsspec.core import url_to_fs

from scenesift.errors import InvalidInputError, NotFoundError

_COPY_BYTES = 4 * 1024**2
_ABANDONED_DRAFT_SECONDS = 24 * 3600

Kind = Literal["originals", "thumbnails"]


class Store:
    def __init__(self, url: str) -> None:
        try:
            self.files, self.root = url_to_fs(url)
        except (ImportError, ValueError) as error:
            raise InvalidInputError(f"Cannot use SCENESIFT_STORAGE_URL: {error}") from error

    def _path(self, kind: Kind, key: str) -> str:
        return f"{self.root}/{kind}/{key[:2]}/{key}"

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """Lend a local path for a large file, from which `put` can take it without a copy."""
        if not self._is_local:
            with tempfile.TemporaryDirectory() as temporary:
                yield Path(temporary, "draft")
            return
        folder = Path(self.root, "drafts")
        folder.mkdir(parents=True, exist_ok=True)
        # A process that was killed leaves its draft behind.
        for old in folder.iterdir():
            with suppress(FileNotFoundError):
                if time.time() - old.stat().st_mtime > _ABANDONED_DRAFT_SECONDS:
                    old.unlink()
        path = folder / secrets.token_hex(8)
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def put(
        self,
        kind: Kind,
        key: str,
        content: bytes | Path,
        on_progress: Callable[[], None] = lambda: None,
    ) -> None:
        """Return once the file would survive a power cut. A path is a `draft`, and is used up."""
        path = self._path(kind, key)
        folder = path.rpartition("/")[0]
        if not self.files.exists(folder):
            self.files.makedirs(folder, exist_ok=True)
            self._sync_folder(folder.rpartition("/")[0])
        is_in_place = isinstance(content, Path) and self._is_local
        part = str(content) if is_in_place else f"{path}.{secrets.token_hex(4)}.part"
        try:
            with self.files.open(part, "r+b" if is_in_place else "wb") as file:
                if not is_in_place:
                    _copy(content, file, on_progress)
                if self._is_local:
                    file.flush()
                    os.fsync(file.fileno())
            self.files.mv(part, path)
        except OSError:
            with suppress(OSError):
                self.files.rm_file(part)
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

    def has(self, sha256: str, *picture_keys: str) -> bool:
        """Whether this original and these thumbnails are all there."""
        thumbnails = [self._path("thumbnails", key) for key in picture_keys]
        # A catalogue asks this of every file, and fsspec takes several times as long.
        exists = os.path.exists if self._is_local else self.files.exists
        return all(map(exists, [self._path("originals", sha256), *thumbnails]))

    def open(self, kind: Kind, key: str) -> BinaryIO:
        try:
            return cast(BinaryIO, self.files.open(self._path(kind, key), "rb"))
        except FileNotFoundError as error:
            raise NotFoundError(
                f"{kind}/{key[:2]}/{key} is missing from the store. Import the photo again."
            ) from error

    def read(self, kind: Kind, key: str) -> bytes:
        with self.open(kind, key) as file:
            return file.read()

    def local_original(self, sha256: str) -> Path | None:
        """Return the original's path, if it is on this machine's own file system."""
        path = Path(self._path("originals", sha256))
        return path if self._is_local and path.is_file() else None

    def remove_thumbnail(self, picture_key: str) -> None:
        with suppress(FileNotFoundError):
            self.files.rm_file(self._path("thumbnails", picture_key))

    def remove(self, sha256: str) -> None:
        """Remove an original with its thumbnail, or with those of all its frames."""
        with suppress(FileNotFoundError):
            self.files.rm_file(self._path("originals", sha256))
        self.remove_thumbnail(sha256)
        with suppress(FileNotFoundError):
            folder = self._path("thumbnails", sha256).rpartition("/")[0]
            for path in self.files.ls(folder, detail=False, refresh=True):
                if (key := path.rpartition("/")[2]).startswith(f"{sha256}-") and "." not in key:
                    self.remove_thumbnail(key)


def _copy(content: bytes | Path, target: BinaryIO, on_progress: Callable[[], None]) -> None:
    with BytesIO(content) if isinstance(content, bytes) else content.open("rb") as source:
        while chunk := source.read(_COPY_BYTES):
            target.write(chunk)
            on_progress()
