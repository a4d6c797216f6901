from datetime import UTC, datetime
from io import BytesIO

import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from PIL.TiffImagePlugin import IFDRational

from scenesift.model.library.media import read_picture, with_zone
from tests.pictures import encode, exif_tags, jpeg, random_image

pillow_heif.register_heif_opener()

LATE = "2024:05:14 23:30:00"
HOUSTON, KATHMANDU, SYDNEY = (29.76, -95.37), (27.72, 85.32), (-33.87, 151.21)
seeded = settings(derandomize=True, deadline=None, database=None)


def read(**tags):
    return read_picture(BytesIO(jpeg(**tags)))


def read_with(exif, file_format="JPEG"):
    return read_picture(BytesIO(encode(random_image(), file_format, exif=exif)))


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"offset": "-05:00"}, "2024-05-14T23:30:00-05:00"),
        ({"offset": "+00:00", "position": HOUSTON}, "2024-05-14T23:30:00+00:00"),
        ({"position": HOUSTON}, "2024-05-14T23:30:00-05:00"),
        ({"position": KATHMANDU}, "2024-05-14T23:30:00+05:45"),
        ({"offset": "   :  ", "position": SYDNEY}, "2024-05-14T23:30:00+10:00"),
        ({"offset": "+99:00"}, "2024-05-14T23:30:00"),
        ({"position": (0, 0)}, "2024-05-14T23:30:00"),
        ({}, "2024-05-14T23:30:00"),
    ],
)
def test_the_wall_clock_time_is_kept_with_the_best_known_offset(tags, expected):
    assert read(taken=LATE, **tags).taken_at.isoformat() == expected


@pytest.mark.parametrize(
    "taken",
    [
        None,
        "",
        "0000:00:00 00:00:00",
        "    :  :     :  :  ",
        "1904:01:01 00:00:00",
        "1970:01:01 00:00:00",
        "2024:02:30 10:00:00",
        "0001:01:01 00:00:00",
        "9999:12:31 23:59:59",
    ],
)
def test_a_missing_or_impossible_time_is_unknown(taken):
    assert read(taken=taken, position=HOUSTON).taken_at is None


def test_the_digitised_time_stands_in_but_the_editing_time_does_not():
    exif = Image.Exif()
    exif[Base.DateTime] = "2025:01:01 09:00:00"
    assert read_with(exif).taken_at is None

    exif[IFD.Exif] = {Base.DateTimeDigitized: LATE, Base.OffsetTime: "+02:00"}
    assert read_with(exif).taken_at.isoformat() == "2024-05-14T23:30:00+02:00"


def test_a_zone_follows_summer_time_and_leaves_known_offsets_alone():
    winter = datetime(2024, 1, 14, 12)

    assert with_zone(winter, *HOUSTON).isoformat() == "2024-01-14T12:00:00-06:00"
    assert with_zone(winter, *SYDNEY).isoformat() == "2024-01-14T12:00:00+11:00"
    assert with_zone(winter, None, None).tzinfo is None
    assert with_zone(winter.replace(tzinfo=UTC), *HOUSTON).tzinfo is UTC


@seeded
@given(st.datetimes(), st.floats(-90, 90), st.floats(-180, 180))
def test_every_position_has_an_offset_of_whole_minutes(moment, latitude, longitude):
    zoned = with_zone(moment, latitude, longitude)

    assert zoned.replace(tzinfo=None) == moment
    assert zoned.utcoffset().total_seconds() % 60 == 0


@pytest.mark.parametrize(
    "position", [HOUSTON, SYDNEY, (-33.45, -70.67), (51.48, 0), (0, -78.45), (-90, 180)]
)
def test_positions_keep_their_signs_and_may_lie_on_a_zero_line(position):
    picture = read(position=position)

    assert (picture.latitude, picture.longitude) == pytest.approx(position)


@pytest.mark.parametrize("position", [None, (0, 0), (91, 10), (10, 181)])
def test_a_missing_or_impossible_position_is_unknown(position):
    picture = read(position=position)

    assert (picture.latitude, picture.longitude) == (None, None)


@pytest.mark.parametrize("numerator", [0, 29])
def test_zero_denominators_lose_the_position_but_not_the_time(numerator):
    exif = exif_tags(taken=LATE, position=HOUSTON)
    exif[IFD.GPSInfo][GPS.GPSLatitude] = (IFDRational(numerator, 0),) * 3

    picture = read_with(exif)

    assert (picture.latitude, picture.longitude) == (None, None)
    assert picture.taken_at == datetime(2024, 5, 14, 23, 30)


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_tags_are_read_from_every_format(file_format):
    exif = exif_tags(taken=LATE, position=HOUSTON, description="Levee", orientation=6)

    picture = read_with(exif.tobytes(), file_format)

    assert picture.taken_at.isoformat() == "2024-05-14T23:30:00-05:00"
    assert (picture.latitude, picture.longitude) == pytest.approx(HOUSTON)
    assert picture.description == "Levee"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("  Bridge out on Route 9 ", "Bridge out on Route 9"),
        ("Győr árvíz, 洪水".encode(), "Győr árvíz, 洪水"),
        ("Crue à Nîmes".encode("latin-1"), "Crue à Nîmes"),
        (b"Levee\0\0leftover", "Levee"),
        ("Default route is flooded", "Default route is flooded"),
        ("DCIM\\100MEDIA", None),
        ("DCIM\\100MEDIA\\DJI_0018.JPG", None),
        ("default", None),
        ("OLYMPUS DIGITAL CAMERA         ", None),
        ("SONY DSC", None),
        ("        ", None),
        (b"\0\0\0\0", None),
    ],
)
def test_descriptions_are_kept_unless_the_camera_wrote_them(written, expected):
    assert read(description=written).description == expected


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP"])
@seeded
@given(st.dictionaries(st.integers(6, 230), st.integers(0, 255), min_size=1), st.integers(7, 400))
def test_broken_exif_never_loses_the_picture(file_format, changes, length):
    tags = exif_tags(taken=LATE, position=HOUSTON, description="Levee", orientation=1).tobytes()
    broken = bytes(changes.get(index, byte) for index, byte in enumerate(tags))[:length]

    picture = read_with(broken, file_format)

    assert {picture.width, picture.height} == {96, 64}
