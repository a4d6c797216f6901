"""Large photos' tiles: making them, ranking by them, teaching them, and sending details."""

from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from sqlalchemy import select, update

from scenesift.controller.encoder import load_encoder, load_features
from scenesift.controller.work import Work
from scenesift.model.learning.pooling import pool
from scenesift.model.library.changes import announce_photos
from scenesift.model.library.content import tiling
from scenesift.model.library.content.vectors import STORED_TYPE
from scenesift.model.library.media.parts import TILES, cut_tiles, lay_tiles
from scenesift.model.library.schema import Photo, Task, Tiles
from scenesift.model.library.work import tasks
from scenesift.model.retrieval.search.filters import Search
from scenesift.model.retrieval.search.searcher import Searcher
from tests.clips import clip
from tests.pictures import difference, jpeg, random_image
from tests.samples import HOUSTON, NEW_ORLEANS, sample_image
from tests.server.site import on_one_database

LARGE = 1200, 900
GRID = lay_tiles(*LARGE)


def add_large(site, seed, **tags):
    return site.post(jpeg(random_image(seed, LARGE), **tags)).json()["id"]


def run(site, kind, *, limit=100):
    Work(site.library, load_features(site.settings), limit).run(kind)


def tiling_order(site):
    listed = select(Task.photo_id).filter_by(kind=tasks.Kind.TILE)
    with site.library.database.reading() as db:
        return db.scalars(listed.order_by(Task.priority.desc(), Task.id.desc())).all()


@given(st.integers(1, 50_000), st.integers(1, 50_000))
def test_tiles_cover_any_frame(width, height):
    covered = np.zeros((100, 100), bool)
    regions = lay_tiles(width, height)
    for region in regions:
        left, top, right, bottom = region.box(100, 100)
        covered[top:bottom, left:right] = True
        left, top, right, bottom = region.box(width, height)
        assert 0 <= left < right <= width
        assert 0 <= top < bottom <= height

    assert len(set(regions)) == TILES
    assert covered.all()


def test_a_tile_must_beat_the_whole_frame_by_the_log_of_their_number():
    tiles = np.array([[0, 3, 0, 0], [0, 3, 0, 0]], np.float32)

    logits, views = pool(np.array([1, 2], np.float32), tiles)

    # 3 - ln 4 = 1.614
    assert logits == pytest.approx([1.614, 2], abs=0.001)
    assert views.tolist() == [2, 0]


def test_tiles_are_cut_from_the_upright_frame():
    upright = random_image(1, LARGE)
    sideways = jpeg(upright.transpose(Image.Transpose.ROTATE_90), orientation=6)

    tile = cut_tiles(BytesIO(sideways), None, GRID)[3]

    assert difference(tile, upright.crop(GRID[3].box(*LARGE)).resize(tile.size)) < 3


def test_a_frames_tiles_are_cut_from_that_moment_of_the_clip():
    first, second = (random_image(seed, LARGE) for seed in (1, 2))
    content = clip([first] * 3 + [second], preset="ultrafast")

    tile = cut_tiles(BytesIO(content), 0.25, GRID)[5]

    assert difference(tile, second.crop(GRID[5].box(*LARGE)).resize(tile.size)) < 5


@on_one_database
def test_a_small_thing_is_found_and_outlined_after_the_closer_look(site):
    frame = sample_image("grass.jpg").resize(LARGE)
    frame.paste(sample_image("motorcycle.jpg").resize((300, 225)), (880, 20))
    large, small = site.post(jpeg(frame)).json()["id"], site.add()["id"]
    run(site, tasks.Kind.ENCODE)
    before, status = site.search("motorcycle", all=True), site.get("/status")

    run(site, tasks.Kind.TILE)

    after = site.search("motorcycle", all=True)
    assert (status["pending"], status["tiling"], status["analysing"]) == (1, 1, 0)
    assert (before["awaiting_closer_look"], after["awaiting_closer_look"]) == (1, 0)
    assert [photo["region"] for photo in before["items"]] == [None, None]
    assert [(photo["id"], photo["region"]) for photo in after["items"]] == [
        (large, list(GRID[3])),
        (small, None),
    ]
    assert after["items"][0]["score"] > before["items"][0]["score"]
    assert site.get("/status")["pending"] == 0


def test_tiles_wait_for_other_work_and_an_area_that_is_asked_for_goes_first(site, monkeypatch):
    places = HOUSTON, NEW_ORLEANS, NEW_ORLEANS
    houston, second, third = (add_large(site, n, position=at) for n, at in enumerate(places))
    run(site, tasks.Kind.ENCODE, limit=2)
    assert tiling_order(site) == [second, houston]

    def ask(bbox):
        return site.http.post("/search/closer-look", params={"bbox": bbox, "q": "fire"}).json()

    # A request goes past the limit, and the latest goes first.
    assert ask("-91,29,-89,31") == {"queued": 2}
    assert ask("-96,29,-95,30") == {"queued": 1}
    assert tiling_order(site) == [houston, third, second]
    assert site.search(bbox="-96,29,-95,30")["awaiting_closer_look"] == 1
    monkeypatch.setattr(tiling, "MAX_ASKED_PHOTOS", 1)
    assert (ask("-96,29,-89,31"), tiling_order(site)) == ({"queued": 1}, [third, houston, second])
    assert site._is_due(tasks.Kind.TILE)
    site.add()
    assert not site._is_due(tasks.Kind.TILE)


@on_one_database
def test_a_changed_limit_lists_or_unlists_photos_and_a_lost_original_is_reported(site):
    ids = [add_large(site, seed) for seed in range(2)]
    run(site, tasks.Kind.ENCODE, limit=0)
    assert tiling_order(site) == []
    run(site, tasks.Kind.ENCODE, limit=5)
    assert tiling_order(site) == ids[::-1]
    site.library.store.remove(site.get(f"/photos/{ids[1]}")["sha256"])

    run(site, tasks.Kind.TILE, limit=1)

    status = site.get("/status")
    assert (status["pending"], status["failed"], tiling_order(site)) == (0, 1, ids[1:])


class Survey:
    """Frames with made-up tiles, a few of which lean toward a text's vector."""

    def __init__(self, site, text):
        self.site, self.encoder = site, load_encoder(site.settings)
        self.ids = site.add_many(40, position=lambda n: (n, n))
        self.meaning = site.app.state.services.searcher.index.meanings.of_phrase(text)
        self.random = np.random.default_rng(0)
        self.mark = self.random.normal(0, 0.03, self.encoder.dimensions)
        with site.library.database.writing() as db:
            db.execute(update(Photo).values(width=LARGE[0], height=LARGE[1]))
            announce_photos(db, self.ids)

    def tile(self, ids, *, showing=False, marked=False):
        """Show it in the tile that the photo's id names. A mark is what words know nothing of."""
        with self.site.library.database.writing() as db:
            for photo_id in ids:
                shape = TILES, self.encoder.dimensions
                vectors = self.encoder.centre + self.random.normal(0, 0.02, shape)
                vectors[photo_id % TILES] += 0.5 * showing * self.meaning + marked * self.mark
                data = vectors.astype(STORED_TYPE).tobytes()
                db.add(
                    Tiles(photo_id=photo_id, extractor=self.encoder.name, regions=GRID, data=data)
                )
            announce_photos(db, ids)

    def regions(self, q, **parameters):
        found, cursor = {}, ""
        while cursor is not None:
            page = self.site.search(q, limit=3, cursor=cursor, **parameters)
            found |= {photo["id"]: photo["region"] for photo in page["items"]}
            cursor = page["next_cursor"]
        return found


def outlines(ids):
    return {photo_id: list(GRID[photo_id % TILES]) for photo_id in ids}


@on_one_database
@pytest.mark.parametrize("q", ["flood", "a red canoe"])
def test_pages_pins_and_exclusions_agree_on_what_tiles_match(site, q):
    survey = Survey(site, q)
    shown, others = survey.ids[:5], survey.ids[5:]
    survey.tile(shown, showing=True)
    survey.tile(others[:30])

    assert survey.regions(q) == outlines(shown)
    assert survey.regions(f"giraffe or {q}", sort="newest") == outlines(shown)
    assert sum(pin["count"] for pin in site.get("/search/pins", q=q)["pins"]) == 5
    assert set(site.ids(f"-{q}" if q == "flood" else f'-"{q}"')) == set(others)
    assert site.search(q)["awaiting_closer_look"] == 5
    site.http.delete(f"/photos/{shown[0]}")
    assert survey.regions(q) == outlines(shown[1:])


def test_verdicts_and_labels_teach_the_tiles(site):
    survey = Survey(site, "flood")
    real, false, plain, late = np.split(survey.ids, [8, 16, 38])
    survey.tile(real.tolist(), showing=True)
    survey.tile(false.tolist(), showing=True, marked=True)
    survey.tile(plain.tolist())
    for verdict, ids in {"up": real[:5], "wrong": false[:5]}.items():
        for photo_id in ids.tolist():
            site.http.post(
                "/feedback", json={"photo_id": photo_id, "q": "flood", "verdict": verdict}
            )

    def gap():
        scores = site.scores("flood")
        return min(scores[n] for n in real[5:]) - max(scores[n] for n in false[5:])

    corrected = gap()
    site.work()
    # These come after the detector's scores were stored.
    survey.tile(late.tolist(), showing=True)

    assert site.get("/concepts/flood/detectors")["active"] == 1
    assert min(corrected, gap()) > 0.1
    assert survey.regions("flood").items() >= outlines([*real, *late]).items()
    restarted = Searcher(site.library, load_features(site.settings))
    hits = restarted.page(Search("flood", scope="all"), limit=50).hits
    assert {hit.photo.id: hit.score for hit in hits} == site.scores("flood")


@on_one_database
def test_a_detail_is_that_part_of_the_upright_original(site):
    upright = random_image(2, (3000, 2000))
    sideways = jpeg(upright.transpose(Image.Transpose.ROTATE_90), orientation=6, position=HOUSTON)
    photo_id = site.post(sideways).json()["id"]

    def detail(**parameters):
        return site.http.get(f"/photos/{photo_id}/detail", params=parameters)

    exact = Image.open(BytesIO(detail(region="0.5,0.25,0.7,0.5").content))
    shrunk = Image.open(BytesIO(detail(region="0.5,0,1,0.5", size=300).content))

    assert difference(exact, upright.crop((1500, 500, 2100, 1000))) < 3
    assert difference(shrunk, upright.crop((1500, 0, 3000, 1000)).resize((300, 200))) < 3
    assert not exact.getexif()
    assert detail(region="0.99999,0,1,1e-9").status_code == 200
    for region in ("0,0,1", "0.5,0,0.5,1", "0,0,1,2", "nan,0,1,1"):
        assert "is not a region" in detail(region=region).json()["detail"]
    assert detail(size=2049).status_code == 422
    site.http.post("/feedback", json={"photo_id": photo_id, "q": "", "verdict": "flag"})
    assert detail().status_code == 404
