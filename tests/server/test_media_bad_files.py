import struct
import subprocess
import sys
import zlib
from io import BytesIO

import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from scenesift.errors import TooLargeError, UnreadableFileError
from scenesift.model.library.media import read_picture, render_preview
from tests.pictures import encode, jpeg, random_image

pillow_heif.register_heif_opener()
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FILES = {
    name: encode(random_image(), name) for name in ("JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF")
}


def jpeg_claiming(width, height, data):
    frame = data.index(struct.pack(">BHH", 8, 64, 96))
    return data[: frame + 1] + struct.pack(">HH", height, width) + data[frame + 5 :]


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + FILES["PNG"][24:29]
    return FILES["PNG"][:12] + header + struct.pack(">I", zlib.crc32(header)) + FILES["PNG"][33:]


def one_channel_a_scan(data):
    scan = data.index(b"\xff\xda")
    return data[:scan] + b"\xff\xda\x00\x08\x01\x01\x00\x00\x3f\x00" + data[scan + 14 :]


@pytest.mark.parametrize("read", [read_picture, render_preview])
@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"notes from the field", "not a JPEG, PNG, WebP, TIFF, HEIC or AVIF"),
        (encode(random_image(), "GIF"), "not a JPEG"),
        (encode(random_image(), "BMP"), "not a JPEG"),
        (b"\0\0\0\x1cftypavif\0\0\0\0avifmif1miaf", "damaged"),
        (b"\0\0\0\x1cftypmif1\0\0\0\0mif1avifmiaf", "damaged"),
        (b"\0\0\0\x18ftypM4A \0\0\0\0mp42isom", "not a JPEG"),
        (b"\x1a\x45\xdf\xa3 Matroska", "video, but not an MP4, MOV or AVI"),
        (b"\xff\xd8\xff", "cut short or damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_reason(read, data, reason):
    with pytest.raises(UnreadableFileError, match=reason):
        read(BytesIO(data))


@pytest.mark.parametrize("kept", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("file_format", FILES)
def test_a_truncated_picture_is_refused(file_format, kept):
    data = FILES[file_format]

    with pytest.raises(UnreadableFileError, match="cut short or damaged"):
        read_picture(BytesIO(data[: int(len(data) * kept)]))


def test_a_jpeg_whose_copy_is_still_zeros_is_refused_but_padding_is_no_fault():
    data = FILES["JPEG"]

    with pytest.raises(UnreadableFileError, match="cut short or damaged"):
        read_picture(BytesIO(data[: len(data) // 2] + bytes(50_000)))
    assert read_picture(BytesIO(data + bytes(50_000))) == read_picture(BytesIO(data))


@pytest.mark.parametrize("file_format", FILES)
@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(st.dictionaries(st.integers(0, 700), st.integers(0, 255), min_size=1, max_size=4))
def test_a_corrupted_file_is_either_read_or_refused(file_format, changes):
    data = bytes(changes.get(index, byte) for index, byte in enumerate(FILES[file_format]))
    try:
        picture = read_picture(BytesIO(data))
    except UnreadableFileError:
        return
    assert Image.open(BytesIO(picture.thumbnail)).mode == "RGB"


@pytest.mark.parametrize(
    ("data", "limit"),
    [
        (png_claiming(30_000, 12_200), 250),
        (jpeg_claiming(30_000, 12_200, encode(random_image(), "JPEG", progressive=True)), 250),
        (jpeg_claiming(30_000, 12_200, one_channel_a_scan(jpeg())), 250),
        (jpeg_claiming(60_000, 60_000, jpeg()), 2000),
    ],
    ids=["PNG", "progressive JPEG", "JPEG of three scans", "JPEG"],
)
def test_a_picture_over_the_limit_is_refused_from_its_header(data, limit):
    with pytest.raises(TooLargeError, match=f"limit of {limit} megapixels"):
        read_picture(BytesIO(data))


MEASURE = """
import io, sys
from scenesift.model.library.media import read_picture
picture = read_picture(io.BytesIO(sys.stdin.buffer.read()))
peak_kb = open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
print(picture.width, picture.height, int(peak_kb) // 1024)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Reads peak memory as Linux reports it.")
def test_a_366_megapixel_jpeg_is_read_in_little_memory():
    # In an even grey picture, each 16-pixel square is the same four bytes.
    small = encode(Image.new("RGB", (96, 64), (128, 128, 128)), "JPEG")
    header, square = small[: -2 - 4 * 24], small[-6:-2]
    data = jpeg_claiming(30_000, 12_208, header) + square * (1875 * 763) + b"\xff\xd9"

    output = subprocess.check_output([sys.executable, "-c", MEASURE], input=data)

    width, height, peak_megabytes = map(int, output.split())
    assert (width, height) == (30_000, 12_208)
    assert peak_megabytes < 200
