from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms

from scenesift.model.library.media import read_picture, render_preview
from tests.pictures import difference, encode, exif_tags, jpeg, random_image

pillow_heif.register_heif_opener()

FORMATS = {
    "JPEG": "image/jpeg",
    "PNG": "image/png",
    "WEBP": "image/webp",
    "TIFF": "image/tiff",
    "HEIF": "image/heic",
    "AVIF": "image/avif",
}
# How a camera stores an upright scene under each EXIF orientation.
STORED = {
    1: lambda rows: rows,
    2: np.fliplr,
    3: lambda rows: np.rot90(rows, 2),
    4: np.flipud,
    5: lambda rows: rows.swapaxes(0, 1),
    6: np.rot90,
    7: lambda rows: np.rot90(rows, 2).swapaxes(0, 1),
    8: lambda rows: np.rot90(rows, -1),
}


def thumbnail(data):
    return Image.open(BytesIO(read_picture(BytesIO(data)).thumbnail))


def preview(data):
    return Image.open(BytesIO(render_preview(BytesIO(data))))


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("file_format", FORMATS)
def test_every_orientation_is_turned_upright_once(file_format, orientation):
    scene = random_image()
    stored = Image.fromarray(STORED[orientation](np.asarray(scene)))
    data = encode(stored, file_format, exif=exif_tags(orientation=orientation).tobytes())

    picture = read_picture(BytesIO(data))

    assert (picture.media_type, picture.width, picture.height) == (FORMATS[file_format], 96, 64)
    assert difference(thumbnail(data), scene) < 10
    assert difference(preview(data), scene) < 10


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
def test_a_sideways_tiff_on_disk_is_upright_and_its_file_stays_open(tmp_path, compression):
    scene = random_image().convert("L")
    stored = scene.transpose(Image.Transpose.ROTATE_90)
    stored.save(tmp_path / "a.tif", exif=exif_tags(orientation=6), compression=compression)

    with (tmp_path / "a.tif").open("rb") as file:
        picture = read_picture(file)
        assert not file.closed

    assert difference(Image.open(BytesIO(picture.thumbnail)), scene) < 3


def test_a_drone_mpo_is_a_jpeg_of_its_first_frame():
    data = encode(random_image(1), "MPO", save_all=True, append_images=[random_image(2)])

    assert read_picture(BytesIO(data)).media_type == "image/jpeg"
    assert difference(thumbnail(data), random_image(1)) < 10


@pytest.mark.parametrize(
    ("size", "thumbnail_size", "preview_size"),
    [
        ((1, 1), (1, 1), (1, 1)),
        ((300, 200), (300, 200), (300, 200)),
        ((2560, 1280), (640, 320), (2048, 1024)),
        ((641, 1001), (320, 500), (641, 1001)),
        ((6400, 400), (1280, 80), (2048, 128)),
        ((1, 9000), (1, 1280), (1, 2048)),
    ],
)
def test_copies_fit_their_limits_and_are_never_enlarged(size, thumbnail_size, preview_size):
    data = jpeg(Image.new("RGB", size))

    assert (thumbnail(data).size, preview(data).size) == (thumbnail_size, preview_size)


def test_fine_stripes_shrink_to_an_even_grey():
    stripes = np.tile(np.array([0, 255], np.uint8), (1000, 700))

    small = thumbnail(encode(Image.fromarray(stripes), "PNG"))

    assert difference(small, Image.new("L", small.size, 128)) < 5


def test_copies_carry_no_metadata():
    data = encode(
        random_image(),
        "JPEG",
        exif=exif_tags(position=(10, 20)),
        comment="private",
        xmp=b"<private/>",
        icc_profile=ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes(),
    )

    for copy in (thumbnail(data), preview(data)):
        assert [segment for segment, _ in copy.applist] == ["APP0"]


@pytest.mark.parametrize(
    ("mode", "file_format"),
    [
        ("CMYK", "JPEG"),
        ("CMYK", "TIFF"),
        ("L", "JPEG"),
        ("LA", "PNG"),
        ("P", "PNG"),
        ("P", "TIFF"),
        ("LAB", "TIFF"),
        ("RGBA", "WEBP"),
    ],
)
def test_colour_modes_look_like_the_scene(mode, file_format):
    scene = random_image().convert("L") if mode in ("L", "LA") else random_image()
    stored = scene.quantize() if mode == "P" else scene.convert(mode)

    assert difference(thumbnail(encode(stored, file_format)), scene) < 10


def test_a_black_and_white_scan_keeps_its_halves():
    scan = Image.new("1", (800, 800))
    scan.paste(1, (400, 0, 800, 800))

    small = thumbnail(encode(scan, "TIFF", compression="group4"))

    assert (small.getpixel((40, 40)), small.getpixel((280, 40))) == ((0, 0, 0), (255, 255, 255))


@pytest.mark.parametrize(
    ("dtype", "file_format", "black", "white"),
    [
        ("<u2", "PNG", 0, 65535),
        (">u2", "TIFF", 0, 65535),
        pytest.param("<u2", "TIFF", 7000, 7510, id="thermal counts"),
        ("i4", "TIFF", -500, 900_000),
        ("f4", "TIFF", 0, 1),
        pytest.param("f4", "TIFF", -12.5, 340, id="heights"),
    ],
)
def test_deep_greys_run_from_black_to_white(dtype, file_format, black, white):
    ramp = np.tile(np.linspace(black, white, 1024), (1024, 1)).astype(dtype)
    expected = Image.fromarray(np.tile(np.linspace(0, 255, 320), (320, 1)).astype(np.uint8))

    assert difference(thumbnail(encode(Image.fromarray(ramp), file_format)), expected) < 2


def test_a_16_bit_photograph_keeps_its_exposure():
    greys = np.tile(np.linspace(50, 180, 64).astype(np.uint8), (64, 1))
    data = encode(Image.fromarray(greys.astype(np.uint16) * 257), "PNG")

    assert difference(thumbnail(data), Image.fromarray(greys)) < 1


@pytest.mark.parametrize("no_data", [np.nan, -9999, -3.4e38, np.inf])
def test_cells_without_data_are_blank_and_leave_the_contrast_alone(no_data):
    heights = np.tile(np.linspace(100, 120, 64, dtype=np.float32), (64, 1))
    heights[:32] = no_data

    greys = np.asarray(thumbnail(encode(Image.fromarray(heights), "TIFF")))[..., 0]

    assert [greys[8, 0], greys[56, 0], greys[56, 63]] == pytest.approx([255, 0, 255], abs=3)


@pytest.mark.parametrize(
    ("mode", "file_format", "options"),
    [
        ("RGBA", "PNG", {}),
        ("RGBA", "WEBP", {}),
        ("RGBA", "TIFF", {}),
        ("RGBA", "HEIF", {}),
        ("RGBA", "AVIF", {}),
        ("LA", "PNG", {}),
        ("P", "PNG", {"transparency": 0}),
        ("RGB", "PNG", {"transparency": (0, 0, 0)}),
    ],
)
def test_transparent_parts_are_white(mode, file_format, options):
    data = encode(Image.new(mode, (64, 64), 0), file_format, **options)

    assert difference(thumbnail(data), Image.new("RGB", (64, 64), "white")) < 2


def test_a_colour_profile_is_applied():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    # Exchanging two primaries makes a profile in which stored red means blue.
    swapped = srgb.replace(b"rXYZ", b"****").replace(b"bXYZ", b"rXYZ").replace(b"****", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "Swap".encode("utf-16-be"))
    data = encode(Image.new("RGB", (16, 16), "red"), "PNG", icc_profile=swapped)

    assert difference(thumbnail(data), Image.new("RGB", (16, 16), "blue")) < 3


def test_a_damaged_colour_profile_is_ignored():
    data = encode(random_image(), "JPEG", icc_profile=b"not a profile")

    assert difference(thumbnail(data), random_image()) < 10


def test_threads_read_the_same_as_one():
    files = [jpeg(seed=n, taken="2024:05:14 23:30:00", position=(n, 2 * n)) for n in range(40)]

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(read_picture, map(BytesIO, files)))

    assert together == [read_picture(BytesIO(data)) for data in files]
