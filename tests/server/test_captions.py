"""A photo's own text counts beside its picture. The set is crops of the sample photos."""

import pytest

from scenesift.model.library.words import searchable_words
from tests.pictures import jpeg
from tests.samples import crop_of, sample_image
from tests.server.site import on_one_database


@on_one_database
def test_a_caption_lifts_a_photo_that_the_picture_misses_and_a_false_one_comes_last(site):
    def add(content, **fields):
        return site.post(content, **fields).json()["id"]

    clear = [add(jpeg(sample_image("cat.jpg").rotate(angle))) for angle in (0, 5, 10)]
    # The cat is a speck on the lawn.
    lawn = sample_image("grass.jpg")
    lawn.paste(sample_image("cat.jpg").resize((60, 40)), (200, 200))
    speck = add(jpeg(lawn))
    false = add(crop_of("coins.jpg", 0), subject="Cat", description="A cat, a cat!", tags="cats")
    add(crop_of("bricks.jpg", 0), description="No sign of a cat or dog.")
    site.work()
    assert speck not in site.ids("cat")

    site.client.edit_photo(speck, description="Stray cat on the lawn")

    *first, fourth, fifth = site.search("cat")["items"]
    assert {photo["id"] for photo in first} == set(clear)
    assert (fourth["id"], fifth["id"]) == (speck, false)
    assert fifth["score"] < 0.55
    assert site.search("no sign of a dog", all=True)["items"][0]["description"].startswith("No")


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (["Bridge not flooded, road flooded"], "bridge not road flooded !flooded"),
        (["No visible fire or smoke near school"], "no visible near school !fire !or !smoke"),
        (["Not damaged by the flood"], "not !damaged !by !flood"),
        (["No 5 pier", "Piano flood"], "no 5 pier piano flood"),
        (["Yes or no", "flood"], "ye or no flood"),
    ],
)
def test_what_a_text_denies_is_kept_apart(texts, words):
    assert searchable_words(texts, ()) == words
