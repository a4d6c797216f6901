"""Zip archives, sidecars and cameras' litter among the files of an import."""

from io import BytesIO
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_STORED, ZipFile

import psutil
import pytest

from scenesift.controller.cli import uploading
from scenesift.errors import UnreadableFileError
from scenesift.model.library.importing.catalogue import read_catalogue
from scenesift.model.library.importing.describing import apply_catalogue, label_from_folders
from scenesift.model.library.importing.folders import LONE_SIDECAR, list_files
from scenesift.model.library.importing.sources import read_whole
from scenesift_client import archives
from tests.pictures import jpeg
from tests.samples import write_files
from tests.server.site import on_one_database


def zipped(files, method=ZIP_DEFLATED):
    with ZipFile(content := BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def with_flags(content, flags):
    """Overwrite the flags of an archive's only member."""
    content = bytearray(content)
    for at in (6, content.index(b"PK\1\2") + 8):
        content[at : at + 2] = flags.to_bytes(2, "little")
    return bytes(content)


def xmp(caption):
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:description><rdf:Alt>'
        f'<rdf:li xml:lang="x-default">{caption}</rdf:li>'
        "</rdf:Alt></dc:description></rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


@pytest.mark.parametrize("by_upload", [False, True])
@on_one_database
def test_members_are_imported_like_files(site, tmp_path, monkeypatch, by_upload):
    members = {
        "day 1/": b"",
        "day 1/洪水.jpg": jpeg(seed=1),
        "day 1/洪水.XMP": xmp("The weir"),
        "__MACOSX/day 1/._洪水.jpg": b"fork",
        "../../escape.jpg": jpeg(seed=2),
        "escape.xmp": b"<x:xmpmeta",
        "list.csv": b"file,subject\nescape.jpg,Mill Lane\n",
        "inner.zip": zipped({"x.jpg": jpeg(seed=3)}),
    }
    spoilt = bytearray(zipped({"a.jpg": jpeg(seed=4)}, ZIP_STORED))
    spoilt[900] ^= 1
    files = {"a.ZIP": zipped(members), "cut.zip": zipped(members)[:-50], "spoilt.zip": spoilt}
    folder = write_files(tmp_path / "in/deep", files)
    listing, source = list_files([folder]), folder / "a.ZIP/list.csv"
    apply_catalogue(listing, read_catalogue(source), source)

    if by_upload:
        monkeypatch.setattr(uploading, "_wait_until_searchable", lambda *_: site.work())
        report = uploading.upload_files(
            (site.url, site.settings.token_file.read_text()), listing, None
        )
    else:
        report = site.import_listing(listing)

    found = {p["filename"]: (p["subject"], p["description"]) for p in site.search()["items"]}
    assert found == {"洪水.jpg": (None, "The weir"), "escape.jpg": ("Mill Lane", None)}
    reasons = {each.file.removeprefix(f"{folder}/"): each.reason for each in report.skipped}
    assert reasons.pop("a.ZIP/escape.xmp").startswith("The sidecar was not used.")
    assert reasons == {
        "a.ZIP/inner.zip": "It is an archive in an archive. Unpack the outer one.",
        "cut.zip": "The zip archive is damaged or cut short.",
        "spoilt.zip/a.jpg": "It is damaged in its zip archive.",
    }
    assert not list(tmp_path.rglob("escape.jpg"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (with_flags(zipped({"a.jpg": b"x"}), 1), "encrypted"),
        (zipped({"a.jpg": b"x"}, ZIP_BZIP2), "unusual way"),
        (zipped({"b.jpg": b"x"}), "not in its zip archive"),
    ],
    ids=["encrypted", "bzip2", "missing"],
)
def test_a_member_that_cannot_be_read_says_why(tmp_path, content, cause):
    with pytest.raises(UnreadableFileError, match=cause):
        read_whole(write_files(tmp_path, {"a.zip": content}) / "a.zip/a.jpg", 100)


def test_an_archive_cannot_unpack_to_more_than_it_should(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "ALWAYS_ALLOWED_BYTES", 1000)
    bomb = zipped({"a.jpg": bytes(10**6)})
    liar = bomb.replace((10**6).to_bytes(4, "little"), (10).to_bytes(4, "little"))

    listing = list_files([write_files(tmp_path, {"bomb.zip": bomb, "liar.zip": liar})])

    ((path, reason),) = listing.skipped
    assert (path.name, "100 times its size" in reason) == ("bomb.zip", True)
    with pytest.raises(UnreadableFileError, match="damaged"):
        read_whole(*listing.files, 10**7)


def test_names_are_kept_from_archivers_that_do_not_declare_utf8(tmp_path):
    write_files(tmp_path, {"a.zip": with_flags(zipped({"x\\Győr №3.jpg": b"x"}), 0)})

    assert list_files([tmp_path]).files == [tmp_path / "a.zip/x/Győr №3.jpg"]


def test_members_of_one_name_are_all_read_from_one_loading_of_the_directory(tmp_path, monkeypatch):
    loads = []
    monkeypatch.setattr(archives, "ZipFile", lambda file: loads.append(1) or ZipFile(file))
    write_files(tmp_path, {"a.zip": zipped({"a.jpg": b"1", "./a.jpg": b"2", "/a.jpg": b"3"})})

    contents = [read_whole(path, 9) for path in list_files([tmp_path]).files]

    assert (contents, len(loads)) == ([b"1", b"2", b"3"], 1)
    assert not [each for each in psutil.Process().open_files() if each.path.endswith("a.zip")]


@pytest.mark.parametrize(
    ("archive", "members", "root", "labels"),
    [
        ("set.zip", ["flood/a", "fire/x/b", "c"], "set.zip", ["flood", "fire", None]),
        ("set.zip", ["set/flood/a", "set/fire/b"], "", ["flood", "fire"]),
        ("blue_tarp.zip", ["a"], "", ["blue tarp"]),
        ("Archive.zip", ["flood/a"], "", ["flood"]),
        ("flood/day1.zip", ["x/a", "b"], "", ["flood", "flood"]),
    ],
)
def test_folders_in_an_archive_give_labels(tmp_path, archive, members, root, labels):
    write_files(tmp_path, {archive: zipped(dict.fromkeys(members, b""))})
    listing = list_files([tmp_path / root])

    label_from_folders(listing, [tmp_path / root])

    given = [listing.details.get(path, {}).get("labels") for path in listing.files]
    assert given == [name and {name: True} for name in labels]


def test_a_catalogue_beside_an_archive_names_its_members_either_way(tmp_path):
    rows = b"file,flood\na.zip/n/1.jpg,1\ns\\1.jpg,1\nD:\\survey\\w\\1.jpg,1\n"
    members = dict.fromkeys(["n/1.jpg", "s/1.jpg", "w/1.jpg"], b"")
    listing = list_files([write_files(tmp_path, {"a.zip": zipped(members), "list.csv": rows})])

    apply_catalogue(listing, read_catalogue(tmp_path / "list.csv"), tmp_path / "list.csv")

    assert list(listing.details) == [tmp_path / "a.zip" / name for name in members]


def test_sidecars_go_with_their_files_and_litter_is_passed_over(tmp_path):
    pairs = {"a.jpg": "A.XMP", "b.jpg": "b.jpg.xmp", "DJI_1.MP4": "DJI_1.SRT"}
    others = ["DJI_1.JPG", "b.xmp", "lost.xmp", "DJI_1.LRF", "DJI_1.THM", "a.aae"]
    write_files(tmp_path, dict.fromkeys([*pairs, *pairs.values(), *others], b""))

    listing = list_files([tmp_path])

    assert {path.name for path in listing.files} == {*pairs, "DJI_1.JPG"}
    assert {path.name: side.name for path, side in listing.sidecars.items()} == pairs
    assert listing.skipped == [
        (tmp_path / "b.xmp", "A file takes one sidecar, and b.jpg.xmp was used."),
        (tmp_path / "lost.xmp", LONE_SIDECAR),
    ]
    assert list_files([tmp_path / "a.jpg"]).sidecars == {tmp_path / "a.jpg": tmp_path / "A.XMP"}
