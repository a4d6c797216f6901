"""The files beside the database: originals by content hash, and thumbnails by picture key."""

import os
import secrets
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, BinaryIO, Literal, Self, cast

from fsspec.core import url_to_fs

from scenesift.errors import InvalidInputError, NotFoundError

Kind = Literal["originals", "thumbnails"]


@dataclass(frozen=True)
class Entry:
    path: str
    size_bytes: int
    age: timedelta

    @classmethod
    def of(cls, info: Mapping[str, Any]) -> Self:
        written = info["mtime"] if "mtime" in info else info["LastModified"].timestamp()
        return cls(info["name"], info["size"], timedelta(seconds=time.time() - written))


class Store:
    def __init__(self, url: str) -> None:
        self.files: Any
        self.is_local = not url.startswith("s3://")
        if not self.is_local:
            from scenesift.model.library.storage.bucket import Bucket

            self.files, self.root = Bucket(), url.removeprefix("s3://").strip("/")
        elif "://" in url.removeprefix("file://"):
            raise InvalidInputError("SCENESIFT_STORAGE_URL must be a folder or s3://BUCKET/PREFIX.")
        else:
            self.files, self.root = url_to_fs(url)

    def _path(self, kind: Kind, key: str) -> str:
        return f"{self.root}/{kind}/{key[:2]}/{key}"

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """Lend a local path for a large file, from which `put` can take it without a copy."""
        if not self.is_local:
            with tempfile.TemporaryDirectory() as temporary:
                yield Path(temporary, "draft")
            return
        folder = Path(self.root, "drafts")
        folder.mkdir(parents=True, exist_ok=True)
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
        if not self.is_local:
            self.files.upload_whole(path, content, on_progress)
            return
        folder = Path(path).parent
        if not folder.exists():
            folder.mkdir(parents=True, exist_ok=True)
            sync_folder(folder.parent)
        is_draft = isinstance(content, Path)
        with nullcontext(content) if isinstance(content, Path) else self.draft() as draft:
            with draft.open("r+b" if is_draft else "wb") as file:
                if isinstance(content, bytes):
                    file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        sync_folder(folder)

    def write_unsynced(self, path: str, content: bytes) -> None:
        """For what can be made again: readers see all of it or none, but a power cut may not."""
        if not self.is_local:
            self.files.pipe_file(path, content)
            return
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with self.draft() as draft:
            draft.write_bytes(content)
            draft.replace(path)

    def has(self, sha256: str, *picture_keys: str) -> bool:
        """Whether this original and these thumbnails are all there."""
        thumbnails = [self._path("thumbnails", key) for key in picture_keys]
        # A catalogue asks this of every file, and fsspec takes several times as long.
        exists = os.path.exists if self.is_local else self.files.exists
        return all(map(exists, [self._path("originals", sha256), *thumbnails]))

    def open(self, kind: Kind, key: str) -> BinaryIO:
        path = self._path(kind, key)
        try:
            # An export opens thousands, and fsspec's wrapper costs more than the read.
            return Path(path).open("rb") if self.is_local else cast(BinaryIO, self.files.open(path))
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
        return path if self.is_local and path.is_file() else None

    def remove_thumbnail(self, picture_key: str) -> None:
        with suppress(FileNotFoundError):
            self.files.rm_file(self._path("thumbnails", picture_key))

    def remove(self, sha256: str) -> None:
        """Remove an original with its thumbnail, or with those of all its frames."""
        with suppress(FileNotFoundError):
            self.files.rm_file(self._path("originals", sha256))
        self.remove_thumbnail(sha256)
        folder, prefix = self._path("thumbnails", sha256).rpartition("/")[0], f"{sha256}-"
        if self.is_local:
            frames = [path.name for path in Path(folder).glob(f"{prefix}*")]
        else:
            frames = [path.rpartition("/")[2] for path in self.files.find(folder, prefix=prefix)]
        for key in frames:
            self.remove_thumbnail(key)

    def list_files(self, folder: str) -> list[Entry]:
        try:
            found = self.files.ls(f"{self.root}/{folder}", detail=True)
        except FileNotFoundError:
            return []
        return [Entry.of(each) for each in found if each["type"] == "file"]


def sync_folder(folder: Path) -> None:
    # Windows cannot open a folder, and journals renames itself.
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
