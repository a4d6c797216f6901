"""Reading catalogues as people save them."""

import csv
import json
from datetime import date, datetime, time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from scenesift.controller.cli.importing import print_report
from scenesift.errors import InvalidInputError
from scenesift.model.library.importing.catalogue import read_catalogue
from scenesift.model.library.importing.catalogue.dates import DateColumn
from scenesift.model.library.importing.catalogue.degrees import decimal_degrees
from scenesift.model.library.importing.describing import apply_catalogue, check_rows
from scenesift.model.library.importing.folders import list_files
from scenesift_client.api import ImportReport
from tests.programs import run_program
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
        "Photo\nsep=;\nFile name;Title;Lat (deg);Lng;flood;notes\n"
        "C:\\Users\\Ann\\in\\a.jpg;Győr,\xa0north;47°30′N;17° 15' W;y;wet\n",
        CLEAN.replace("in/a.jpg", "a") + CLEAN,
        pytest.param(CLEAN.encode("utf-16"), id="utf-16"),
        "File,Title,GPSLatitude,GPSLatitudeRef,GPSLongitude,GPSLongitudeRef,flood,notes,Date\n"
        'in/a.jpg,"Győr, north",47.5 N,North,17.25,West,1,wet,0000:00:00 00:00:00\n',
    ],
)
def test_other_ways_of_saving_give_the_clean_files_result(tmp_path, content):
    fields = {"subject": "Győr, north", "latitude": 47.5, "longitude": -17.25}

    assert details(tmp_path, content) == ({"fields": fields, "labels": {"flood": True}}, ["notes"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,flood\na.jpg,1\n", 'column called "file"'),
        ("file,subject\na.jpg,Győr\n".encode("cp1250"), "UTF-8"),
        ("file,Flood,flood\na.jpg,1,0\n", "more than one column"),
        ("file,subject\na.jpg,Győr, north\n", "line 2, has more cells"),
        ('file,subject\na.jpg,"open\nb.jpg,x\n', "quotation marks on line 2"),
        ("file,lat,lon\na.jpg,17 E,47 N\n", 'line 2, latitude "17 E"'),
        ("file,lat,lon\na.jpg,-17 S,47\n", 'line 2, latitude "-17 S"'),
        ("file,lat,lat_ref,lon\na.jpg,17,W,47\n", 'line 2, latitude "17 W"'),
        ("file,taken_at\na.jpg,31/02/2024 10:00\n", 'line 2, has "31/02/2024 10:00"'),
        ("file,taken_at\na.jpg,24-05-14 10:00\n", "for a date"),
        ("file,taken_at\na.jpg,2024-05-14 10:00 EST\n", "for a date"),
        ("file,taken_at\na.jpg,45426.4\n", 'line 2, has "45426.4"'),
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
        ["2024-05-03 21.30"],
        ["2024-05-03 09:30:00 PM"],
        ["20240503_213000"],
        ["3-5-2024 21.30", "14-5-2024"],
        ["5/3/24 21:30", "5/14/24 9:00"],
        ["Friday, 3rd May 2024 at 9:30 p.m."],
        ["03-May-24 21:30"],
        ["2024/5/3 21:30", "2024/5/14 21:30"],
        ["May 3, 2024 9:30:00 pm"],
    ],
)
def test_other_spellings_of_a_time_are_read(cells):
    assert DateColumn(cells).read(cells[0]) == datetime(2024, 5, 3, 21, 30)


@given(
    st.lists(st.datetimes(datetime(1970, 1, 1), datetime(2060, 1, 1)), max_size=5),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%Y", "%Y-%m-%d", "%b %d, %Y"]),
    st.sampled_from([" %H:%M:%S", ", %I:%M:%S %p", "T%H:%M:%S"]),
    st.sampled_from([("", ""), (" UTC", "Z"), (" -0530", "-05:30"), (" GMT+2", "+02:00")]),
)
def test_a_column_with_a_day_past_the_twelfth_is_read_as_written(times, day, clock, zone):
    times = [each.replace(microsecond=0) for each in [*times, datetime(2024, 5, 14)]]
    cells = [each.strftime(day + clock) + zone[0] for each in times]

    read = [DateColumn(cells).read(cell).isoformat() for cell in cells]

    assert read == [datetime.fromisoformat(f"{each}{zone[1]}").isoformat() for each in times]


@given(st.integers(0, 179), st.integers(0, 59), st.integers(0, 599))
def test_degrees_minutes_and_seconds_are_read(degrees, minutes, tenths):
    expected = pytest.approx(-(degrees + minutes / 60 + tenths / 36000))

    for spelling in ("{}°{}'{}\"W", "W {} {} {}", "-{} deg {}′ {}″"):
        cell = spelling.format(degrees, minutes, tenths / 10)
        assert float(decimal_degrees(cell, "longitude")) == expected


def read(tmp_path, text, **options):
    (tmp_path / "list.csv").write_text(text)
    return read_catalogue(tmp_path / "list.csv", **options)


def times(catalogue):
    return [row.fields.get("taken_at") for row in catalogue.rows]


def test_ambiguous_dates_are_named_and_not_guessed(tmp_path):
    text = "file,date\na,3/5/2024 9:00\nb,4/4/2024 9:00\nc,1/2/2024 9:00\n"

    catalogue = read(tmp_path, text)

    assert times(catalogue) == [None, "2024-04-04T09:00:00", None]
    (warning,) = catalogue.warnings
    assert '"3/5/2024 9:00" were not used: lines 2, 4.' in warning
    assert times(read(tmp_path, text, day_first=True))[0] == "2024-05-03T09:00:00"
    assert times(read(tmp_path, text, day_first=False))[0] == "2024-03-05T09:00:00"
    mixed = read(tmp_path, text + "d,13/5/2024 9:00\ne,5/13/2024 9:00\n")
    assert times(mixed)[2:] == [None, "2024-05-13T09:00:00", "2024-05-13T09:00:00"]


def test_a_date_and_a_time_may_each_have_a_column(tmp_path):
    catalogue = read(tmp_path, "file,Date,Time (UTC)\na,14.5.2024,9:42\nb,15.5.2024,\nc,n/a,\n")

    assert times(catalogue) == ["2024-05-14T09:42:00+00:00", "2024-05-15T00:00:00", None]
    assert "no time of day" in catalogue.warnings[0]
    whole = read(tmp_path, "file,taken_at,time\na,2024-05-14 09:42,5 min\n")
    assert (times(whole), whole.unused_columns) == (["2024-05-14T09:42:00"], ["time"])


def test_a_utc_time_becomes_the_local_time_of_its_rows_position(tmp_path):
    found, _ = details(tmp_path, "file,Time (UTC),lat,lon\na.jpg,2024-05-15 04:30,29.76,-95.37\n")

    assert found["fields"]["taken_at"] == "2024-05-14T23:30:00-05:00"


@pytest.mark.parametrize(
    ("dates", "doubts"),
    [
        (["24/05/14", "24/05/15"], ['"24/05/14" was taken for the year']),
        (["2024-12-05", "13/05/2024"], ['Check dates such as "2024-12-05"']),
        (["5/14/24", "2024-05-15"], []),
    ],
)
def test_dates_that_may_have_been_meant_otherwise_are_named(tmp_path, dates, doubts):
    catalogue = read(tmp_path, "file,date\n" + "".join(f"a,{day} 09:42\n" for day in dates))

    assert all(doubt in said for doubt, said in zip(doubts, catalogue.warnings, strict=True))


def test_a_cell_merged_over_several_rows_applies_to_each(tmp_path):
    book = Workbook()
    for cells in (
        [],
        ["Survey"],
        ["file", "subject", "flood"],
        ["a", "Weir", "WAHR"],
        ["b"],
        ["c"],
    ):
        book.active.append([None, *cells])
    for cells in ("B2:D2", "C4:C5", "F1:F9"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "list.xlsx")

    rows = read_catalogue(tmp_path / "list.xlsx").rows

    assert [row.fields.get("subject") for row in rows] == ["Weir", "Weir", None]
    assert [row.labels for row in rows] == [{"flood": True}, {}, {}]


def test_an_opendocument_sheet_gives_the_same_as_its_csv(tmp_path):
    clean = read(tmp_path, CLEAN)
    run_program("ogr2ogr", tmp_path / "list.ods", tmp_path / "list.csv")

    assert read_catalogue(tmp_path / "list.ods") == clean


def test_rows_that_disagree_are_refused_before_their_file_has_arrived(tmp_path):
    catalogue = read(tmp_path, "file,flood\na.jpg,1\nb.jpg,1\nA.JPG,0\n")

    with pytest.raises(InvalidInputError, match="line 4 and line 2 disagree"):
        check_rows(catalogue, tmp_path / "list.csv")


def test_whatever_is_left_out_is_named(tmp_path):
    catalogue = read(tmp_path, "name,file,Longitude (W),time,\nAnn,a,91,9:42,x\nBob,,92,,\n")

    assert [row.file for row in catalogue.rows] == ["a"]
    assert catalogue.unused_columns == ["name", "Longitude (W)", "time", "column 5"]
    assert catalogue.warnings == ["Rows that name no file were left out: line 3."]


def test_the_summary_names_it_in_text_and_in_json(tmp_path, capsys):
    catalogue = read(tmp_path, "file,date,depth\na,3/5/2024 9:00,2.5\n")

    for as_json in (True, False):
        print_report(ImportReport(1, 0, ()), catalogue, as_json=as_json)

    line, columns, dates, _ = capsys.readouterr().out.splitlines()
    assert (json.loads(line)["unused_columns"], json.loads(line)["warnings"]) == (
        ["depth"],
        [dates],
    )
    assert columns.endswith("not used: depth")
    assert dates.startswith("Ambiguous dates")


def test_a_workbook_gives_the_same_as_its_csv(tmp_path):
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Photos")
    sheet["B2"] = "Survey, May"
    for cells in (
        [],
        ["File", "Title", "Date", "Time", "Lat", "Lon", "flood", "boat"],
        ["a.jpg", 2024, date(2024, 5, 3), time(21, 30), 47.5, "-17,25", True, 0],
        [],
        [17, "Győr", datetime(2024, 5, 4), time(0, 0), "#N/A", None, False, None],
    ):
        sheet.append([None, *cells])
    book.create_sheet("Last year").append(["file"])
    book.save(tmp_path / "list.xlsx")

    catalogue = read_catalogue(tmp_path / "list.xlsx")

    clean = read(
        tmp_path,
        "\n\n\nfile,subject,taken_at,latitude,longitude,flood,boat\n"
        "a.jpg,2024,2024-05-03T21:30,47.5,-17.25,1,0\n\n17,Győr,2024-05-04T00:00,,,0,\n",
    )
    assert catalogue.rows == clean.rows
    assert catalogue.warnings == ['The sheet "Last year" was not read, only "Photos".']


def test_excels_own_times_are_read_and_a_broken_workbook_is_refused(tmp_path):
    book = Workbook()
    for cells in (["file", "taken_at"], ["a", datetime(2024, 5, 3, 21, 29, 59, 999000)]):
        book.active.append(cells)
    book.save(path := tmp_path / "list.xlsx")
    assert times(read_catalogue(path)) == ["2024-05-03T21:30:00"]

    path.write_bytes(path.read_bytes()[:-200])

    with pytest.raises(InvalidInputError, match="Cannot use the catalogue"):
        read_catalogue(path)


@pytest.mark.parametrize(
    ("written", "found"),
    [
        ("north/DJI_0001.JPG", "in/north/DJI_0001.JPG"),
        ("E:/in/south/dji_0001.jpg", "in/south/DJI_0001.JPG"),
        ("GYŐR.jpg", "in/Gyo\u030br.jpg"),
        ("DJI_0001.JPG", "is ambiguous: 2 files"),
        ("E:/other/south/DJI_0001.JPG", "has no match"),
        ("west/Győr.jpg", "has no match"),
    ],
)
def test_a_row_finds_its_own_file_or_none(tmp_path, written, found):
    names = ["in/north/DJI_0001.JPG", "in/south/DJI_0001.JPG", "in/Gyo\u030br.jpg"]
    listing = list_files([write_files(tmp_path, dict.fromkeys(names, b""))])

    apply_catalogue(listing, read(tmp_path, f"file,subject\n{written},x\n"), tmp_path / "list.csv")

    if found in names:
        assert (list(listing.details), listing.skipped) == ([tmp_path / found], [])
    else:
        assert listing.details == {}
        assert found in listing.skipped[0][1]


def test_of_rows_that_disagree_on_copies_of_a_file_the_first_stands(tmp_path):
    same, other = b"x" * 70_000, b"x" * 69_999 + b"y"
    for name, content in {"a.jpg": same, "b.jpg": same, "c.jpg": same, "d.jpg": other}.items():
        (tmp_path / name).write_bytes(content)
    catalogue = read(tmp_path, "file,subject\nb.jpg,Ford\na.jpg,Mill\nc.jpg,Ford\nd.jpg,Weir\n")
    listing = list_files([tmp_path])

    apply_catalogue(listing, catalogue, tmp_path / "list.csv")

    subjects = {path.stem: each["fields"].get("subject") for path, each in listing.details.items()}
    assert subjects == {"a": None, "b": "Ford", "c": "Ford", "d": "Weir"}
    ((path, reason),) = listing.skipped
    assert path.name == "a.jpg"
    assert "line 3) is not used: the file is a copy of b.jpg" in reason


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


def test_an_exports_priority_and_batch_do_not_become_concepts(tmp_path):
    found, unused = details(tmp_path, "file,Priority,batch,flood\nin/a.jpg,True,1,1\n")

    assert (found["labels"], unused) == ({"flood": True}, ["priority", "batch"])
