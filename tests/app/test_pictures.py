import os
import time
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenesift_client.api import RefusedError, UnreachableError
from scenesift_client.app.state.pictures.cache import DiskCache, MemoryCache
from scenesift_client.app.state.pictures.loading import (
    LOADS_PER_VIEWER,
    Pictures,
    Source,
    photo_source,
)
from tests.app.fakes import Network, make_photo


@given(st.lists(st.tuples(st.sampled_from("abcdef"), st.integers(1, 150))))
def test_memory_stays_within_its_limit(entries):
    cache = MemoryCache(100)
    for key, size in entries:
        cache.put(key, size, size)

    assert cache.used_bytes == sum(cache.get(key) or 0 for key in "abcdef") <= 100


def test_memory_drops_what_was_used_longest_ago():
    cache = MemoryCache(2)
    cache.put("a", "A", 1)
    cache.put("b", "B", 1)
    cache.get("a")
    cache.put("c", "C", 1)

    assert [cache.get(key) for key in "abc"] == ["A", None, "C"]


def test_disk_drops_what_was_used_longest_ago_even_after_a_restart(tmp_path):
    earlier = DiskCache(tmp_path, 1000)
    for key in "abc":
        earlier.put(key, bytes(300))
    for path in tmp_path.iterdir():
        os.utime(path, (0, 0))

    cache = DiskCache(tmp_path, 1000)
    cache.get("a")
    cache.put("d", bytes(300))

    assert [key for key in "abcd" if cache.get(key)] == ["a", "d"]


def test_an_unusable_cache_folder_is_no_error(tmp_path):
    (tmp_path / "file").touch()
    cache = DiskCache(tmp_path / "file" / "cache", 1000)

    cache.put("a", b"picture")

    assert cache.get("a") is None


def test_photos_are_cached_by_content_as_well_as_id():
    def key(number, sha256, kind="thumbnail"):
        return photo_source(make_photo(number, sha256=sha256), kind).key

    assert len({key(1, "aa"), key(1, "bb"), key(1, "aa", "preview")}) == 3


class Loader:
    def __init__(self, folder):
        self.network = Network(client=None)
        self.disk = DiskCache(folder, 10_000)
        self.fetched = []
        self.error = None
        self.pictures = Pictures(
            self.network.backend, MemoryCache(100), self.disk, bytes.decode, lambda text: (text, 1)
        )

    def source(self, key):
        def fetch(_):
            self.fetched.append(key)
            if self.error:
                raise self.error
            return key.upper().encode()

        return Source(key, fetch)

    def want(self, keys, viewer="grid"):
        self.pictures.want(viewer, map(self.source, keys), lambda: None)

    def load(self, key):
        self.want([key])
        self.network.deliver()
        return self.pictures.get(self.source(key))


def test_the_server_is_asked_only_for_what_neither_cache_holds(tmp_path):
    loader = Loader(tmp_path)
    assert [loader.load("a"), loader.load("a")] == ["A", "A"]
    assert loader.fetched == ["a"]

    restarted = Loader(tmp_path)
    assert (restarted.load("a"), restarted.fetched) == ("A", [])


def test_a_damaged_cache_file_is_fetched_again_and_mended(tmp_path):
    loader = Loader(tmp_path)
    loader.disk.put("a", b"\xff")

    assert (loader.load("a"), loader.disk.get("a")) == ("A", b"A")


def test_pictures_that_scrolled_away_are_never_requested(tmp_path):
    loader = Loader(tmp_path)
    loader.want("abcdefghij")
    loader.want("yz")
    loader.network.deliver()

    assert loader.fetched == [*"abcdefghij"[:LOADS_PER_VIEWER], "y", "z"]


def test_slow_tiles_do_not_hold_up_thumbnails(tmp_path):
    loader = Loader(tmp_path)
    loader.want("abcdefghij", viewer="map")
    loader.network.jobs.clear()

    assert loader.load("z") == "Z"


@pytest.mark.parametrize(
    ("error", "fetches"), [(UnreachableError("away"), 2), (RefusedError(404, "no tile"), 1)]
)
def test_a_failure_is_retried_soon_unless_the_picture_is_missing(tmp_path, error, fetches):
    loader = Loader(tmp_path)
    loader.error = error
    assert [loader.load("a"), loader.load("a")] == [None, None]
    assert loader.pictures.has_failed(loader.source("a"))

    loader.pictures.tick(time.monotonic() + 10)
    loader.network.deliver()

    assert len(loader.fetched) == fetches


@pytest.mark.parametrize("arrived", [True, False])
def test_a_forgotten_photo_leaves_both_caches_even_if_it_was_on_its_way(tmp_path, arrived):
    network = Network(SimpleNamespace(picture=lambda *_: b"pixels"))
    memory = MemoryCache(100)
    pictures = Pictures(network.backend, memory, DiskCache(tmp_path, 100), bytes, lambda p: (p, 1))
    flagged, other = make_photo(1), make_photo(2)
    kinds = ("thumbnail", "preview")
    sources = [photo_source(photo, kind) for photo in (flagged, other) for kind in kinds]
    pictures.want("grid", sources, lambda: None)
    if arrived:
        network.deliver()

    pictures.forget(flagged)
    network.deliver()

    assert [pictures.get(source) for source in sources] == [None, None, b"pixels", b"pixels"]
    assert (len(list(tmp_path.iterdir())), memory.used_bytes) == (2, 2)
