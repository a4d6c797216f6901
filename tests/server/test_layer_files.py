"""GeoJSON as GIS programs and web sites save it."""

import json
from io import BytesIO

import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from scenesift.errors import UnreadableFileError
from scenesift.model.library.layers.geojson import MAX_LAYER_BYTES, read_geojson
from scenesift.model.library.layers.geometry import box_of
from scenesift.model.library.layers.layers import read_layer
from tests.server.shapes import collection, feature, polygon, ring

SQUARE = polygon(ring(17, 47, 18, 48))
GYOR = feature(SQUARE, name="Győr")


def read(value, **options):
    return read_geojson(json.dumps(value).encode(), **options)


def with_system(name, *features):
    return collection(*features) | {"crs": {"type": "name", "properties": {"name": name}}}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(collection(GYOR), ensure_ascii=False).encode("utf-8-sig"),
        json.dumps(collection(GYOR), indent=2, ensure_ascii=False).encode("utf-16"),
        json.dumps(with_system("urn:ogc:def:crs:OGC:1.3:CRS84", GYOR)).encode(),
        json.dumps(with_system("urn:ogc:def:crs:EPSG::4269", GYOR)).encode(),
        f"\x1e{json.dumps(feature(None))}\r\n\x1e{json.dumps(GYOR)}\r\n".encode(),
        # Not closed, and with heights and measures.
        json.dumps(
            feature(polygon([[*at, 9, None] for at in ring(17, 47, 18, 48)[:-1]]), NAME="Győr")
        ).encode(),
    ],
    ids=["mark", "UTF-16", "CRS84", "NAD83", "sequence", "loose"],
)
def test_the_same_district_however_it_was_saved(content):
    ((name, shape),) = read_geojson(content)

    assert (name, shape.equals(shapely.box(17, 47, 18, 48))) == ("Győr", True)


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (with_system("urn:ogc:def:crs:EPSG::3857", GYOR), "EPSG::3857. Save it again in WGS 84"),
        (polygon(ring(271234, 3294567, 272000, 3295000)), "271234, 3294567 is not a longitude"),
        ({"type": "Point", "coordinates": [29.7, -95.3]}, "with the longitude first"),
        (collection(GYOR, feature({"type": "Polygon", "coordinates": [1]})), "Feature 2: Its geo"),
        ({"type": "Topology", "objects": {}}, "not GeoJSON"),
        (collection(feature(None)), "no points, lines or polygons"),
        (b"PK\3\4\xff", "not GeoJSON"),
        (b"[" * 100_000, "not GeoJSON"),
        (b'{"type":\n"Feat', "cut short or damaged at line 2"),
    ],
    ids=range(9),
)
def test_a_refusal_names_its_cause(value, reason):
    with pytest.raises(UnreadableFileError, match=reason):
        read_geojson(value if isinstance(value, bytes) else json.dumps(value).encode())


def test_the_limit_is_named():
    with pytest.raises(UnreadableFileError, match="limit of 64 MiB"):
        read_geojson(bytes(MAX_LAYER_BYTES + 1))


def test_names_come_from_the_property_that_tells_features_apart():
    wards = collection(
        *(feature(SQUARE, GID=n, NAME_1="Texas", NAME_2=name) for n, name in enumerate("AB"))
    )

    assert [each.name for each in read(wards)] == ["A", "B"]
    assert [each.name for each in read(wards, label="GID")] == ["0", "1"]
    with pytest.raises(UnreadableFileError, match="They have: GID, NAME_1, NAME_2"):
        read(wards, label="ward")


def test_districts_are_named_by_their_number_before_a_shared_name_and_never_alike():
    wards = collection(*(feature(SQUARE, NAME="County", WARD=n) for n in (11, 12, 12)))

    layer = read_layer(BytesIO(json.dumps(wards).encode()), "a.json", name=None, label=None)

    assert [each["name"] for each in layer.districts] == ["11", "12", "12 (2)"]


@pytest.mark.parametrize(
    "geometry",
    [
        polygon(ring(179, -17, -178, -16), ring(-179.5, -16.8, -179, -16.2)),
        polygon(ring(179, -17, 182, -16), ring(180.5, -16.8, 181, -16.2)),
        {
            "type": "MultiPolygon",
            "coordinates": [
                [ring(179, -17, 180, -16)],
                [ring(-180, -17, -178, -16), ring(-179.5, -16.8, -179, -16.2)],
            ],
        },
    ],
)
def test_a_district_with_a_hole_may_cross_180_degrees(geometry):
    ((_, shape),) = read(geometry)

    inside = shapely.contains_xy(shape, [179.5, -178.5, -179.2, 0, 178], -16.5)
    assert inside.tolist() == [True, True, False, False, False]
    assert box_of(shape) == (179, -17, -178, -16)


def test_a_crossed_outline_is_mended_and_the_whole_world_stays_whole():
    bow = polygon([[0, 0], [2, 2], [2, 0], [0, 2], [0, 0]])

    crossed, world = read([bow, polygon(ring(-180, -90, 180, 90))])

    assert (crossed.shape.area, world.shape.area) == (2, 360 * 180)
    assert box_of(world.shape) == (-180, -90, 180, 90)


KINDS = [f"{many}{one}" for many in ("", "Multi") for one in ("Point", "LineString", "Polygon")]
POSITIONS = st.lists(st.sampled_from([0, 1, 45, -179, 179, 180, 200]), min_size=2, max_size=2)
NESTED = st.recursive(POSITIONS | st.none() | st.text(max_size=1), st.lists, max_leaves=12)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.sampled_from(KINDS), NESTED | st.lists(st.lists(POSITIONS, max_size=6), max_size=2))
def test_any_geometry_is_refused_or_lies_on_the_globe(kind, coordinates):
    try:
        ((_, shape),) = read({"type": kind, "coordinates": coordinates})
    except UnreadableFileError:
        return
    assert shape.is_valid
    assert shapely.box(-180, -91, 180, 91).covers(shape)
