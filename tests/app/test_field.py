"""The outbox and kept searches, against a real server behind a poor link."""

import json
import random
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, date, datetime
from threading import Event
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest

from scenesift.settings import Settings
from scenesift_client.api import Area, Client, Search
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.calls import NeedsConnectionError
from scenesift_client.app.state.map.viewport import Viewport
from scenesift_client.app.state.offline import keeping, kept_map
from scenesift_client.app.state.outbox import changes
from scenesift_client.app.state.outbox.store import account_folder
from scenesift_client.app.state.pictures.loading import photo_source
from scenesift_client.app.state.search.dates import Days
from scenesift_client.app.state.search.filters import Filters, Named
from tests import commands
from tests.app.field import LOSE_REPLY, LOSE_REQUEST, Proxy, Tablet
from tests.samples import HOUSTON, crop_of, write_files, write_samples


@pytest.fixture(scope="module")
def base(tmp_path_factory, model_files):
    """A server that can be stopped and started."""
    folder = tmp_path_factory.mktemp("field")
    settings = Settings(home=folder / "home")
    with ExitStack() as running:

        def start():
            vars(base).update(vars(running.enter_context(commands.server_process(settings))))

        base = SimpleNamespace(start=start, stop=running.close)
        start()
        for path in write_samples(folder / "photos").iterdir():
            base.client.upload(path)
        base.client.add_concept("cat", synonyms=["moggy"])
        commands.wait_for(lambda: not base.client.status().pending)
        yield base


@pytest.fixture
def proxy(base):
    with Proxy(base.url) as proxy:
        yield proxy
        proxy.shutdown()


@pytest.fixture
def start(base, proxy, tmp_path):
    """Start the app, or start it again."""
    tablets = []

    def start(token=None, folder="device"):
        if tablets:
            tablets.pop().close()
        tablets.append(Tablet(proxy.url, token or base.token, tmp_path / folder))
        return tablets[0]

    yield start
    tablets.pop().close()


def history(base, after=0):
    entries = base.client.accounts.history(limit=200).entries
    return [entry for entry in reversed(entries) if entry.id > after]


def named(base, name):
    return next(photo for photo in base.client.photos(Search()) if photo.filename == f"{name}.jpg")


def go_offline(tablet, proxy):
    proxy.cut()
    tablet.until(lambda: tablet.device.offline)


def test_changes_outlast_the_server_and_the_app_and_arrive_in_order(base, proxy, start, tmp_path):
    tablet, before = start(), history(base)[-1].id
    results = tablet.find("rocket")
    photo = results.photos[0]
    tablet.state.open_photo(0)
    keywords = tablet.state.viewer.keywords
    asked = tablet.until(lambda: keywords.question)
    base.stop()
    tablet.until(lambda: tablet.device.offline)

    for verdict in ("down", "flag", "flag"):
        results.verdicts.toggle(photo, verdict)
    keywords.answer(False, 0)
    tablet.until(lambda: not keywords.request.busy)
    assert keywords.question not in (None, asked)
    tablet.writes.send(changes.edit(photo, subject="Pad 40"))
    tablet.state.lessons.add_concept("gantry", "", "", lambda _: None, pytest.fail)
    files = write_files(tmp_path, {"new.jpg": crop_of("grass.jpg", 1)})
    tablet.writes.send(changes.upload(files / "new.jpg"))
    assert tablet.find("coffee") is results
    assert str(tablet.search.request.error) == "Needs a connection"

    tablet = start()
    tablet.until(lambda: tablet.device.offline)
    assert tablet.device.banner[0] == "Offline, 5 changes waiting"
    base.start()
    proxy.upstream = base.url
    tablet.until(lambda: not tablet.writes.waiting)

    actions = [entry.action for entry in history(base, before)]
    actions.remove("add_photo")
    assert actions == ["give_feedback", "label", "edit_photo", "add_concept"]
    assert base.client.photo(photo.id).subject == "Pad 40"
    assert start().writes.waiting == []
    base.client.delete_photo(named(base, "new").id)


def test_each_change_is_applied_once_over_a_slow_and_lossy_link(base, proxy, start, tmp_path):
    tablet, before, chance = start(), history(base)[-1].id, random.Random(1)
    results, tries = tablet.find("coffee"), Counter()
    photo = results.photos[0]

    def fate(request):
        time.sleep(chance.uniform(0, 0.03))
        if key := request.headers.get("Idempotency-Key"):
            tries[key] += 1
            # The first is a Wi-Fi sign-in page, in place of the server.
            page = (200, 302, 403, 404)[len(tries) % 4]
            return {1: page, 2: LOSE_REPLY, 3: chance.choice([LOSE_REQUEST, 500, 429])}.get(
                tries[key]
            )
        return LOSE_REPLY if chance.random() < 0.2 else None

    proxy.fate = fate
    # The undo is given before the verdict has an id, and the app restarts before either is done.
    for verdict in ("up", "up", "down"):
        results.verdicts.toggle(photo, verdict)
    tablet.writes.send_all([changes.edit(photo, credit=name) for name in ("A", "B", "C")])
    files = write_files(tmp_path, {"lossy.jpg": crop_of("grass.jpg", 2)})
    tablet.writes.send(changes.upload(files / "lossy.jpg"))
    tablet.until(lambda: "give_feedback" in [entry.action for entry in history(base, before)])
    tablet = start()
    tablet.until(lambda: not tablet.writes.waiting)

    actions = [entry.action for entry in history(base, before)]
    actions.remove("add_photo")
    assert actions == ["give_feedback", "undo_feedback", "give_feedback", *["edit_photo"] * 3]
    assert [given.verdict for given in base.client.feedback(Search("coffee"))] == ["down"]
    assert base.client.photo(photo.id).credit == "C"
    assert (tablet.writes.refused, tablet.writes.uploads.added) == ([], 1)
    base.client.delete_photo(named(base, "lossy").id)


def test_a_slow_upload_holds_up_no_verdict_and_skips_are_kept(base, proxy, start, tmp_path):
    tablet, uploaded = start(), Event()
    results = tablet.find("motorcycle")

    def hold_uploads(request):
        if request.path.endswith("/photos"):
            uploaded.wait(60)

    proxy.fate = hold_uploads
    files = write_files(tmp_path, {"notes.jpg": b"not a picture"})
    tablet.writes.send_all([changes.upload(files / name) for name in ("notes.jpg", "absent.jpg")])
    results.verdicts.toggle(results.photos[0], "down")
    tablet.until(lambda: not tablet.writes.busy)
    assert tablet.writes.uploads.finished == 0
    uploaded.set()
    tablet.until(lambda: not tablet.writes.waiting)

    writes = start().writes
    assert [write.text for write in writes.refused] == ["Add notes.jpg", "Add absent.jpg"]
    assert "Cannot read the file" in writes.refused[1].refusal
    writes.discard(writes.refused[0])
    assert len(start().writes.refused) == 1


def test_changes_wait_for_a_new_sign_in(base, start):
    photo = named(base, "gravel")
    tablet = start("scenesift_revoked")
    tablet.writes.send(changes.edit(photo, subject="Ballast"))
    tablet.until(lambda: tablet.writes.hold_up and tablet.state.account.revoked)
    assert (len(tablet.writes.waiting), tablet.writes.refused) == (1, [])

    tablet = start()
    tablet.until(lambda: not tablet.writes.waiting)
    assert base.client.photo(photo.id).subject == "Ballast"


def test_changes_left_under_another_token_are_sent_by_that_user_alone(base, proxy, start):
    accounts, photo = base.client.accounts, named(base, "gravel")
    for name in ("ana", "bo"):
        accounts.add_user(name, "analyst")
    for name in ("ana", "bo"):
        tablet = start(accounts.add_token(name).token, f"{name}-old")
        tablet.until((tablet.device.shelf.folder / "owner").exists)
        go_offline(tablet, proxy)
        tablet.writes.send(changes.edit(photo, credit=name))
        proxy.mend()

    tablet = start(accounts.add_token("ana").token, "ana-new")
    tablet.until(lambda: tablet.writes.count and not tablet.writes.waiting)

    assert base.client.photo(photo.id).credit == "ana"
    assert [len(start("x", f"{name}-old").writes.waiting) for name in ("ana", "bo")] == [0, 1]


def test_a_wifi_sign_in_page_is_no_connection(proxy, start):
    tablet = start()
    for status in (401, 403, 404):
        tablet.until(lambda: tablet.state.server.status and not tablet.device.offline)
        proxy.fate = lambda _, status=status: status
        tablet.until(lambda: tablet.device.offline)
        assert not tablet.state.account.revoked
        proxy.mend()


def test_each_server_and_user_has_a_folder(tmp_path):
    accounts = [("http://a", "ana"), ("http://a/", "Ana"), ("http://b", "ana"), ("http://a", "bo")]
    assert len({account_folder(tmp_path, *account) for account in accounts}) == 3


def test_a_kept_search_is_browsed_filtered_and_judged_with_no_server(base, proxy, start):
    tablet = start()
    everything = tablet.names()
    tablet.keep()
    cats = tablet.find("cat")
    tablet.keep()
    assert tablet.device.keeping.covers(cats)
    cats.photos[0] = named(base, "rocket")
    assert not tablet.device.keeping.covers(cats)
    proxy.cut()
    tablet = start()
    search, client = tablet.search, tablet.client
    assert (tablet.names(), tablet.device.offline) == (everything, True)

    for wanted in (
        Search("moggy"),
        Search("-cats", located=True),
        Search(start=date(2024, 5, 14), end=date(2024, 5, 15)),
        Search(start=datetime.fromisoformat("2024-05-15T03:00Z"), bbox=Area(170, 0, -80, 40)),
    ):
        found = {photo.id for photo in client.photos(wanted)}
        assert found == {photo.id for photo in base.client.photos(wanted)} != set()
    first = client.search(Search(), limit=5)
    rest = client.search(Search(), cursor=first.next_cursor)
    assert len({*first.items, *rest.items}) == len(first.items + rest.items) == len(everything)
    pins = client.pins(Search(), zoom=6)
    assert [pin.count for pin in pins] == [pin.count for pin in base.client.pins(Search(), zoom=6)]
    search.set_pin(pins[-1])
    assert tablet.names() == {"coins", "photographer"}
    search.set_period(Days(date(2024, 6, 2), date(2024, 6, 2)))
    assert tablet.names() == {"photographer"}
    assert client.tile(0, 0, 0, dark=True) == base.client.tile(0, 0, 0, dark=True)
    search.clear_filters()
    tablet.find("a red barn")
    assert "Needs a connection" in tablet.device.banner[1]

    results = tablet.find("cat")
    cat = results.photos[0]
    assert tablet.look_at(cat, "preview") == base.client.picture(cat.id, "preview")
    results.verdicts.toggle(cat, "down")
    tablet.writes.send(denial := changes.label(cat, "cat", False))
    assert cat.id not in {photo.id for photo in client.photos(Search("cat"))}
    tablet.writes.withdraw(denial)
    tablet.state.start_teaching()
    taught = tablet.until(lambda: tablet.state.teach.queue)[0].question
    tablet.state.teach.answer(False, 0)

    tablet = start()
    assert tablet.find("cat").verdicts.on(cat) == "down"
    assert taught not in tablet.client.questions()
    proxy.mend()
    tablet.until(lambda: not tablet.writes.waiting)
    assert [given.verdict for given in base.client.feedback(Search("cat"))] == ["down"]
    go_offline(tablet, proxy)
    tablet.until(lambda: tablet.client.feedback(Search("cats")))
    tablet.until(lambda: taught not in tablet.client.questions())


def test_marks_wait_offline_and_no_filter_is_ignored(base, proxy, start):
    tablet = start()
    photo = tablet.results().photos[0]
    tablet.keep()
    go_offline(tablet, proxy)
    tablet.state.open_photo(0)
    tablet.state.viewer.mark(priority=True, priority_note="Roof")
    tablet.state.viewer.mark(damage="major")

    tablet = start()
    tablet.until(lambda: tablet.device.offline)
    client, now = tablet.client, datetime.now(UTC)
    (marked,) = client.photos(Search(priority=True))
    assert (marked.id, marked.priority_note, marked.damage) == (photo.id, "Roof", "major")
    searches = [
        Search(priority=False, batch=photo.batch),
        Search(damage=("major", "destroyed"), arrived_to=now),
        Search(damage=("minor",)),
        Search(arrived_from=now),
        Search(arrived_to=date(2020, 1, 1)),
    ]
    offline = [{each.id for each in client.photos(search)} for search in searches]
    assert not client.search(Search(batch=photo.batch + 1)).total
    for name, value in {
        "confirmed": True,
        "reviewed": False,
        "district": 1,
        "new_since": "1",
    }.items():
        with pytest.raises(NeedsConnectionError, match="works offline only"):
            client.search(Search(**{name: value}))
    proxy.mend()
    tablet.until(lambda: not tablet.writes.waiting)

    assert offline == [{each.id for each in base.client.photos(search)} for search in searches]
    assert [bool(ids) for ids in offline] == [True, True, False, False, False]


def test_a_kept_district_reopens_with_its_coverage_and_the_newest_layers(
    base, proxy, start, tmp_path
):
    def add_square(degrees):
        (north, east), corners = HOUSTON, ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))
        ring = [[east + x * degrees, north + y * degrees] for x, y in corners]
        shape = {"type": "Polygon", "coordinates": [ring]}
        feature = {"type": "Feature", "properties": {"name": "Harris"}, "geometry": shape}
        (path := tmp_path / f"{degrees}.geojson").write_text(json.dumps(feature))
        return base.client.add_layer(path)

    layers = [add_square(1)]
    (district,) = base.client.districts(layers[0].id)
    filters = Filters(district=Named(district.id, "Harris"))
    tablet = start()
    tablet.results()
    tablet.search.set_filters(filters)
    wanted, names, shelf = tablet.find("cat").search, tablet.names(), tablet.device.shelf
    tablet.state.map.move(Viewport().fitted([HOUSTON], Box(0, 0, 256, 256), 2))
    tablet.keep()
    old_tile = base.client.tile(2, 0, 1)
    layers.append(add_square(5))
    proxy.fate = lambda asked: LOSE_REQUEST if "/tiles/" in asked.path else None
    tablet.state.map.reload_base()
    version = base.client.base_map().version
    tablet.until(lambda: shelf.searches[0].map_version == version)
    go_offline(tablet, proxy)
    assert tablet.client.tile(2, 0, 1) == old_tile != base.client.tile(2, 0, 1)
    proxy.mend()
    tablet.until(lambda: shelf.searches[0].map_version == version and shelf.searches[0].complete)
    export, reports = tablet.state.export, []
    export.begin(wanted)
    assert tablet.until(lambda: export.layers) == layers
    export.layer, export.folder = layers[1], tmp_path
    proxy.fate = lambda asked: (
        reports.append(asked.path) or 500 if "/report" in asked.path else None
    )
    export.save("pdf")
    asked = parse_qs(urlsplit(tablet.until(lambda: reports)[0]).query)
    assert (asked["layer"], asked["district"]) == ([str(layers[1].id)], [str(district.id)])
    proxy.cut()

    tablet = start()
    tablet.results()
    tablet.device.open(kept := shelf.searches[0])
    tablet.until(lambda: not tablet.state.saved.acting.busy)

    assert (tablet.state.saved.acting.error, tablet.results().search) == (None, wanted)
    assert (tablet.names(), tablet.search.filters) == (names, filters)
    here, there = (
        c.coverage(wanted, zoom=0, view=kept.view.area()) for c in (tablet.client, base.client)
    )
    assert (here.matches, here.taken, here.latest) == (there.matches, there.taken, there.latest)
    assert here.taken > here.matches > 0
    assert tablet.client.tile(2, 0, 1) == base.client.tile(2, 0, 1)
    with pytest.raises(NeedsConnectionError):
        tablet.client.coverage(Search("rocket"), zoom=2, view=kept.view.area())
    for layer in layers:
        base.client.delete_layer(layer.id)


def test_a_clock_shift_whose_reply_was_lost_is_not_repeated_by_trying_again(base, proxy, start):
    tablet, before = start(), named(base, "cat")
    batches, batch = tablet.state.adding.batches, base.client.batches()[-1]
    proxy.fate = lambda request: LOSE_REPLY if request.command == "POST" else None
    for is_lost in (True, False):
        batches.shift_clock(batch, 3600, lambda: None)
        tablet.until(lambda: not batches.changing.busy)
        assert bool(batches.changing.error) == is_lost
        proxy.mend()

    assert (named(base, "cat").taken_at - before.taken_at).total_seconds() == 3600
    batches.undo(*batches.find(batch.id).adjustments)
    tablet.until(lambda: not batches.changing.busy)
    assert named(base, "cat").taken_at == before.taken_at


def test_a_saved_search_whose_reply_was_lost_still_shows_what_was_new(base, proxy, start):
    tablet, cat = start(), named(base, "cat")
    tablet.results()
    saved, search = tablet.state.saved, base.client.save_search("Hit", Search(damage=("affected",)))
    base.client.mark(cat.id, damage="affected")
    proxy.fate = lambda request: LOSE_REPLY if request.path.endswith("/opened") else None
    for _ in range(2):
        saved.open(search, lambda: None)
        tablet.until(lambda: not saved.acting.busy)
        proxy.mend()

    assert saved.news.new == 1


def test_keeping_resumes_stops_at_its_limit_and_can_be_removed(base, proxy, start, monkeypatch):
    monkeypatch.setattr(keeping, "MAX_PHOTOS", 5)
    tablet = start()
    tablet.results()
    first = tablet.client.search(Search(), limit=2)
    tablet.device.keeping.keep(Search(), None, Viewport())
    tablet.until(lambda: tablet.device.keeping.done >= 2)
    tablet = start()
    tablet.until(lambda: not tablet.device.keeping.unfinished)

    shelf = tablet.device.shelf
    (kept,) = shelf.searches
    assert (len(kept.photos), kept.total) == (5, first.total)
    previews = [path for _, path, _ in proxy.passed if path.endswith("/preview")]
    assert len(set(previews)) == 5 >= len(previews) - 1
    full = shelf.used_bytes
    tablet.device.keeping.remove(kept)
    tablet.until(lambda: not tablet.device.keeping.listing.busy)
    assert (shelf.searches, shelf.photos) == ([], {})
    assert shelf.used_bytes < full / 4


def test_a_list_from_the_server_goes_on_from_the_device(proxy, start):
    tablet = start()
    tablet.results()
    tablet.device.keeping.keep(Search(), None, Viewport())
    tablet.until(lambda: tablet.device.shelf.searches and not tablet.device.keeping.unfinished)
    first = tablet.client.search(Search(), limit=5)
    go_offline(tablet, proxy)
    rest = tablet.client.search(Search(), cursor=first.next_cursor)
    ids = [photo.id for photo in first.items + rest.items]
    assert len(set(ids)) == len(ids) == first.total


@pytest.mark.parametrize("source", ["openstreetmap", "xyz"])
def test_no_tiles_are_kept_from_other_peoples_servers(base, source):
    overview = base.client.base_map()
    assert list(kept_map.map_tiles(Viewport(), overview))
    assert not list(kept_map.map_tiles(Viewport(), replace(overview, source=source)))


def test_the_banner_counts_changes_and_review_discards_one(window, base, proxy, tmp_path):
    from tests.app.driver import Driver

    with Client(proxy.url, base.token) as client:
        user = Driver(client, tmp_path)
        try:
            user.results(q="")
            photo = user.search("astronaut").photos[0]
            user.click("Keep offline")
            user.until(lambda: any(kept.complete for kept in user.app.device.shelf.searches), 60)
            user.press("escape")
            proxy.cut()
            user.find("Offline")
            user.type("/")
            user.type("a red barn")
            user.find("This search has not been run.")
            user.click("Back to the last list")
            assert user.state.search.text == "astronaut"
            user.judge(0, "up")
            user.judge(0, "down")
            user.find("Offline, 2 changes waiting")
            user.click("Review")
            rows = user.overlay.list
            user.click(user.spot(rows, 100, 2.5 * rows.row_height))
            user.click("Discard")
            user.press("escape")
            user.find("Offline, 1 change waiting")
            proxy.mend()
            user.saved()
            user.find("Synced")
        finally:
            user.close()
    given = base.client.feedback(Search("astronaut"))
    assert [(each.photo_id, each.verdict) for each in given] == [(photo.id, "up")]


def test_flagged_and_deleted_photos_leave_the_device(base, proxy, start, tmp_path):
    tablet = start()
    results = tablet.results()
    tablet.device.keeping.keep(results.search, None, Viewport())
    tablet.until(lambda: tablet.device.shelf.searches and not tablet.device.keeping.unfinished)
    flagged, deleted, spared = photos = [named(base, n) for n in ("bricks", "page", "galaxies")]
    pictures = [tablet.look_at(photo) for photo in photos]
    go_offline(tablet, proxy)
    flag = base.client.give_feedback(flagged.id, Search(), "flag")
    base.client.delete_photo(deleted.id)
    proxy.mend()
    tablet.until(lambda: not tablet.pictures.get(photo_source(deleted, "thumbnail")))

    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    # A picture is spread over a database's pages, so several short pieces are looked for.
    found = [any(data[n : n + 32] in stored for n in (1000, 2000, 3000)) for data in pictures]
    assert found == [False, False, True]
    assert {photo.id for photo in photos} & tablet.device.shelf.photos.keys() == {spared.id}
    base.client.undo_feedback(flag.id)

    proxy.fate = lambda request: LOSE_REQUEST if request.path.endswith("/gone") else None
    results.verdicts.toggle(spared, "flag")
    tablet.until(lambda: spared.id not in tablet.device.shelf.photos)
