"""Two caches of bounded size that drop what was used least recently."""

import os
from collections import OrderedDict
from collections.abc import Collection
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import Generic, TypeVar
from uuid import uuid4

T = TypeVar("T")

# Pruning lists the whole folder, so each round frees enough to last a while.
_PRUNE_TO = 0.8


def group_of(key: str) -> str:
    """Keys that are alike up to their first slash can be removed together."""
    group = key.partition("/")[0]
    return group if group.isalnum() else ""


class MemoryCache(Generic[T]):
    def __init__(self, limit_bytes: int) -> None:
        self.used_bytes = 0
        self._limit_bytes = limit_bytes
        self._entries: OrderedDict[str, tuple[T, int]] = OrderedDict()

    def get(self, key: str) -> T | None:
        if key not in self._entries:
            return None
        self._entries.move_to_end(key)
        return self._entries[key][0]

    def put(self, key: str, value: T, size_bytes: int) -> None:
        self.remove(key)
        self._entries[key] = value, size_bytes
        self.used_bytes += size_bytes
        while self.used_bytes > self._limit_bytes:
            _, (_, freed) = self._entries.popitem(last=False)
            self.used_bytes -= freed

    def remove(self, key: str) -> None:
        if key in self._entries:
            self.used_bytes -= self._entries.pop(key)[1]

    def remove_groups(self, groups: Collection[str]) -> None:
        for key in [key for key in self._entries if group_of(key) in groups]:
            self.remove(key)


class DiskCache:
    """Threads and processes may share the folder. A full or read-only disk only costs speed."""

    def __init__(self, folder: Path, limit_bytes: int) -> None:
        self._folder = folder
        self._limit_bytes = limit_bytes
        self._used_bytes: int | None = None
        self._lock = Lock()

    def get(self, key: str) -> bytes | None:
        path = self._path(key)
        try:
            data = path.read_bytes()
        except OSError:
            return None
        with suppress(OSError):
            os.utime(path)
        return data

    def put(self, key: str, data: bytes) -> None:
        unfinished = self._folder / f"{uuid4().hex}.part"
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            unfinished.write_bytes(data)
            with self._lock:
                unfinished.replace(self._path(key))
                if self._used_bytes is not None:
                    self._used_bytes += len(data)
                if self._used_bytes is None or self._used_bytes > self._limit_bytes:
                    self._used_bytes = self._prune()

    def remove(self, key: str) -> None:
        with suppress(OSError):
            self._path(key).unlink()

    def groups(self) -> set[str]:
        return {path.name.partition("-")[0] for path in self._folder.glob("*-*")}

    def remove_groups(self, groups: Collection[str]) -> None:
        for path in self._folder.glob("*-*") if groups else ():
            if path.name.partition("-")[0] in groups:
                with suppress(OSError):
                    path.unlink()

    def _path(self, key: str) -> Path:
        return self._folder / f"{group_of(key)}-{sha256(key.encode()).hexdigest()}"

    def _prune(self) -> int:
        """Measure the folder, thin it out if it is too large, and return what is left."""
        files = []
        for path in self._folder.iterdir():
            with suppress(OSError):
                status = path.stat()
                files.append((status.st_mtime_ns, status.st_size, path))
        used = sum(size for _, size, _ in files)
        if used > self._limit_bytes:
            for _, size, path in sorted(files):
                if used <= self._limit_bytes * _PRUNE_TO:
                    break
                path.unlink(missing_ok=True)
                used -= size
        return used
