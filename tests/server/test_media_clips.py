"""Reading video: which frames are chosen, how they look, and when and where they were taken."""

import struct
from fractions import Fraction
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from scenesift.errors import TooLargeError, UnreadableFileError
from scenesift.model.library.media import keyframes, read_pictures, render_preview
from tests.clips import MP4_TAGS, RATE, clip, scenes
from tests.pictures import difference, random_image
from tests.samples import sample_image

HOUSTON = "+29.7604-095.3698/"
KINDS = {
    "H.264": {},
    "H.264 with one key": {"g": 999, "sc_threshold": 0},
    "H.264 with open groups": {"x264-params": "keyint=12:open-gop=1:scenecut=0"},
    "HEVC": {"container": "mov", "codec": "libx265", "x265-params": "keyint=12:log-level=none"},
    "fragmented": {"options": {"movflags": "frag_keyframe+empty_moov"}},
    "index first": {"options": {"moov_size": "4000"}},
    "Motion JPEG AVI": {"container": "avi", "codec": "mjpeg"},
    "MPEG-4 AVI": {"container": "avi", "codec": "mpeg4"},
    "H.264 AVI": {"container": "avi", "g": 12},
}


def read(data):
    return read_pictures(BytesIO(data))


def offsets(data):
    return [picture.offset_seconds for picture in read(data)]


def opened(jpeg):
    return Image.open(BytesIO(jpeg))


def photo(name):
    return sample_image(name).resize((192, 128))


@pytest.mark.parametrize("kind", KINDS)
def test_each_scene_gives_one_frame_whose_thumbnail_and_preview_show_it(kind):
    data = clip(scenes(1, 2, 3), **KINDS[kind])

    pictures = read(data)

    assert [picture.offset_seconds // 2 for picture in pictures] == [0, 1, 2]
    for seed, picture in enumerate(pictures, 1):
        preview = render_preview(BytesIO(data), picture.offset_seconds)
        assert difference(opened(picture.thumbnail), random_image(seed)) < 10
        assert difference(opened(preview), random_image(seed)) < 10


def test_a_shaking_view_in_changing_light_gives_a_frame_only_after_the_longest_gap():
    view, random = photo("coffee.jpg"), np.random.default_rng(0)
    shaken = [
        ImageEnhance.Brightness(view.crop((x, y, x + 176, y + 112))).enhance(light)
        for x, y, light in random.uniform((0, 0, 0.85), (16, 16, 1), (65, 3))
    ]

    assert offsets(clip(scenes(*shaken, seconds=1), preset="ultrafast")) == [0, 30, 60]


def test_a_faster_flight_gives_more_frames_and_leaves_no_ground_unseen():
    ground = Image.fromarray(np.random.default_rng(0).integers(0, 256, (8, 80, 3), np.uint8))
    ground = ground.resize((640, 64), Image.Resampling.BICUBIC)

    def flown(pixels_a_second):
        lefts = [n * pixels_a_second // RATE for n in range(16 * RATE)]
        found = offsets(clip([ground.crop((x, 0, x + 96, 64)) for x in lefts], g=RATE))
        assert np.diff(found).max() * pixels_a_second < 96
        return len(found)

    assert 3 <= flown(8) < flown(32) <= 16


def test_the_rate_and_the_number_of_frames_are_bounded(monkeypatch):
    flicker = clip([random_image(seed) for seed in range(10 * RATE)], codec="mjpeg")
    assert offsets(flicker) == list(range(10))

    monkeypatch.setattr(keyframes, "MAX_FRAMES", 4)
    assert 3 <= len(offsets(flicker)) <= 4


def test_black_fading_and_blurred_frames_are_passed_over():
    cat, coins, black = photo("cat.jpg"), photo("coins.jpg"), Image.new("RGB", (192, 128))
    dim = ImageEnhance.Brightness(cat).enhance(0.4)
    swing = photo("astronaut.jpg").filter(ImageFilter.GaussianBlur(6))

    data = clip(scenes(black, dim, cat, swing, coins, black, seconds=1))

    assert np.floor(offsets(data)).tolist() == [2, 4]


def test_a_clip_that_is_all_black_or_one_frame_long_still_gives_a_photo():
    assert offsets(clip(scenes(Image.new("RGB", (96, 64))))) == [0]
    assert offsets(clip([random_image()])) == [0]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_turned_clip_is_upright_once(degrees, mirrored):
    # FFmpeg's angle is the anticlockwise turn that a player makes before it mirrors.
    upright = random_image().rotate(degrees, expand=True)
    upright = ImageOps.mirror(upright) if mirrored else upright
    data = clip([random_image()], prepare=lambda s: s.set_display_rotation(degrees, hflip=mirrored))

    [picture] = read(data)

    assert (picture.width, picture.height) == upright.size
    assert difference(opened(picture.thumbnail), upright) < 10
    assert difference(opened(render_preview(BytesIO(data), 0)), upright) < 10


@pytest.mark.parametrize(("key_gap", "first_seconds"), [(RATE, 0.5), (999, 0)])
def test_what_was_trimmed_from_the_start_stays_unseen(key_gap, first_seconds):
    whole = clip(scenes(1)[: RATE * 3 // 2] + scenes(2), g=key_gap, sc_threshold=0, bf=0)
    # The edit list says where in the stream to begin, in the stream's 12,288ths of a second.
    start = whole.index(b"elst") + 16
    data = whole[:start] + struct.pack(">I", 12_288 * 3 // 2) + whole[start + 4 :]

    pictures = read(data)

    assert pictures[0].offset_seconds == first_seconds
    for jpeg in (pictures[0].thumbnail, render_preview(BytesIO(data), first_seconds)):
        assert difference(opened(jpeg), random_image(2)) < 10


def test_wide_pixels_are_made_square():
    def widen(stream):
        stream.cctx.sample_aspect_ratio = Fraction(4, 3)

    [picture] = read(clip([random_image()], prepare=widen))

    assert (picture.width, picture.height) == opened(picture.thumbnail).size == (128, 64)


UTC_TIME = {"creation_time": "2024-05-15T04:30:00Z"}


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (UTC_TIME | {"location": HOUSTON}, "2024-05-14T23:30:02-05:00"),
        (UTC_TIME | {"com.samsung.android.utc_offset": "-0600"}, "2024-05-14T22:30:02-06:00"),
        (
            UTC_TIME | {"com.apple.quicktime.creationdate": "2024-05-14T23:59:59-0500"},
            "2024-05-15T00:00:01-05:00",
        ),
        (UTC_TIME, "2024-05-15T04:30:02+00:00"),
        ({"creation_time": "1970-01-01T00:00:00Z", "location": HOUSTON}, None),
        ({"creation_time": "1904-01-01T00:00:00Z"}, None),
        ({"date": "2024-05-14"}, None),
        ({}, None),
    ],
)
def test_a_frame_has_the_local_time_of_the_start_plus_its_offset(tags, expected):
    taken_at = read(clip(scenes(1, 2), tags=tags, options=MP4_TAGS, g=RATE))[1].taken_at

    assert (taken_at and taken_at.isoformat()) == expected


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("+29.7604-095.3698+012.000/", (29.7604, -95.3698)),
        ("-33.87+151.21/", (-33.87, 151.21)),
        ("+51.48+000.00/", (51.48, 0)),
        ("+2945.6-09522.2/", (29.76, -95.37)),
        ("+294536-0952212/", (29.76, -95.37)),
        ("+00.0000+000.0000/", (None, None)),
        ("+95.0+010.0/", (None, None)),
        ("Houston", (None, None)),
    ],
)
def test_the_position_is_read_in_each_iso_6709_form(written, expected):
    tags = {"com.apple.quicktime.location.ISO6709": written}

    [picture] = read(clip([random_image()], container="mov", tags=tags, options=MP4_TAGS))

    assert (picture.latitude, picture.longitude) == pytest.approx(expected)


def test_a_tag_that_is_not_utf_8_does_not_lose_the_clip():
    data = clip([random_image()], tags={"title": "Nimes"}).replace(b"Nimes", b"N\xeemes")

    assert offsets(data) == [0]


@pytest.mark.parametrize("kind", ["H.264", "index first", "fragmented", "Motion JPEG AVI"])
def test_a_truncated_clip_is_refused(kind):
    data = clip(scenes(1, 2, 3), **KINDS[kind])

    for length in (100, len(data) // 2, len(data) - 250):
        with pytest.raises(UnreadableFileError, match="cut short or damaged"):
            read(data[:length])


@pytest.mark.parametrize("kind", ["index first", "MPEG-4 AVI"])
def test_a_corrupted_clip_is_either_read_or_refused(kind):
    whole = clip(scenes(1, 2, seconds=1), **KINDS[kind])

    @settings(derandomize=True, deadline=None, database=None, max_examples=60)
    @given(st.dictionaries(st.integers(0, 900) | st.integers(0, len(whole)), st.integers(0, 255)))
    def check(changes):
        try:
            pictures = read(bytes(changes.get(index, byte) for index, byte in enumerate(whole)))
        except UnreadableFileError:
            return
        assert {opened(picture.thumbnail).mode for picture in pictures} == {"RGB"}

    check()


def test_a_clip_over_a_limit_is_refused_from_its_header():
    data = clip(scenes(1), container="avi", codec="mjpeg")
    hourly = data.replace(struct.pack("<III", 1, RATE, 0), struct.pack("<III", 3600, 1, 0), 1)
    huge = data.replace(struct.pack("<II", 96, 64), struct.pack("<II", 16_000, 9000))
    huge = huge.replace(struct.pack(">BHH", 8, 64, 96), struct.pack(">BHH", 8, 9000, 16_000))

    with pytest.raises(TooLargeError, match="4 hours"):
        read(hourly)
    with pytest.raises(TooLargeError, match="40 megapixels"):
        read(huge)


@pytest.mark.parametrize("disguise", [b"", b"\0\0\0\x10ftypmp42\0\0\0\0\n", b"RIFF\4\0\0\0AVI \n"])
@pytest.mark.parametrize(
    "playlist",
    [
        b"ffconcat version 1.0\nfile other.mp4\n",
        b"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nother.mp4\n#EXT-X-ENDLIST\n",
    ],
    ids=["concat", "HLS"],
)
def test_a_playlist_does_not_bring_in_another_file(tmp_path, monkeypatch, disguise, playlist):
    (tmp_path / "other.mp4").write_bytes(clip(scenes(1)))
    (tmp_path / "list.mp4").write_bytes(disguise + playlist)
    monkeypatch.chdir(tmp_path)

    with (tmp_path / "list.mp4").open("rb") as file, pytest.raises(UnreadableFileError):
        read_pictures(file)
