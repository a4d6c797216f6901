"""`scenesift evaluate`, on pictures whose concept is their colour."""

import csv
import json
import re
import shutil
from html import escape

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from scenesift.controller.cli.commands import app
from scenesift.errors import InvalidInputError
from scenesift.model.features.classic import ClassicDescriptors
from scenesift.model.library.importing.catalogue import read_catalogue
from scenesift.model.retrieval.evaluation.photo_set import PhotoSet
from tests.pictures import jpeg, random_image

ODD_NAME = r"<b>洪水</b> $\x$"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelled")
    rows = [["file", "red", ODD_NAME, "rare"]]
    for number in range(20):
        red = number % 2
        tint = Image.new("RGB", (96, 64), "red" if red else "blue")
        (folder / f"{number}.jpg").write_bytes(jpeg(Image.blend(random_image(number), tint, 0.8)))
        rows.append([f"{number}.jpg", red, "" if number < 4 else 1 - red, int(number == 0)])
    shutil.copy(folder / "1.jpg", folder / "copy.jpg")
    (folder / "broken.jpg").write_text("Not a picture")
    rows += [[file, 1, 0, 0] for file in ("copy.jpg", "broken.jpg", "missing.jpg")]
    with (folder / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return folder


@pytest.fixture
def evaluate(tmp_path):
    def run(*arguments, cache=tmp_path / "cache"):
        variables = {"SCENESIFT_HOME": str(tmp_path / "home")}
        variables |= {"SCENESIFT_CACHE": str(cache)} if cache else {}
        words = ["evaluate", *map(str, arguments)]
        return CliRunner().invoke(app, words, env=variables, catch_exceptions=False).stdout

    return run


def test_it_reports_each_method_and_what_it_left_out(evaluate, folder, tmp_path):
    report = tmp_path / "report.html"

    result = json.loads(evaluate(folder, "--features", "classic", "--json", "--report", report))

    classic = result["features"]["classic"]
    assert list(classic["map"]) == ["svm", "scaled_svm", "group_svm", "group_mca", "hcfg", "served"]
    assert min(classic["map"][method] for method in ("svm", "hcfg", "served")) > 0.95
    # The copy counts once, and adds a label to its photo. Empty cells are unknown.
    counts = {
        name: (each["positives"], each["negatives"]) for name, each in classic["concepts"].items()
    }
    assert counts == {"red": (10, 10), ODD_NAME: (8, 9)}
    assert set(result["skipped_files"]) == {"broken.jpg", "missing.jpg"}
    assert "1 yes and 19 no" in result["skipped_concepts"]["rare"]
    assert not (tmp_path / "home").exists()
    # Two concepts leave room for one question.
    questions = classic["questions"]
    assert list(questions["wrong_labels"]) == ["individual", "fusion", "random", "eq4", "served"]
    assert questions["wrong_labels"]["served"][0] <= questions["wrong_labels"]["individual"][0]
    assert questions["map_all"]["served"] == [pytest.approx(1, abs=0.05)]
    assert list(questions["concepts"]) == ["red", ODD_NAME]
    assert "NaN" not in json.dumps(questions)
    page = report.read_text("utf-8")
    # Three charts, a map of features for each concept, and five charts of the questions.
    assert page.count("<svg") == 10
    assert f"<th>{escape(ODD_NAME)}</th>" in page
    assert f">{escape(ODD_NAME)}</text>" in page
    assert "<b>" not in page
    assert re.findall(r'(?:src|href)="[^#]', page) == []


def test_the_encoder_has_a_column_for_words_and_one_concept_can_be_chosen(
    evaluate, folder, model_files
):
    # The usual cache holds the encoder's compiled form, which is slow to make.
    table = evaluate(folder, "--concept", "RED", cache=None)

    (row,) = [line.split() for line in table.splitlines() if line.split()[:1] == ["red"]]
    assert "Words" in table
    assert "洪水" not in table
    assert "Questions need 12 photos that are labelled for two or more concepts" in table
    assert row[1] == "10"
    assert float(row[2]) > 0.9


def test_the_tables_compare_the_ways_of_asking(evaluate, folder):
    lines = evaluate(folder, "--features", "classic").splitlines()

    (row,) = [line.split()[4:] for line in lines if "Wrong labels a photo" in line]
    assert row[0] == "1"
    assert float(row[5]) <= float(row[1]) < 0.5
    assert any("gate has precision none (0 of 0)" in line for line in lines)


def test_a_second_run_encodes_only_what_the_cache_lacks(folder, tmp_path):
    class Counting(ClassicDescriptors):
        pictures = 0

        def encode_pictures(self, pictures):
            self.pictures += len(pictures)
            return super().encode_pictures(pictures)

    def encode(extractor):
        photo_set = PhotoSet(folder, read_catalogue(folder / "labels.csv"))
        return photo_set.encode(extractor, tmp_path, lambda _: None)

    first = encode(Counting())
    next(path for path in tmp_path.rglob("*") if path.is_file()).write_bytes(b"half")

    second = encode(counting := Counting())

    assert counting.pictures == 1
    assert np.array_equal(first, second)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--concept", "green"], 'no concept "green"'),
        (["--concept", "rare"], "needs 6 of each"),
        (["--report", "no/such/folder.html"], "a folder that exists"),
    ],
)
def test_a_hopeless_request_is_refused_with_the_reason(evaluate, folder, arguments, message):
    with pytest.raises(InvalidInputError, match=message):
        evaluate(folder, *arguments)


@pytest.mark.parametrize(
    ("text", "message"),
    [(None, "Cannot be read"), ("file\na.jpg", "no concept"), ("file,red\na.jpg,1", "No photo")],
)
def test_a_folder_without_usable_labels_is_refused(evaluate, tmp_path, text, message):
    if text:
        (tmp_path / "labels.csv").write_text(text)

    with pytest.raises(InvalidInputError, match=message):
        evaluate(tmp_path)
