"""Text, time and position from IPTC, XMP and drones' flight logs."""

import struct
from datetime import datetime
from io import BytesIO

import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL.PngImagePlugin import PngInfo

from scenesift.errors import UnreadableFileError
from scenesift.model.library.fields import PhotoFields
from scenesift.model.library.media import read_picture, read_sidecar
from tests.clips import flight_log
from tests.pictures import encode, exif_tags, random_image, xmp

pillow_heif.register_heif_opener()

CAPTIONED = xmp(
    dc_title=["Győr <b>"],
    photoshop_Headline="Headline",
    dc_description=["Water over the levee"],
    dc_subject=["flood", "levee; 洪水", "flood"],
    dc_creator=["A. Kovács", "B. Nagy"],
)
LOG_ENTRY = "2024-05-14 23:30:07.397\n[iso : 150] [latitude: -22.7245] [longitude: -47.6024]"
seeded = settings(derandomize=True, deadline=None, database=None)


def read(packet=b"", file_format="JPEG", iptc=(), **tags):
    text = PngInfo()
    text.add_itxt("XML:com.adobe.xmp", packet)
    options = {"PNG": {"pnginfo": text}, "TIFF": {"tiffinfo": {700: packet}}}
    options = options.get(file_format, {"xmp": packet, "exif": exif_tags(**tags).tobytes()})
    data = encode(random_image(), file_format, **options)
    if iptc:
        records = b"".join(struct.pack(">BBBH", 28, 2, n, len(raw)) + raw for n, raw in iptc)
        block = b"Photoshop 3.0\x008BIM\4\4\0\0" + struct.pack(">I", len(records)) + records
        data = data[:2] + b"\xff\xed" + struct.pack(">H", len(block) + 2) + block + data[2:]
    return read_picture(BytesIO(data))


def texts(picture):
    return picture.subject, picture.description, picture.tags, picture.credit


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_xmp_is_read_from_every_format(file_format):
    assert texts(read(CAPTIONED, file_format)) == (
        "Győr <b>",
        "Water over the levee",
        ["flood", "levee", "洪水"],
        "A. Kovács, B. Nagy",
    )


def test_iptc_outranks_exif_and_gives_way_to_xmp_field_by_field():
    iptc = [(105, b"Crue"), (120, "À Nîmes".encode("cp1252")), (80, "Győző".encode())]
    iptc += [(25, b"pont"), (25, b"route")]
    packet = xmp(photoshop_Credit="Agency", dc_description=["OLYMPUS DIGITAL CAMERA"])

    assert texts(read(iptc=iptc, description="Old")) == (
        "Crue",
        "À Nîmes",
        ["pont", "route"],
        "Győző",
    )
    assert texts(read(packet, iptc=iptc)) == ("Crue", "À Nîmes", ["pont", "route"], "Agency")


def test_the_default_language_is_taken_and_a_placed_pictures_title_is_not():
    packet = xmp(dc_title=["Flut", "Flood"], xmp_Pantry=["@"])
    packet = packet.replace(b"<rdf:li>Flood", b'<rdf:li xml:lang="x-default">Flood')
    packet = packet.replace(b"@", b'<rdf:Description dc:title="Logo"/>')

    assert read(packet).subject == "Flood"


@pytest.mark.parametrize(
    ("latitude", "longitude"), [("29,45.6N", "95,22.2W"), ("29,45,36N", "-95.37")]
)
def test_xmp_gives_time_and_position_only_where_exif_has_none(latitude, longitude):
    packet = xmp(
        photoshop_DateCreated="2024-05-14T23:30:00.64",
        xmp_CreateDate="2025-01-01T10:00",
        exif_GPSLatitude=latitude,
        exif_GPSLongitude=longitude,
    )

    alone, tagged = read(packet), read(packet, taken="2020:01:01 12:00:00", position=(51.5, 0))

    assert alone.taken_at.isoformat() == "2024-05-14T23:30:00-05:00"
    assert (alone.latitude, alone.longitude) == pytest.approx((29.76, -95.37))
    assert (tagged.taken_at.year, tagged.latitude, tagged.longitude) == (2020, 51.5, 0)


def test_a_day_alone_and_half_a_position_are_unknown():
    picture = read(xmp(xmp_CreateDate="2016-06-23", exif_GPSLatitude="29,45.6N"))

    assert (picture.taken_at, picture.latitude) == (None, None)


def test_overlong_text_is_cut_to_what_a_person_could_have_typed():
    packet = xmp(
        dc_title=["t" * 9000], dc_description=["d" * 90_000], dc_subject=[*map(str, range(900))]
    )

    fields = PhotoFields(**read_sidecar(packet)(None))

    assert (len(fields.subject), len(fields.description), len(fields.tags)) == (2000, 20_000, 200)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_sidecar_is_read_in_each_unicode_encoding(encoding):
    assert read_sidecar(CAPTIONED.decode().encode(encoding))(None)["subject"] == "Győr <b>"


@pytest.mark.parametrize(
    ("entry", "position"),
    [
        (LOG_ENTRY, (-22.7245, -47.6024)),
        ("[latitude : 47.6875] [longtitude : 17.6504] [altitude: 130.1]", (47.6875, 17.6504)),
        ("[latitude: 0.523599] [longtitude: -1.570796] [altitude: 30.1]", (30, -90)),
        ("HOME(17.1,47.1) 2017.8.5 14:11:51\nGPS(17.65,47.68,16) BAROMETER:1.9", (47.68, 17.65)),
        ("F/2.8, SS 200, GPS (-82.66, 27.77, 10), D 2.80m, H 0.00m", (27.77, -82.66)),
        ("RTK (120.08, 30.21, 28), HOME (120.1, 30.1, 103.55m), D 75.36m", (30.21, 120.08)),
        ("2022.06.21 16:06:17\nGPS(47.68,17.65,0.0M) BAROMETER:0.3M", (47.68, 17.65)),
        ("2023-01-06 18:56:48,380,821\n[latitude: 0.000000] [longitude: 0.000000]", (None, None)),
        ("2023-01-06 18:56:48\nGPS (n/a, n/a, 0), HOME (120.1, 30.1, 1m)", (None, None)),
    ],
)
def test_each_dialect_of_flight_log_gives_latitude_and_longitude_the_right_way(entry, position):
    fields = read_sidecar(flight_log(entry))(0)

    assert (fields.get("latitude"), fields.get("longitude")) == pytest.approx(position, abs=1e-4)


def test_a_frame_takes_the_entry_at_its_offset_and_nothing_past_the_logs_end():
    log = flight_log(*(f"2024.05.14 23:30:0{n}\nGPS(10.{n}5,50.25,16)" for n in range(3)))
    at = read_sidecar(log)

    assert at(1.5) == {
        "taken_at": datetime(2024, 5, 14, 23, 30, 1),
        "latitude": 50.25,
        "longitude": 10.15,
    }
    assert at(9) == at(None) == {}


@pytest.mark.parametrize("entry", [LOG_ENTRY, "GPS(47.68,17.65,0.0M) BAROMETER:0.3M"])
def test_a_log_cut_at_any_point_gives_the_right_value_or_none(entry):
    log = flight_log(entry, entry)
    right = read_sidecar(log)(1)

    for length in range(len(log) // 2, len(log)):
        assert read_sidecar(log[:length])(1).items() <= right.items()


@pytest.mark.parametrize(
    "content",
    [
        b"",
        CAPTIONED[:-60],
        b"<html/>",
        b'<!DOCTYPE a [<!ENTITY e "text">]>' + xmp(dc_title="@").replace(b"@", b"&e;"),
        flight_log("The water is rising."),
    ],
    ids=["empty", "cut short", "other XML", "entities", "speech"],
)
def test_a_sidecar_that_says_nothing_usable_is_refused(content):
    with pytest.raises(UnreadableFileError):
        read_sidecar(content)


@seeded
@given(st.dictionaries(st.integers(0, len(CAPTIONED)), st.integers(0, 255), min_size=1, max_size=3))
def test_broken_captions_never_lose_the_picture_or_its_exif(changes):
    broken = bytes(changes.get(index, byte) for index, byte in enumerate(CAPTIONED))

    picture = read(broken, iptc=[(120, broken)], position=(10, 20))

    assert picture.latitude == 10
    assert "\0" not in (picture.description or "")
