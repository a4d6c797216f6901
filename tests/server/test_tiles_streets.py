import gzip
import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from scenesift.errors import InvalidInputError, NotFoundError
from scenesift.model.library.places import Places
from scenesift.settings import Settings
from scenesift.view.tiles import BaseMaps, Tile, remote
from scenesift.view.tiles.disk_cache import DiskCache, Fetched
from scenesift.view.tiles.overview import Overview
from scenesift.view.tiles.remote import PAUSE_SECONDS, RemoteTiles
from tests.pictures import encode, jpeg, random_image

PNG = encode(random_image(size=(256, 256)), "PNG")
DAY = 24 * 3600


@pytest.fixture(scope="module")
def places(tmp_path_factory):
    return Places(tmp_path_factory.mktemp("places"))


@pytest.fixture
def base_maps(tmp_path, places):
    def make(tiles=None, attribution=None):
        settings = Settings(
            cache=tmp_path, tiles=tiles and str(tiles), tiles_attribution=attribution
        )
        return BaseMaps(settings, places)

    return make


@pytest.fixture
def server(monkeypatch):
    """A tile server on this machine, whose reply a test can change."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    state = SimpleNamespace(status=200, body=PNG, headers={}, requests=[], hanging=False)
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self)
            if state.hanging:
                finished.wait()
                return
            self.send_response(state.status)
            for name, value in state.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(state.body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,)).start()
        state.url = f"http://127.0.0.1:{http.server_port}/{{z}}/{{x}}/{{y}}.png?key=hunter2"
        yield state
        finished.set()
        http.shutdown()


@pytest.fixture
def clock():
    return SimpleNamespace(now=0)


@pytest.fixture
def xyz(server, places, tmp_path, clock):
    cache = DiskCache(tmp_path / "tiles.sqlite")
    return RemoteTiles("xyz", server.url, None, Overview(places), cache, lambda: clock.now)


def write_mbtiles(path, tiles, **metadata):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE metadata (name, value)")
        database.execute("CREATE TABLE tiles (zoom_level, tile_column, tile_row, tile_data)")
        database.executemany("INSERT INTO metadata VALUES (?, ?)", metadata.items())
        database.executemany("INSERT INTO tiles VALUES (?, ?, ?, ?)", tiles)
    return path


def test_own_tiles_win_over_openstreetmap_which_wins_over_the_overview(base_maps, tmp_path):
    plain, own = base_maps(), base_maps(write_mbtiles(tmp_path / "a.mbtiles", [(0, 0, 0, PNG)]))
    sources = [maps.source(openstreetmap=flag) for maps in (plain, own) for flag in (False, True)]

    assert [s.kind for s in sources] == ["overview", "openstreetmap", "mbtiles", "mbtiles"]
    assert len({source.version for source in sources}) == 3
    assert sources[1].attribution == "© OpenStreetMap contributors"
    assert plain.source(openstreetmap=True) is sources[1]


def test_mbtiles_are_served_with_rows_counted_from_the_north(base_maps, tmp_path):
    path = write_mbtiles(
        tmp_path / "Győr #1?.mbtiles",
        [(2, 1, 3, PNG), (14, 5, 0, jpeg())],
        attribution='<a href="x">&copy; County GIS</a>',
    )
    source = base_maps(path).source(openstreetmap=False)

    assert source.tile(2, 1, 0, dark=True) == Tile(PNG, "image/png")
    assert source.tile(14, 5, 2**14 - 1, dark=False) == Tile(jpeg(), "image/jpeg")
    assert (source.max_zoom, source.attribution) == (14, "© County GIS")
    assert base_maps(path, "Ours").source(openstreetmap=False).attribution == "Ours"
    with pytest.raises(NotFoundError):
        source.tile(2, 4, 0, dark=False)


def test_the_overview_stands_in_for_a_gap_or_a_removed_file(base_maps, tmp_path):
    path = write_mbtiles(tmp_path / "a.mbtiles", [(1, 0, 1, PNG)])
    source = base_maps(path).source(openstreetmap=False)
    overview = base_maps().source(openstreetmap=False).tile(1, 1, 1, dark=True)

    assert source.tile(1, 1, 1, dark=True) == Tile(overview.data, "image/png", stand_in=True)
    path.unlink()
    assert source.tile(1, 0, 0, dark=False).stand_in
    assert not path.exists()


def test_a_replaced_file_has_a_new_version(base_maps, tmp_path):
    path = write_mbtiles(tmp_path / "a.mbtiles", [(0, 0, 0, PNG)])
    before = base_maps(path).source(openstreetmap=False).version
    assert base_maps(path).source(openstreetmap=False).version == before

    write_mbtiles(tmp_path / "b.mbtiles", [(0, 0, 0, jpeg())]).replace(path)

    assert base_maps(path).source(openstreetmap=False).version != before


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "is not a file"),
        (lambda path: path.write_text("notes " * 50), "cannot be read as MBTiles"),
        (lambda path: write_mbtiles(path, []), "holds no tiles"),
        (lambda path: write_mbtiles(path, [(0, 0, 0, gzip.compress(b"x"))]), "vector"),
    ],
)
def test_an_unusable_file_is_refused_with_its_cause(base_maps, tmp_path, make, cause):
    make(tmp_path / "a.mbtiles")

    with pytest.raises(InvalidInputError, match=cause):
        base_maps(tmp_path / "a.mbtiles")


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("http://127.0.0.1/tiles", "lacks {z}, {x}, {y}"),
        ("http://127.0.0.1/{z}/{x}/{-y}", "lacks {y}"),
        ("http://127.0.0.1/{z}/{x}/{y}{r}", "placeholder other than"),
        ("http://127.0.0.1:port/{z}/{x}/{y}", "malformed"),
        ("tiles/{z}/{x}/{y}", "needs http"),
    ],
)
def test_an_unusable_url_is_refused_without_repeating_its_key(base_maps, template, cause):
    with pytest.raises(InvalidInputError, match=cause) as raised:
        base_maps(f"{template}?key=hunter2")

    assert "hunter2" not in str(raised.value)


def test_a_tile_is_fetched_once_under_our_own_name_and_survives_a_restart(base_maps, server):
    for _ in range(2):
        source = base_maps(server.url).source(openstreetmap=False)
        assert source.tile(3, 1, 2, dark=False) == Tile(PNG, "image/png")

    [request] = server.requests
    assert request.path == "/3/1/2.png?key=hunter2"
    assert request.headers["User-Agent"].startswith("SceneSift/")
    assert (source.kind, source.attribution) == ("xyz", "127.0.0.1")
    assert "hunter2" not in source.version


def test_another_url_does_not_get_the_first_ones_tiles(base_maps, server):
    base_maps(server.url).source(openstreetmap=False).tile(0, 0, 0, dark=False)
    server.body = jpeg()

    other = base_maps(server.url + "&style=aerial").source(openstreetmap=False)

    assert other.tile(0, 0, 0, dark=False) == Tile(jpeg(), "image/jpeg")


@pytest.mark.parametrize(("max_age", "kept_days"), [(60, 7), (30 * DAY, 30)])
def test_a_tile_is_kept_a_week_or_more_and_then_revalidated(xyz, server, clock, max_age, kept_days):
    server.headers = {"ETag": '"v1"', "Cache-Control": f"max-age={max_age}"}
    xyz.tile(0, 0, 0, dark=False)
    server.status, server.body = 304, b""

    for days, requests in ((kept_days, 1), (kept_days + 1, 2), (kept_days + 2, 2)):
        clock.now = days * DAY
        assert xyz.tile(0, 0, 0, dark=False).data == PNG
        assert len(server.requests) == requests
    assert server.requests[1].headers["If-None-Match"] == '"v1"'


def test_offline_one_request_waits_and_old_tiles_still_show(xyz, server, clock, monkeypatch):
    monkeypatch.setattr(remote, "TIMEOUT_SECONDS", 0.5)
    xyz.tile(0, 0, 0, dark=False)
    server.hanging, clock.now = True, 400 * DAY

    assert all(xyz.tile(1, x, y, dark=False).stand_in for x in (0, 1) for y in (0, 1))
    assert xyz.tile(0, 0, 0, dark=False) == Tile(PNG, "image/png")
    assert len(server.requests) == 2

    server.hanging = False
    clock.now += PAUSE_SECONDS
    assert not any(xyz.tile(1, x, 0, dark=False).stand_in for x in (0, 1))


@pytest.mark.parametrize(
    ("status", "body"),
    [(429, b""), (403, PNG), (200, b"<html>Sign in")],
    ids=["429", "403", "page"],
)
def test_a_refusal_or_a_sign_in_page_pauses_fetching_and_is_not_kept(
    xyz, server, clock, caplog, status, body
):
    server.status, server.body = status, body

    assert all(xyz.tile(1, x, 0, dark=False).stand_in for x in (0, 1))
    assert len(server.requests) == 1
    assert f"status {status}" in caplog.text
    assert "hunter2" not in caplog.text

    server.status, server.body, clock.now = 200, PNG, PAUSE_SECONDS
    assert xyz.tile(1, 0, 0, dark=False).data == PNG


def test_one_missing_tile_does_not_pause_the_others(xyz, server):
    server.status = 404
    assert xyz.tile(1, 0, 0, dark=False).stand_in

    server.status = 200
    assert not xyz.tile(1, 1, 0, dark=False).stand_in


def test_the_cache_stays_within_its_size_by_dropping_the_oldest(tmp_path):
    cache = DiskCache(tmp_path / "tiles.sqlite", max_bytes=200_000)

    for number in range(30):
        cache.put(str(number), Fetched(bytes(20_000), None, 0))

    kept = [number for number in range(30) if cache.get(str(number))]
    assert kept == list(range(kept[0], 30))
    assert len(kept) >= 7
    assert (tmp_path / "tiles.sqlite").stat().st_size < 240_000


def test_a_damaged_cache_does_not_stop_the_map(xyz, tmp_path):
    (tmp_path / "tiles.sqlite").write_text("notes " * 50)

    assert xyz.tile(0, 0, 0, dark=False).data == PNG
