"""Reading catalogues as people save them."""

import csv

import pytest

from scenesift.errors import InvalidInputError
from scenesift.model.library.catalogue import read_catalogue
from scenesift.model.library.dates import DateColumn
from scenesift.model.library.describing import apply_catalogue
from scenesift.model.library.folders import list_files
from tests.samples import write_files
from tests.shared import shared_photos

CLEAN = 'file,subject,latitude,longitude,flood,notes\nin/a.jpg,"Győr, north",47.5,-17.25,1,wet\n'


def details(tmp_path, content):
    data = content if isinstance(content, bytes) else content.encode()
    write_files(tmp_path, {"in/a.jpg": b"", "list.csv": data})
    listing, catalogue = list_files([tmp_path]), read_catalogue(tmp_path / "list.csv")
    apply_catalogue(listing, catalogue, tmp_path / "list.csv")
    assert listing.files == [tmp_path / "in/a.jpg"]
    return listing.details[listing.files[0]], [name.lower() for name in catalogue.unused_columns]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN + "Total,,,,7,\n",
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Survey, May\n\n" + CLEAN.replace("\n", "\n,,,\n"),
        "File;SUBJECT;Latitude;Longitude;flood;Notes\nin\\a.jpg;Győr, north;47,5;-17,25;Yes;wet\n",
        "file\tsubject\tlatitude\tlongitude\tflood\tnotes\t\n"
        "A.JPG \tGyőr, north\t47.5\t−17.25\tTRUE\twet\t",
    ],
)
def test_other_ways_of_saving_give_the_clean_files_result(tmp_path, content):
    fields = {"subject": "Győr, north", "latitude": 47.5, "longitude": -17.25}

    assert details(tmp_path, content) == ({"fields": fields, "labels": {"flood": True}}, ["notes"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,flood\na.jpg,1\n", 'column called "file"'),
        ("file,subject\na.jpg,Győr\n".encode("cp1250"), "UTF-8"),
        ("file,Flood,flood\na.jpg,1,0\n", "more than one column"),
        ("file,subject\na.jpg,Győr, north\n", "line 2, has more cells"),
        ("file,subject\n,lost\n", "line 2, names no file"),
        ("file,taken_at\na.jpg,01/02/2024 10:00\n", "line 2: .* day or the month first"),
        ("file,taken_at\na.jpg,45426.4\n", 'line 2, taken_at "45426.4"'),
        ("file,concepts,flood\na.jpg,Flood,0\n", "both present and absent"),
        ("file,latitude\na.jpg,47\n", "together"),
        ("file,flood\na.jpg,1\nin/a.jpg,0\n", "line 3 and line 2 disagree on flood"),
    ],
)
def test_what_cannot_be_read_safely_is_refused_with_its_line(tmp_path, content, cause):
    with pytest.raises(InvalidInputError, match=cause):
        details(tmp_path, content)


@pytest.mark.parametrize(
    "cells",
    [
        ["3/5/2024 21:30", "14/5/2024 9:00"],
        ["5/3/2024 9:30 PM", "5/14/2024 9:00 AM"],
        ["03.05.2024 21:30:00"],
        ["2024:05:03 21:30:00"],
        ["3 May 2024 21:30"],
        ["May 3, 2024 9:30:00 pm"],
    ],
)
def test_other_spellings_of_a_time_are_read(cells):
    assert DateColumn(cells).to_iso(cells[0]) == "2024-05-03T21:30:00"


def test_a_stray_value_among_labels_is_pointed_out(tmp_path):
    (tmp_path / "list.csv").write_text("file,flood,note\na,1,wet\nb,0,dry\nc,Maybe,no\n")

    catalogue = read_catalogue(tmp_path / "list.csv")

    assert catalogue.unused_columns == ["flood", "note"]
    (warning,) = catalogue.warnings
    assert 'line 4 has "Maybe"' in warning


@pytest.mark.parametrize("name", ["aerial", "ground", "land-use", "everyday"])
def test_the_labelled_sets_read_as_they_are(name):
    source = shared_photos(name) / "labels.csv"
    header, *rows = csv.reader(source.read_text().splitlines())
    listing = list_files([source.parent])

    apply_catalogue(listing, read_catalogue(source), source)

    assert listing.skipped == []
    for file, *cells in rows:
        expected = {concept: cell == "1" for concept, cell in zip(header[1:], cells, strict=True)}
        assert listing.details[source.parent / file]["labels"] == expected
