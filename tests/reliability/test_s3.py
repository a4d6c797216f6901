"""A collection whose files are on a real S3 server."""

import os
from datetime import timedelta

import pytest

from scenesift.controller.checks import Doctor
from scenesift.controller.cli import backing_up
from scenesift.model.library.content import intake
from scenesift.model.library.library import open_library
from scenesift.model.library.storage.store import Store
from scenesift.model.retrieval.search import rankings
from scenesift.settings import Settings
from tests import commands
from tests.clips import clip, scenes
from tests.reliability.load import add_photo, api, new_photo, queue_photos, wait_until_done
from tests.reliability.servers import Cluster, s3_server
from tests.reliability.test_compose import check_that_servers_agree
from tests.server.site import Site

URL = "s3://photos/team"


@pytest.fixture
def s3(tmp_path, monkeypatch):
    with s3_server(tmp_path / "s3", monkeypatch) as process:
        yield process


def test_a_laptop_moves_to_s3_where_two_servers_share_it(s3, tmp_path, model_files, monkeypatch):
    laptop = Settings(home=tmp_path / "laptop")
    add_photo(open_library(laptop), seed=1)
    backing_up.back_up(laptop, tmp_path / "laptop.tar", as_json=False)
    with Cluster() as cluster:
        here, there = (
            Settings(home=tmp_path / name, database_url=cluster.url, storage_url=URL)
            for name in ("here", "there")
        )
        backing_up.restore(here, tmp_path / "laptop.tar", as_json=False)
        with Site(here) as site, commands.server_process(there) as server:
            queue_photos(site.library, tmp_path / "card", 5)
            wait_until_done(site.library)
            with api(server.url, there) as other:
                check_that_servers_agree(site.http, other)
                check_that_servers_agree(other, site.http)
            assert all(each.ok for each in Doctor(here, True, False, print).examine())
            backing_up.back_up(here, tmp_path / "team.tar", as_json=False)

            cursor = site.search(limit=1)["next_cursor"]
            rankings.Rankings(site.library.store).forget_old()
            assert site.search(cursor=cursor)["total"] == 6
            monkeypatch.setattr(rankings, "KEPT", timedelta(0))
            rankings.Rankings(site.library.store).forget_old()
            assert site.http.get("/search", params={"cursor": cursor}).status_code == 410
            kept = [path for path in (tmp_path / "s3").rglob("*") if path.is_file()]
            assert len(kept) == 2 * 6

            s3.terminate()
            s3.wait()
            refused = site.post(new_photo(True))
            assert (refused.status_code, site.search()["total"]) == (503, 6)
            assert "S3 store is unavailable" in refused.json()["detail"]


def test_a_clip_goes_to_s3_through_a_draft_and_plays_from_there(
    s3, tmp_path, model_files, monkeypatch
):
    content = clip(scenes(1, 2))
    monkeypatch.setattr(intake, "_IN_MEMORY_BYTES", 1000)
    with Site(Settings(home=tmp_path / "home", storage_url=URL)) as site:
        frame = site.post(content, "a.mp4").json()["id"]

        assert site.client.picture(frame, "original") == content
        assert site.client.picture(frame + 1, "preview").startswith(b"\xff\xd8")


def test_a_large_file_arrives_whole_or_not_at_all(s3, tmp_path):
    store, content, video = Store(URL), os.urandom(20 * 1024**2), "c" * 64
    (tmp_path / "large").write_bytes(content)
    beats = iter(range(2))

    with pytest.raises(StopIteration):
        store.put("originals", video, tmp_path / "large", lambda: next(beats))
    assert not store.has(video)

    store.put("originals", video, tmp_path / "large")
    for key in (f"{video}-0", f"{video}-500", "c" * 63 + "d"):
        store.put("thumbnails", key, b"x")
    assert store.read("originals", video) == content

    store.remove(video)
    assert store.files.find(store.root) == [f"photos/team/thumbnails/cc/{'c' * 63}d"]
