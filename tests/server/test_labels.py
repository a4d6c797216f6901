"""Labels: through the API, from a catalogue and from folders' names."""

from scenesift.model.library.importing.catalogue import read_catalogue
from scenesift.model.library.importing.describing import apply_catalogue, label_from_folders
from scenesift.model.library.importing.folders import list_files
from scenesift_client.api import Client
from tests.pictures import jpeg
from tests.samples import write_files
from tests.server.site import Site, on_one_database


def confirmed(site, photo_id):
    scores = site.client.photo_concepts(photo_id)
    return {each.concept: each.probability == 1 for each in scores if each.confirmed}


def by_name(site):
    return {photo["filename"]: photo for photo in site.search()["items"]}


def test_a_label_outranks_the_detector_and_the_caption_at_once_and_after_training(site):
    ids = site.add_samples()
    astronaut, cat = ids["astronaut.jpg"], ids["cat.jpg"]
    site.client.edit_photo(astronaut, subject="People")
    assert astronaut in site.ids("people")

    site.client.label(astronaut, "person", present=False)
    reply = site.client.label(cat, "PEOPLE", present=True)

    assert (reply[0].concept, reply[0].probability, reply[0].confirmed) == ("people", 1, True)
    for _ in ("at once", "after training"):
        ranked = site.ids("people", all=True)
        assert (ranked[0], ranked[-1]) == (cat, astronaut)
        assert astronaut in site.ids("-people")
        assert "people" in site.client.photo(cat).keywords
        site.work()
    with Site(site.settings) as restarted:
        assert restarted.search("people", all=True) == site.search("people", all=True)


def test_not_sure_changes_nothing_and_a_label_can_be_taken_back(site):
    photo = site.add()["id"]
    site.work()
    before = site.client.photo_concepts(photo)

    assert site.client.label(photo, "flood", present=None) == before
    site.client.label(photo, "flood", present=True)
    site.client.label(photo, "flood", present=None)
    assert confirmed(site, photo) == {"flood": True}
    with Client(site.url, site.token_for("ana")) as ana:
        ana.label(photo, "flood", present=None)
        ana.remove_label(photo, "flood")
    assert confirmed(site, photo) == {"flood": True}
    assert site.client.remove_label(photo, "flood") == before

    assert (
        site.http.put(f"/photos/{photo}/labels/nothing", json={"present": True}).status_code == 404
    )
    assert site.http.put(f"/photos/{photo}/labels/flood", json={}).status_code == 422


def test_a_replayed_label_gets_the_first_reply(site):
    path, key = f"/photos/{site.add()['id']}/labels/flood", {"Idempotency-Key": "tap"}
    first = site.http.put(path, json={"present": True}, headers=key)
    site.http.delete(path)

    assert site.http.put(path, json={"present": True}, headers=key).json() == first.json()
    assert site.ids("flood") == []


def test_an_upload_can_carry_labels(site):
    photo = site.add(fields={"concepts": "flooding; blue tarp", "absent": "fire"})

    assert set(photo["keywords"]) == {"flood", "blue tarp"}
    assert confirmed(site, photo["id"]) == {"flood": True, "blue tarp": True, "fire": False}


def import_with_catalogue(site, folder, text):
    (folder / "list.csv").write_text(text)
    listing = list_files([folder])
    apply_catalogue(listing, read_catalogue(folder / "list.csv"), folder / "list.csv")
    return site.import_listing(listing)


def test_a_catalogue_gives_text_facts_and_labels_and_names_rows_that_fit_no_file(site, tmp_path):
    names = ["a/DJI_1.JPG", "b/DJI_1.JPG", "b/bridge.jpg"]
    folder = write_files(tmp_path / "card", {name: jpeg(seed=n) for n, name in enumerate(names)})

    report = import_with_catalogue(
        site,
        folder,
        "file,subject,taken_at,latitude,longitude,flooding,ship,boat,tarp\n"
        "a/DJI_1.JPG,North,2024-05-14 23:30,29.76,-95.37,1,1,0,\n"
        "BRIDGE.jpg,,,,,0,,,yes\n"
        "DJI_1.JPG,Which?,,,,,,,\n"
        "gone.jpg,,,,,1,,,\n",
    )

    assert report.added == 3
    assert [each.file for each in report.skipped] == ["DJI_1.JPG", "gone.jpg"]
    assert "ambiguous" in report.skipped[0].reason
    assert "line 5" in report.skipped[1].reason
    (north,) = site.search("north")["items"]
    assert (north["taken_at"], north["place"]) == ("2024-05-14T23:30:00-05:00", "Houston")
    assert confirmed(site, north["id"]) == {"flood": True, "boat": True}
    assert confirmed(site, by_name(site)["bridge.jpg"]["id"]) == {"flood": False, "tarp": True}


def test_a_mended_catalogue_replaces_its_own_values_but_not_a_persons(site, tmp_path):
    folder = write_files(tmp_path / "card", {"a.jpg": jpeg()})
    import_with_catalogue(
        site, folder, "file,subject,credit,flood,fire,smoke\na.jpg,Old,Old,1,1,1\n"
    )
    (photo,) = site.ids()
    site.client.label(photo, "flood", present=False)
    site.client.remove_label(photo, "smoke")
    site.client.edit_photo(photo, subject="Corrected")

    import_with_catalogue(
        site, folder, "file,subject,credit,flood,fire,smoke\na.jpg,New,New,1,0,1\n"
    )

    assert confirmed(site, photo) == {"flood": False, "fire": False}
    assert (site.client.photo(photo).subject, site.client.photo(photo).credit) == (
        "Corrected",
        "New",
    )


@on_one_database
def test_folders_names_are_positive_labels_only(site, tmp_path):
    files = {
        "Flooding/1.jpg": 1,
        "blue_tarp/day 1/2.jpg": 2,
        "blue_tarp/copy of 1.jpg": 1,
        "loose.jpg": 3,
    }
    folder = write_files(tmp_path / "set", {name: jpeg(seed=seed) for name, seed in files.items()})
    alone = write_files(tmp_path / "fire", {"4.jpg": jpeg(seed=4)})
    listing = list_files([folder, alone])
    label_from_folders(listing, [folder, alone])

    site.import_listing(listing)

    assert {name: confirmed(site, photo["id"]) for name, photo in by_name(site).items()} == {
        "1.jpg": {"flood": True, "blue tarp": True},
        "2.jpg": {"blue tarp": True},
        "loose.jpg": {},
        "4.jpg": {"fire": True},
    }
