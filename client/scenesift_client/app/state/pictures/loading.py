"""Loads thumbnails, previews and map tiles: from memory, else from disk, else from the server."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Generic, TypeVar

from scenesift_client.api import Client, ClientError, Photo, PictureKind
from scenesift_client.app.state.calls import Backend, Job, is_missing
from scenesift_client.app.state.pictures.cache import DiskCache, MemoryCache, group_of

Pixels = TypeVar("Pixels")
Picture = TypeVar("Picture")

LOADS_PER_VIEWER = 4
_RETRY_SECONDS = 3
_RETRY_MISSING_SECONDS = 60


@dataclass(frozen=True)
class Source:
    """A picture's name in the caches, and how to get it. Only a `stored` one goes to disk."""

    key: str
    fetch: Callable[[Client], bytes] = field(compare=False)
    stored: bool = True


def photo_source(photo: Photo, kind: PictureKind) -> Source:
    # Ids repeat between servers; the content hash does not. A video's frames share one hash.
    key = f"{photo.id}/{kind}/{photo.sha256}/{photo.offset_seconds}"
    return Source(key, lambda client: client.picture(photo.id, kind))


class Pictures(Generic[Pixels, Picture]):
    """Each viewer says what it wants now, so whatever scrolled away is never requested.

    `decode` runs in the background and raises ValueError for damaged data. `upload` runs on the
    UI thread and returns the picture with the memory it takes.
    """

    def __init__(
        self,
        backend: Backend,
        memory: MemoryCache[Picture],
        disk: DiskCache,
        decode: Callable[[bytes], Pixels],
        upload: Callable[[Pixels], tuple[Picture, int]],
    ) -> None:
        self._backend, self._memory, self._disk = backend, memory, disk
        self._decode, self._upload = decode, upload
        self._wanted: dict[str, tuple[dict[str, Source], Job]] = {}
        self._viewer_loading: dict[str, str] = {}
        self._retry_at: dict[str, float] = {}
        self._unwelcome: set[str] = set()

    def get(self, source: Source) -> Picture | None:
        return self._memory.get(source.key)

    def has_failed(self, source: Source) -> bool:
        return source.key in self._retry_at

    def want(self, viewer: str, sources: Iterable[Source], settled: Job) -> None:
        """Replace the viewer's list, most urgent first. `settled` runs after each load."""
        missing = {source.key: source for source in sources if self.get(source) is None}
        self._wanted[viewer] = missing, settled
        self._start_loads()

    def forget(self, photo: Photo) -> None:
        """Remove the photo's pictures from this device, even those that are on their way."""
        for kind in ("thumbnail", "preview"):
            self._disk.remove(photo_source(photo, kind).key)
        self.drop([photo.id])

    def stored_photos(self) -> set[int]:
        """List the photos that have pictures on the disk. This and `erase` are slow."""
        return {int(group) for group in self._disk.groups() if group.isdecimal()}

    def erase(self, photo_ids: Collection[int]) -> None:
        self._disk.remove_groups(set(map(str, photo_ids)))

    def drop(self, photo_ids: Collection[int]) -> None:
        """Remove photos' pictures from memory, and turn away those that are on their way."""
        groups = set(map(str, photo_ids))
        self._memory.remove_groups(groups)
        self._retry_at = {k: due for k, due in self._retry_at.items() if group_of(k) not in groups}
        for sources, _ in self._wanted.values():
            for key in [key for key in sources if group_of(key) in groups]:
                del sources[key]
        self._unwelcome.update(key for key in self._viewer_loading if group_of(key) in groups)

    def reload_tiles(self) -> None:
        self._memory.remove_groups({"tile"})
        for _, settled in list(self._wanted.values()):
            settled()

    def tick(self, now: float) -> None:
        """Try again what failed a while ago."""
        self._retry_at = {key: due for key, due in self._retry_at.items() if due > now}
        self._start_loads()

    def _start_loads(self) -> None:
        # The limit is per viewer, so that slow map tiles never hold up thumbnails.
        running = Counter(self._viewer_loading.values())
        for viewer, (sources, _) in self._wanted.items():
            for key, source in sources.items():
                if running[viewer] >= LOADS_PER_VIEWER:
                    break
                if key not in self._viewer_loading and key not in self._retry_at:
                    running[viewer] += 1
                    self._viewer_loading[key] = viewer
                    self._backend.call(
                        partial(self._load, source),
                        partial(self._arrive, key),
                        partial(self._fail, key),
                    )

    def _load(self, source: Source) -> Pixels:
        if stored := self._disk.get(source.key):
            with suppress(ValueError):
                return self._decode(stored)
        # What comes with no connection is on the device already, and may be out of date.
        from_device = self._backend.link.down
        data = source.fetch(self._backend.client)
        pixels = self._decode(data)
        if source.stored and not (from_device or self._backend.link.down):
            self._disk.put(source.key, data)
        return pixels

    def _arrive(self, key: str, pixels: Pixels) -> None:
        if not self._turn_away(key):
            self._memory.put(key, *self._upload(pixels))
            self._settle(key)

    def _fail(self, key: str, error: ClientError) -> None:
        if not self._turn_away(key):
            wait = _RETRY_MISSING_SECONDS if is_missing(error) else _RETRY_SECONDS
            self._retry_at[key] = time.monotonic() + wait
            self._settle(key)

    def _turn_away(self, key: str) -> bool:
        """Undo a load that was under way when its photo was forgotten."""
        if key not in self._unwelcome:
            return False
        self._unwelcome.remove(key)
        self._disk.remove(key)
        del self._viewer_loading[key]
        self._start_loads()
        return True

    def _settle(self, key: str) -> None:
        del self._viewer_loading[key]
        for sources, settled in list(self._wanted.values()):
            if key in sources:
                if key not in self._retry_at:
                    del sources[key]
                settled()
        self._start_loads()
