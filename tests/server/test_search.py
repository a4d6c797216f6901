"""Searching by words, with the real encoder on real photos."""

import pytest

from tests.pictures import jpeg
from tests.samples import HOUSTON, sample_image, sample_jpeg
from tests.server.site import Site, on_one_database


def test_words_find_what_photos_show_and_stop_where_the_matches_end(site):
    ids = site.add_samples()

    assert site.ids("cat") == [ids["cat.jpg"]]
    assert site.ids("a cup of coffee") == [ids["coffee.jpg"]]
    assert site.search("cat")["total"] == 1
    assert site.search("cat")["items"][0]["score"] > 0.5

    absent = site.search("giraffe")
    assert (absent["total"], absent["items"], absent["searched"]) == (0, [], len(ids))
    assert site.ids("avalanche") == []


@on_one_database
def test_all_goes_past_the_cut_off_in_order(site):
    ids = site.add_samples()

    everything = site.search("cat", all=True)
    scores = [photo["score"] for photo in everything["items"]]

    assert everything["total"] == len(ids)
    assert everything["items"][0]["id"] == ids["cat.jpg"]
    assert scores == sorted(scores, reverse=True)
    assert site.ids("cat") + site.ids("cat", less_likely=True) == site.ids("cat", all=True)


@on_one_database
def test_commas_require_or_joins_and_minus_excludes(site):
    ids = site.add_samples()
    cat, motorcycle = ids["cat.jpg"], ids["motorcycle.jpg"]

    assert set(site.ids("cat or motorcycle")) == {cat, motorcycle}
    assert site.ids("cat, motorcycle") == []
    assert site.ids("cat or motorcycle -cat") == [motorcycle]
    assert site.ids("cat or motorcycle, Houston") == [cat]
    assert set(site.ids("-cat")) == set(ids.values()) - {cat}
    assert cat not in site.ids("motorcycle -cat", all=True)


@on_one_database
def test_the_reply_says_how_the_query_was_read(site):
    terms = site.search("Flooding bridges, red car or ship -people")["terms"]

    assert [(t["excluded"], [r["concepts"] for r in t["alternatives"]]) for t in terms] == [
        (False, [["flood", "bridge"]]),
        (False, [[], ["boat"]]),
        (True, [["people"]]),
    ]


def test_photos_are_found_by_their_own_text_even_before_they_are_encoded(site):
    named = site.add("Győr árvíz №3 (1).JPG")
    chinese = site.add("洪水.jpg")
    fields = {
        "subject": "Mill Lane",
        "description": "Flooding by the school",
        "tags": "team-7; north",
    }
    captioned = site.add(fields=fields)

    assert (named["filename"], chinese["filename"]) == ("Győr árvíz №3 (1).JPG", "洪水.jpg")
    assert captioned["tags"] == ["team-7", "north"]
    assert site.ids("gyor") == [named["id"]]
    assert site.ids("洪水") == [chinese["id"]]
    for query in ("mill lane", "SCHOOLS", "team-7", "flood", "inundation"):
        assert site.ids(query) == [captioned["id"]], query
    assert site.ids("mill road") == []


@on_one_database
def test_a_place_is_found_by_name_but_is_not_taken_for_a_concept(site):
    houston = site.add(position=HOUSTON)
    lake_forest = site.add(position=(42.2586, -87.8406))

    assert (houston["place"], lake_forest["place"]) == ("Houston", "Lake Forest")
    assert site.ids("houston") == [houston["id"]]
    assert site.ids("lake forest") == [lake_forest["id"]]
    assert site.ids("forest") == []


@on_one_database
def test_names_of_files_and_places_are_not_judged_by_the_picture(site):
    ids = site.add_samples()
    named = site.add("cat_01.jpg")

    assert site.ids("cat_01") == [named["id"]]
    assert site.ids("cat_02") == []
    assert site.ids("cat in Houston") == site.ids("cat, Texas") == [ids["cat.jpg"]]
    assert site.ids("cat in Hungary") == []
    assert len(site.ids("Houston, Texas")) == 4


def test_similar_photos_are_found_by_id_and_by_an_unstored_file(site):
    ids = site.add_samples()
    closer = site.post(jpeg(sample_image("cat.jpg").crop((40, 10, 420, 290)))).json()["id"]
    assert site.http.get("/search", params={"like": closer}).status_code == 409
    site.work()

    assert site.ids(like=ids["cat.jpg"]) == [closer]
    assert site.http.get("/search", params={"like": 999}).status_code == 404

    reply = site.http.post("/search/by-photo", files={"file": sample_jpeg("astronaut.jpg")}).json()
    assert reply["items"][0]["id"] == ids["astronaut.jpg"]
    stored = site.get(f"/photos/{ids['astronaut.jpg']}/concepts")["concepts"]
    assert reply["concepts"][0]["concept"] == stored[0]["concept"]
    assert reply["concepts"][0]["probability"] == pytest.approx(stored[0]["probability"], abs=0.05)
    assert site.get("/status")["photos"] == len(ids) + 1


@on_one_database
def test_a_chip_counts_exactly_what_adding_its_concept_finds(site):
    site.add_samples()
    site.add(position=HOUSTON, fields={"subject": "Boats at the bridge"})

    chips = site.get("/search/concepts", q="houston")["concepts"]

    assert {"boat", "bridge"} <= {chip["concept"] for chip in chips}
    for chip in chips:
        assert site.search(f"houston, {chip['concept']}")["total"] == chip["count"]
    assert "boat" not in [c["concept"] for c in site.get("/search/concepts", q="boat")["concepts"]]


def test_a_new_concept_works_from_its_words_and_follows_edits(site):
    ids = site.add_samples()

    made = site.client.add_concept("Pet", synonyms=["companion"], descriptions=["a cat", "a dog"])
    assert made.question == "Does this photo show Pet?"
    assert site.ids("companions") == [ids["cat.jpg"]]
    assert "Pet" in site.client.photo(ids["cat.jpg"]).keywords

    site.client.edit_concept("COMPANION", name="hot drink", descriptions=["a cup of coffee"])
    assert site.ids("companion") == [ids["coffee.jpg"]]

    site.client.delete_concept("hot drinks")
    assert site.search("companion")["terms"][0]["alternatives"][0]["concepts"] == []
    assert "hot drink" not in site.client.photo(ids["coffee.jpg"]).keywords


def test_a_fresh_process_ranks_as_the_one_that_watched_the_collection_grow(site):
    site.add_samples()
    site.search("people")
    site.client.delete_photo(site.add()["id"])
    site.add(fields={"subject": "People waiting"})
    site.work()

    with Site(site.settings) as fresh:
        for query in ("people", "a red machine", ""):
            assert fresh.search(query, all=True) == site.search(query, all=True)
