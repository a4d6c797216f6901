"""Street tiles from an XYZ server, fetched as OpenStreetMap's tile policy asks."""

import logging
import re
import threading
import time
from collections.abc import Callable
from importlib.metadata import version

import httpx

from scenesift.errors import InvalidInputError
from scenesift.lazy import once
from scenesift.view.tiles.disk_cache import DiskCache, Fetched
from scenesift.view.tiles.grid import MAX_ZOOM
from scenesift.view.tiles.source import Kind, Tile, TileSource, as_tile, fingerprint
from scenesift.view.tiles.streets import StreetSource

MIN_FRESH_SECONDS = 7 * 24 * 3600
TIMEOUT_SECONDS = 5.0
PAUSE_SECONDS = 30
MAX_PARALLEL_FETCHES = 4
# Replies about one tile. Any other failure is taken to be about the whole server.
_NO_SUCH_TILE = (204, 400, 404, 410, 500)

logger = logging.getLogger(__name__)


class RemoteTiles(StreetSource):
    """The URL may hold a key, so no message or attribute here repeats more than its host."""

    max_zoom = MAX_ZOOM

    def __init__(
        self,
        kind: Kind,
        template: str,
        attribution: str | None,
        overview: TileSource,
        cache: DiskCache,
        clock: Callable[[], float] = time.time,
    ) -> None:
        super().__init__(overview)
        self._host = _check_template(template)
        self.kind, self.attribution = kind, attribution or self._host
        self.version = fingerprint(template)
        self._template, self._cache, self._clock = template, cache, clock
        self._client = once(_make_client)
        self._slots = threading.Semaphore(MAX_PARALLEL_FETCHES)
        self._pause_lock = threading.Lock()
        self._paused_until: float | None = None

    def _find(self, z: int, x: int, y: int) -> Tile | None:
        key = f"{self.version}/{z}/{x}/{y}"
        held = self._cache.get(key)
        if not held or held.fresh_until < self._clock():
            with self._slots:
                url = self._template.format(z=z, x=x, y=y)
                fetched = self._fetch(url, held) if self._may_ask() else None
            if fetched:
                self._cache.put(key, fetched)
                held = fetched
        return as_tile(held.data) if held else None

    def _may_ask(self) -> bool:
        """After a failure, let one request through in each pause to see if the server is back."""
        with self._pause_lock:
            if self._paused_until is None:
                return True
            if self._clock() < self._paused_until:
                return False
            self._paused_until = self._clock() + PAUSE_SECONDS
            return True

    def _fetch(self, url: str, held: Fetched | None) -> Fetched | None:
        headers = {"If-None-Match": held.etag} if held and held.etag else {}
        try:
            reply = self._client().get(url, headers=headers)
        except httpx.HTTPError as error:
            self._pause(type(error).__name__)
            return None

        max_age = re.search(r"max-age=(\d{1,9})", reply.headers.get("Cache-Control", ""))
        fresh_until = self._clock() + max(MIN_FRESH_SECONDS, int(max_age[1]) if max_age else 0)
        if reply.status_code == 304 and held:
            fetched = held._replace(fresh_until=fresh_until)
        elif reply.status_code == 200 and as_tile(reply.content):
            fetched = Fetched(reply.content, reply.headers.get("ETag"), fresh_until)
        elif reply.status_code in _NO_SUCH_TILE:
            fetched = None
        else:
            # A refusal, an overloaded server, or the sign-in page of a Wi-Fi network.
            self._pause(f"status {reply.status_code} without a map tile")
            return None
        with self._pause_lock:
            self._paused_until = None
        return fetched

    def _pause(self, cause: str) -> None:
        with self._pause_lock:
            if self._paused_until is None:
                logger.warning("No street tiles from %s for now: %s.", self._host, cause)
            self._paused_until = self._clock() + PAUSE_SECONDS


def _make_client() -> httpx.Client:
    agent = f"SceneSift/{version('scenesift')} (self-hosted photo search for disaster response)"
    return httpx.Client(
        headers={"User-Agent": agent}, timeout=TIMEOUT_SECONDS, follow_redirects=True
    )


def _check_template(template: str) -> str:
    """Return the template's host."""
    if missing := [name for name in ("{z}", "{x}", "{y}") if name not in template]:
        raise InvalidInputError(f"The URL in SCENESIFT_TILES lacks {', '.join(missing)}.")
    example = re.sub(r"\{[zxy]\}", "0", template)
    if "{" in example or "}" in example:
        raise InvalidInputError(
            "The URL in SCENESIFT_TILES has a placeholder other than {z}, {x} and {y}."
        )
    try:
        url = httpx.URL(example)
    except httpx.InvalidURL:
        raise InvalidInputError("The URL in SCENESIFT_TILES is malformed.") from None
    if url.scheme not in ("http", "https") or not url.host:
        raise InvalidInputError("The URL in SCENESIFT_TILES needs http:// or https:// and a host.")
    return url.host
