"""Starting with damaged files on the device, or with a server that says nothing."""

import random
import socket
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from scenesift_client.api import Concept, Search
from scenesift_client.app.state.map.viewport import Viewport
from scenesift_client.app.state.offline.shelf import KeptPhoto, KeptSearch, Shelf
from scenesift_client.app.state.offline.sifting import sift
from scenesift_client.app.state.offline.terms import read_terms
from scenesift_client.app.state.outbox import changes
from scenesift_client.app.state.outbox.store import Outbox
from scenesift_client.app.state.server import REPLY_SECONDS
from tests.app.fakes import make_photo
from tests.app.field import Tablet


@pytest.fixture
def silent_url():
    """A server that takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def fill_outbox(folder):
    flag = changes.verdict(make_photo(1), Search(), "flag")
    writes = [flag, changes.undo(1, "flag", flag), changes.mark(make_photo(2), priority=True)]
    with closing(Outbox(folder)) as outbox:
        outbox.update(put=writes)
    return writes


def fill_shelf(folder):
    kept = KeptSearch("a", "A", {}, None, Viewport(), (1,), 1, (), datetime.now(UTC), "1")
    with closing(Shelf(folder)) as shelf:
        shelf.put_search(kept, [KeptPhoto(make_photo(1, tags=(), incidents=(), width=1, height=1))])
        shelf.change_photo(1, lambda same: same, {"preview/1": bytes(20_000)})
        shelf.note("numbers", [1])


def test_a_photo_whose_scores_have_not_come_is_not_taken_to_lack_a_concept(tmp_path):
    fill_shelf(tmp_path)
    terms = read_terms("-boat", [Concept("boat", (), "", ())])
    with closing(Shelf(tmp_path)) as shelf:
        assert sift(Search("-boat"), terms, shelf.photos.values(), shelf.searches) == []


def test_a_silent_server_is_offline_within_seconds(silent_url, tmp_path):
    with closing(Tablet(silent_url, "token", tmp_path)) as tablet:
        tablet.until(lambda: tablet.device.offline)
        assert REPLY_SECONDS < tablet.now < 5
        assert tablet.device.banner[0] == "Offline"


@pytest.mark.parametrize("name", ["outbox.sqlite", "kept.sqlite"])
def test_an_unreadable_file_is_set_aside_whole_and_the_user_is_told(name, silent_url, tmp_path):
    writes = fill_outbox(tmp_path)
    (tmp_path / name).write_bytes(rubbish := b"not a database" * 500)

    with closing(Tablet(silent_url, "token", tmp_path)) as tablet:
        damaged = tablet.device.damaged
        (file,) = damaged.listed
        assert file.path.read_bytes() == rubbish
        assert tablet.device.banner[0].endswith("damaged")
        assert len(tablet.writes.waiting) == (0 if name == "outbox.sqlite" else len(writes))
        damaged.acknowledge()
        assert damaged.news is None

    with closing(Tablet(silent_url, "token", tmp_path)) as tablet:
        damaged = tablet.device.damaged
        assert (damaged.listed, damaged.news) == ([file], None)
        damaged.delete(file)
        tablet.until(lambda: not damaged.listed)
    assert not file.path.exists()


def test_the_readable_changes_of_a_damaged_outbox_go_on(tmp_path):
    flag, _, mark = fill_outbox(tmp_path)
    with closing(sqlite3.connect(tmp_path / "outbox.sqlite")) as database, database:
        database.execute("UPDATE writes SET body = x'ff00' WHERE key = ?", (flag.key,))

    for is_damaged in (True, False):
        with closing(Outbox(tmp_path)) as outbox:
            assert [write.key for write in outbox.found] == [mark.key]
            assert bool(outbox.set_aside) == is_damaged


def test_no_damage_to_either_file_stops_the_app(tmp_path):
    fill_outbox(tmp_path)
    fill_shelf(tmp_path)
    whole = {name: (tmp_path / name).read_bytes() for name in ("outbox.sqlite", "kept.sqlite")}
    chance, noticed = random.Random(1), 0
    for number in range(40):
        (folder := tmp_path / str(number)).mkdir()
        for name, content in whole.items():
            # Pages have their headings at the start, and their rows at the end.
            at = chance.randrange(0, len(content), 4096) + chance.choice([0, 20, 100, 3900])
            rest = content[at + 16 :] if number % 4 else b""
            (folder / name).write_bytes(content[:at] + chance.randbytes(16) + rest)

        with closing(Outbox(folder)) as outbox, closing(Shelf(folder)) as shelf:
            shelf.picture("preview/1"), shelf.photos, shelf.fact("numbers", list[int])
            outbox.update(put=[changes.concept("levee", "", ())])
            shelf.remove_search("a")
            assert (shelf.searches, shelf.photos) == ([], {})
            noticed += bool(outbox.set_aside) + bool(shelf.set_aside)
    assert noticed >= 20
