"""Training in the background, versions, and sharing detectors."""

import json
import zipfile
from io import BytesIO

import numpy as np
import pytest
from sqlalchemy import func, select

from scenesift.model.learning import training
from scenesift.model.library.schema import ScoreBlock, Vector
from scenesift.settings import Settings
from tests import commands
from tests.pictures import jpeg
from tests.samples import crop_of, write_files
from tests.server.site import Site, on_one_database

# A made-up name, so that its words alone say nothing of which photos show it.
CONCEPT = "site 7"
OTHERS = ["gravel.jpg", "grass.jpg", "coffee.jpg", "motorcycle.jpg"]


def add_crops(site, seeds, *, labelled):
    """Add a crop of bricks and one of something else for each seed. Return the bricks' ids."""
    bricks = []
    for seed in seeds:
        yes, no = ({"concepts": CONCEPT}, {"absent": CONCEPT}) if labelled else ({}, {})
        bricks.append(site.post(crop_of("bricks.jpg", seed), **yes).json()["id"])
        site.post(crop_of(OTHERS[seed % len(OTHERS)], seed), **no)
    return bricks


@pytest.fixture
def trained(site):
    """A site whose concept has been trained, with `.bricks` that it should find."""
    site.bricks = add_crops(site, range(12), labelled=True)
    site.bricks += add_crops(site, range(12, 16), labelled=False)
    site.work()
    return site


def test_labels_train_a_detector_that_finds_unlabelled_and_newly_uploaded_photos(trained):
    (version,) = trained.client.detectors(CONCEPT)
    assert (version.version, version.active) == (1, True)
    assert (version.summary["positives"], version.summary["negatives"]) == (12, 12)
    assert set(trained.ids(CONCEPT)) == set(trained.bricks)

    later = add_crops(trained, [20], labelled=False)
    trained.work()

    assert set(trained.ids(CONCEPT)) == set(trained.bricks + later)
    unstored = trained.http.post("/search/by-photo", files={"file": crop_of("bricks.jpg", 21)})
    assert {c["concept"]: c["probability"] for c in unstored.json()["concepts"]}[CONCEPT] > 0.5
    with Site(trained.settings) as restarted:
        assert restarted.ids(CONCEPT, all=True) == trained.ids(CONCEPT, all=True)


@on_one_database
def test_positives_alone_are_enough(site):
    bricks = add_crops(site, range(16), labelled=False)
    site.client.add_concept(CONCEPT)
    for photo in bricks[:6]:
        site.client.label(photo, CONCEPT, present=True)
    assert site.client.status().pending == 32 + 1
    site.work()

    assert set(site.ids(CONCEPT, all=True)[:16]) == set(bricks)
    assert site.search(CONCEPT)["total"] > 6


def test_an_older_version_and_words_alone_can_be_restored(trained):
    first = trained.search(CONCEPT, all=True)["items"][12:20]
    trained.client.label(trained.bricks[0], CONCEPT, present=False)
    trained.work()
    trained.client.label(trained.bricks[0], CONCEPT, present=True)
    assert [(v.version, v.active) for v in trained.client.detectors(CONCEPT)] == [
        (2, True),
        (1, False),
    ]
    assert trained.search(CONCEPT, all=True)["items"][12:20] != first

    trained.client.activate_detector(CONCEPT, 1)
    assert trained.search(CONCEPT, all=True)["items"][12:20] == first

    trained.client.activate_detector(CONCEPT, 0)
    assert trained.get(f"/concepts/{CONCEPT}/detectors")["active"] == 0
    assert set(trained.ids(CONCEPT)) == set(trained.bricks[:12])
    assert trained.http.post(f"/concepts/{CONCEPT}/detectors/9/activate").status_code == 404


def test_a_roll_back_during_training_is_not_overwritten(trained, monkeypatch):
    def train_slowly(*arguments, **options):
        trained.client.activate_detector(CONCEPT, 0)
        return real(*arguments, **options)

    real = training.train_concept
    monkeypatch.setattr(training, "train_concept", train_slowly)
    trained.client.label(trained.bricks[-1], CONCEPT, present=True)

    trained.work()

    assert trained.get(f"/concepts/{CONCEPT}/detectors")["active"] == 0


def test_training_on_demand_says_what_it_kept_and_adds_no_needless_version(trained):
    job = trained.client.train([CONCEPT, "flood"])
    assert (job.state, job.total) == ("pending", 2)

    trained.work()

    job = trained.client.job(job.id)
    assert job.state == "done"
    assert [(each.concept, each.version) for each in job.results] == [(CONCEPT, 1), ("flood", 0)]
    assert "no labels" in job.results[1].reason
    assert trained.http.post("/training", json={"concepts": ["nothing"]}).status_code == 404


def test_deleting_the_last_labelled_photo_goes_back_to_words(site):
    add_crops(site, range(4), labelled=False)
    photo = site.post(crop_of("bricks.jpg", 9), concepts=CONCEPT).json()["id"]
    site.work()
    assert site.get(f"/concepts/{CONCEPT}/detectors")["active"] == 1

    site.client.delete_photo(photo)
    site.work()

    assert site.get(f"/concepts/{CONCEPT}/detectors")["active"] == 0
    with site.library.database.reading() as db:
        assert db.scalar(select(func.count()).select_from(ScoreBlock)) == 0


def test_stored_scores_span_blocks_and_agree_with_scoring_afresh(trained):
    trained.add_many(4200)
    afresh = trained.search(CONCEPT, all=True, limit=500)

    trained.work()

    with trained.library.database.reading() as db:
        assert db.scalars(select(ScoreBlock.number).order_by(ScoreBlock.number)).all() == [0, 1]
    with Site(trained.settings) as restarted:
        loaded = restarted.search(CONCEPT, all=True, limit=500)
    scores = [[photo["score"] for photo in page["items"]] for page in (loaded, afresh)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-3)


def test_another_team_gets_the_detector_without_photos_and_one_label_does_not_undo_it(
    trained, tmp_path
):
    content = trained.client.export_detectors()
    with trained.library.database.reading() as db:
        vector = np.frombuffer(db.scalars(select(Vector.data)).first(), "<f2")
    unpacked = b"".join(map(zipfile.ZipFile(BytesIO(content)).read, ["detectors.json", "0.model"]))
    assert vector.tobytes() not in unpacked
    assert vector.astype("<f4").tobytes() not in unpacked

    with Site(Settings(home=tmp_path / "other team")) as other:
        bricks = add_crops(other, range(30, 34), labelled=False)
        other.http.post("/detectors", files={"file": content}).raise_for_status()
        other.work()
        assert set(other.ids(CONCEPT)) == set(bricks)

        other.client.label(bricks[0], CONCEPT, present=True)
        other.work()
        assert [(v.imported, v.active) for v in other.client.detectors(CONCEPT)] == [(True, True)]


def test_a_bad_detectors_file_changes_nothing(trained):
    good = zipfile.ZipFile(BytesIO(trained.client.export_detectors()))
    manifest, model = good.read("detectors.json"), good.read("0.model")

    def packed(manifest, model):
        content = BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            archive.writestr("detectors.json", manifest)
            archive.writestr("0.model", model)
        return content.getvalue()

    for content in (
        jpeg(),
        packed(manifest, model[:-50]),
        packed(manifest.replace(b'"format": 1', b'"format": 2'), model),
        packed(manifest.replace(b"siglip2", b"another"), model),
    ):
        assert trained.http.post("/detectors", files={"file": content}).status_code == 422
    assert len(trained.client.detectors(CONCEPT)) == 1


def test_switching_to_classic_features_backfills_and_retrains_while_search_works(trained):
    classic = trained.settings.model_copy(update={"detector_features": "classic"})

    with Site(classic) as switched:
        assert set(switched.ids(CONCEPT)) == set(trained.bricks)
        switched.work()

        assert "classic" in switched.client.detectors(CONCEPT)[0].extractor
        assert set(switched.ids(CONCEPT, all=True)[:16]) == set(trained.bricks)
        assert switched.ids("a cup of coffee")
    trained.work()
    assert "siglip" in next(v for v in trained.client.detectors(CONCEPT) if v.active).extractor


@on_one_database
def test_the_commands_import_labels_train_and_share(settings, tmp_path):
    files = {f"{CONCEPT}/{seed}.jpg": crop_of("bricks.jpg", seed) for seed in range(4)}
    files |= {f"{seed}.jpg": crop_of(name, seed) for seed, name in enumerate(OTHERS)}
    rows = "".join(f"{seed}.jpg,0,x\n" for seed in range(4))
    folder = write_files(
        tmp_path / "set", files | {"l.csv": f"file,{CONCEPT},note\n{rows}".encode()}
    )
    other, shared = Settings(home=tmp_path / "other team"), tmp_path / "shared.zip"

    def run(*arguments, on=settings):
        result = commands.run(on, *arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    report = run(
        "import", folder, "--labels-from-folders", "--catalogue", folder / "l.csv", "--json"
    )
    run("detectors", "export", shared)
    assert "exists" in commands.run(settings, "detectors", "export", folder / "l.csv").stderr

    assert json.loads(report) == {
        "added": 8,
        "duplicates": 0,
        "skipped": [],
        "unused_columns": ["note"],
        "warnings": [],
    }
    assert run("train").startswith(f"{CONCEPT}: version 1. ")
    assert run("detectors", "import", shared, on=other).startswith(f"{CONCEPT}: version 1. ")
