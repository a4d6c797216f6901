"""Altitude, heading and pitch from EXIF, DJI's XMP and flight logs."""

from io import BytesIO

import pytest
from PIL.ExifTags import GPS, IFD

from scenesift.model.library.media import read_picture, read_pictures, read_sidecar
from tests.clips import flight_log
from tests.pictures import encode, exif_tags, random_image, xmp
from tests.samples import GYOR
from tests.shared import shared_photos

FIELDS = "altitude_metres", "height_metres", "heading_degrees", "pitch_degrees"


def camera(fields):
    return tuple(map(fields.get, FIELDS))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("DJI_0018.JPG", (198.31, 39.8, 45, -89.9)),
        ("DJI_0029.JPG", (198.61, 40.1, 360 - 131.4, -89.9)),
        ("Apple iPhone 6.jpg", (111.26, None, 23.25, None)),
        ("Issue 263 dotnet.heic", (14, None, 79.49, None)),
        ("with-gps.mov", (28.52, None, None, None)),
        # These say 0 m with no fix, and 848 m below the sea.
        ("FLIR Vue Pro 640.jpg", (None,) * 4),
        ("Issue 173 (dotnet).jpg", (None,) * 4),
    ],
)
def test_real_cameras(name, expected):
    with (shared_photos("cameras") / "photos" / name).open("rb") as file:
        assert camera(vars(read_pictures(file)[0])) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("tags", "altitude", "heading"),
    [
        ({GPS.GPSAltitude: 2.5, GPS.GPSAltitudeRef: 1, GPS.GPSImgDirection: 360}, -2.5, 0),
        ({GPS.GPSAltitude: 0, GPS.GPSImgDirection: 0}, None, None),
        ({GPS.GPSImgDirection: 90, GPS.GPSImgDirectionRef: "M"}, None, None),
        ({GPS.GPSImgDirection: 999, GPS.GPSTrack: 90}, None, None),
    ],
)
def test_exif_gives_only_what_is_known(tags, altitude, heading):
    exif = exif_tags(position=GYOR)
    exif[IFD.GPSInfo] |= tags

    picture = read_picture(BytesIO(encode(random_image(), "JPEG", exif=exif.tobytes())))

    assert camera(vars(picture)) == (altitude, None, heading, None)


@pytest.mark.parametrize(
    ("yaw", "pitch", "roll", "flight_yaw", "expected"),
    [
        ("-90.0", "-30.5", "0", "-80", (270, -30.5)),
        ("+0.00", "+0.00", "0", "+1.0", (0, 0)),
        ("+0.00", "+0.00", "0", "+120.0", (None, None)),
        ("-170.0", "-90.1", "+180.0", "+10.0", (10, -90)),
        ("n/a", "inf", "", "", (None, None)),
    ],
)
def test_a_gimbal_says_where_the_camera_faces(yaw, pitch, roll, flight_yaw, expected):
    packet = xmp(
        xmlns_dji="http://www.dji.com/drone-dji/1.0/",
        dji_GimbalYawDegree=yaw,
        dji_GimbalPitchDegree=pitch,
        dji_GimbalRollDegree=roll,
        dji_FlightYawDegree=flight_yaw,
    )

    assert camera(read_sidecar(packet)(None))[2:] == expected


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (
            "[latitude: 1.5] [longitude: 7.5] [rel_alt: 70.4 abs_alt: 607.2] "
            "[gb_yaw: -125.5 gb_pitch: -63.1 gb_roll: 0.0]",
            (607.2, 70.4, 234.5, -63.1),
        ),
        (
            "RTK (17.65, 47.68, 28), D 5.1m, H 30.20m, H.S 2.0m/s, F.PRY (1.0°, 2.0°, 3.0°), "
            "G.PRY (-45.0°, 0.0°, 100.5°)",
            (None, 30.2, 100.5, -45),
        ),
        ("[latitude : 47.6875] [longtitude : 17.6504] [altitude: 130.1]", (None,) * 4),
    ],
)
def test_flight_logs(entry, expected):
    assert camera(read_sidecar(flight_log(entry))(0)) == expected
