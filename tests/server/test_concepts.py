"""The vocabulary."""

from scenesift.model.library.words import split_words
from tests.server.site import Site, on_one_database

PAPER_TOPICS = (
    "avalanche, drought, earthquake, flood, ice storm, mudflow, oil spill, volcano, tornado, "
    "gas explosion, road debris"
)


@on_one_database
def test_the_built_in_vocabulary_has_the_papers_topics_and_no_name_twice(site):
    concepts = site.client.concepts()
    names = [name for concept in concepts for name in (concept.name, *concept.synonyms)]

    assert set(PAPER_TOPICS.split(", ")) <= {concept.name for concept in concepts}
    assert len({split_words(name) for name in names}) == len(names)
    assert all(concept.question.endswith("?") for concept in concepts)
    for concept in concepts:
        (term,) = site.search(concept.name)["terms"]
        assert term["alternatives"][0]["concepts"] == [concept.name]


def test_names_that_clash_or_could_not_be_searched_are_refused(site):
    for body, status in [
        ({"name": "Floods"}, 409),
        ({"name": "tarp", "synonyms": ["ship"]}, 409),
        ({"name": "this or that"}, 422),
        ({"name": "a, b"}, 422),
        ({"name": " "}, 422),
        ({"synonyms": ["tarp"]}, 422),
    ]:
        assert site.http.post("/concepts", json=body).status_code == status, body
    assert site.http.patch("/concepts/boat", json={"name": "flood"}).status_code == 409
    assert site.http.patch("/concepts/boat", json={"name": None}).status_code == 422
    assert site.http.get("/concepts/tarp").status_code == 404


def test_deleted_built_in_concepts_stay_deleted_and_search_works_with_none(site):
    photo = site.add("flood.jpg")
    site.work()
    for concept in site.client.concepts():
        site.client.delete_concept(concept.name)

    with Site(site.settings) as restarted:
        assert restarted.client.concepts() == []
        assert restarted.ids("flood") == [photo["id"]]
        assert restarted.client.photo_concepts(photo["id"]) == []
