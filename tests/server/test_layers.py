"""Layers: keeping and drawing them, and their districts in searches, exports and the report."""

import json
from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
from PIL import Image, ImageColor

from scenesift.model.library.layers import layers
from scenesift.view.tiles.palette import LIGHT
from tests import commands
from tests.pictures import encode, exif_tags, random_image, xmp
from tests.programs import run_program
from tests.server.shapes import collection, feature, polygon, post_layer, ring
from tests.server.site import on_one_database

WARDS = (
    feature(polygon(ring(17, 47, 18, 48), ring(17.4, 47.4, 17.6, 47.6)), name="West <b>"),
    feature(polygon(ring(18, 47, 19, 48)), name="East"),
    feature(polygon(ring(17, 46, 19, 47)), name="South"),
    feature({"type": "LineString", "coordinates": [[17, 47.2], [19, 47.2]]}, name="M1"),
)


def survey(site):
    """Two photos in the west, one in its hole, and one on its border with the east."""
    when = {"taken": "2024:05:14 10:00:00"}
    return [
        site.add("hit1.jpg", position=(47.8, 17.2), **when),
        site.add(position=(47.9, 17.2), taken="2024:05:15 11:30:00"),
        site.add("hit1.jpg", position=(47.5, 17.5), **when),
        site.add(position=(47.5, 18), **when),
    ]


def test_a_district_filters_a_search_and_counts_its_photos_until_its_layer_goes(site, monkeypatch):
    photos, once = survey(site), {"Idempotency-Key": "once"}
    layer = post_layer(site, *WARDS, headers=once).json()
    post_layer(site, *WARDS, headers=once)
    east, _, west = site.get(f"/layers/{layer['id']}/districts")["districts"]

    for limit, room in (("MAX_TOTAL_FEATURES", 7), ("MAX_TOTAL_BYTES", 300)):
        with monkeypatch.context() as patched:
            patched.setattr(layers, limit, room)
            assert "together" in post_layer(site, *WARDS).json()["detail"]
    assert site.get("/layers")["layers"] == [layer]
    assert (layer["name"], layer["features"], layer["districts"]) == ("wards", 4, 3)
    assert site.get(f"/layers/{layer['id']}") == collection(*WARDS)
    assert (east["name"], east["bbox"]) == ("East", [18, 47, 19, 48])
    assert site.ids(district=west["id"]) == [photos[1]["id"], photos[0]["id"]]
    counts = site.get("/districts", q="hit1.jpg", layer=layer["id"])["districts"]
    assert [(each["matches"], each["taken"], each["latest"]) for each in counts] == [
        (0, 1, "2024-05-14T10:00:00+02:00"),
        (0, 0, None),
        (1, 2, "2024-05-15T11:30:00+02:00"),
    ]

    site.client.edit_photo(photos[0]["id"], latitude=47.5, longitude=18.5)
    assert site.ids(district=west["id"]) == [photos[1]["id"]]
    assert site.http.delete(f"/layers/{layer['id']}").status_code == 204
    assert site.http.get("/search", params={"district": west["id"]}).status_code == 404
    actions = [entry["action"] for entry in site.get("/history")["entries"]]
    assert (actions[0], actions.count("add_layer")) == ("remove_layer", 1)


@on_one_database
def test_the_command_adds_a_layer_that_a_running_server_then_draws(site, tmp_path):
    def pixels_of(colour):
        # This tile runs from 16.9° to 19.7° east, and from 47.0° to 48.9° north.
        tile = Image.open(BytesIO(site.http.get("/tiles/7/70/44").content)).convert("RGB")
        return (np.abs(np.asarray(tile, int) - ImageColor.getrgb(colour)).max(axis=2) < 12).sum()

    (tmp_path / "wards.geojson").write_text(json.dumps(collection(*WARDS)))
    bare = site.get("/map")["version"]
    assert pixels_of(LIGHT.district) == 0

    added = commands.run(site.settings, "layer", "add", tmp_path / "wards.geojson")

    assert added.stdout == "Added layer 1, wards: 4 features, 3 districts.\n", added.stderr
    assert site.get("/map")["version"] != bare
    assert min(map(pixels_of, (LIGHT.district, LIGHT.road, LIGHT.district_name))) > 30
    remote = {"SCENESIFT_URL": site.url, "SCENESIFT_TOKEN": site.settings.home_token()}
    assert commands.run(site.settings, "layer", "remove", 1, **remote).returncode == 0
    assert (site.get("/map")["version"], pixels_of(LIGHT.district)) == (bare, 0)


@on_one_database
def test_the_report_tells_an_unphotographed_district_from_one_with_no_match(site, tmp_path):
    def report(**filters):
        (tmp_path / "report.pdf").write_bytes(site.http.get("/report", params=filters).content)
        return " ".join(run_program("pdftotext", "-layout", tmp_path / "report.pdf", "-").split())

    photos = survey(site)
    post_layer(site, *WARDS)
    note = "People on the roof. " + "The road is cut. " * 20 + "Come by the north levee."
    marks = {"priority": True, "priority_note": note, "damage": "major"}
    site.http.patch(f"/photos/{photos[0]['id']}/marks", json=marks)
    site.http.patch(f"/photos/{photos[2]['id']}/marks", json={"priority_note": "Stood down"})

    text = report(q="hit1.jpg")

    assert "Stood down" not in text

    for expected in (
        "found, of 4 taken",
        "West <b> 0 1 1 of 2 15 May 2024, 11:30 East 0 0 0 of 1 14 May 2024, 10:00",
        "Outside these districts 0 1 1 of 1",
        "Not photographed: 1 district. That does not mean undamaged. South.",
        "Destroyed 0 0 0 Major 0 1 1 Minor 0 0 0 Affected 0 0 0 Not graded 0 1 1",
        "Note: People on the roof",
        note,
    ):
        assert expected in text
    drawn = run_program("pdftotext", "-raw", tmp_path / "report.pdf", "-")
    assert drawn.index(photos[0]["usng"]) < drawn.index(photos[2]["usng"])
    nothing = report(damage="destroyed", reviewed=True)
    assert "Only Damage graded destroyed. Reviewed" in nothing
    assert "West <b> 0 0 0 of 2" in nothing
    one = report(district=1)
    assert ("District West <b>" in one, "Not photographed" in one) == (True, False)


@on_one_database
def test_exports_carry_the_camera_and_the_marks(site, tmp_path):
    packet = xmp(
        xmlns_dji="http://www.dji.com/drone-dji/1.0/",
        dji_AbsoluteAltitude="+160.5",
        dji_RelativeAltitude="+40.0",
        dji_GimbalYawDegree="-91.0",
        dji_GimbalPitchDegree="-30.0",
    )
    exif = exif_tags(position=(47.5, 17.5)).tobytes()
    photo = site.post(encode(random_image(), "JPEG", xmp=packet, exif=exif), batch="Sortie").json()
    marks = {"priority": True, "priority_note": "Roof & door", "damage": "minor"}
    site.http.patch(f"/photos/{photo['id']}/marks", json=marks)
    expected = {
        "usng": photo["usng"],
        "position_source": "camera",
        "altitude_metres": "160.5",
        "height_metres": "40",
        "heading_degrees": "269",
        "pitch_degrees": "-30",
        "priority_note": "Roof & door",
        "damage": "minor",
        "batch": "Sortie",
    }

    for extension in ("geojson", "csv", "kmz"):
        path = tmp_path / f"all.{extension}"
        path.write_bytes(site.http.get("/export", params={"format": extension}).content)
        lines = run_program("ogrinfo", "-ro", "-al", path).splitlines()
        cells = {line.split()[0]: line.partition(" = ")[2] for line in lines if " = " in line}
        assert {name: cells[name].removesuffix(".0") for name in expected} == expected
        assert cells["priority"] in ("1", "True")

    document = ElementTree.fromstring(ZipFile(path).read("doc.kml"))
    style = document.find(f".//{{*}}Style[@id='{document.findtext('.//{*}styleUrl')[1:]}']")
    assert style.findtext(".//{*}heading") == "270"
    assert style.findtext(".//{*}href") in ZipFile(path).namelist()
