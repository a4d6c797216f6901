"""Questions about one photo, and the Teach queue."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from scenesift.model.library.knowledge.concepts import delete_concept, list_concepts
from scenesift.model.library.knowledge.labels import import_labels
from scenesift_client.api import Client, RefusedError
from tests.server.site import Site, on_one_database


def chances(site, photo):
    return {each.concept: each.probability for each in site.client.photo_concepts(photo)}


@on_one_database
def test_with_no_labels_the_least_certain_concepts_are_asked_and_none_twice(site):
    photo = site.add_samples()["motorcycle.jpg"]
    before = chances(site, photo)
    first, second, third = site.client.photo_questions(photo)
    assert first.concept == min(before, key=lambda name: abs(before[name] - 0.5))
    assert first.text == site.get(f"/concepts/{first.concept}")["question"]

    site.client.label(photo, first.concept, present=True)
    site.client.label(photo, second.concept, present=None)

    assert site.client.photo_questions(photo, limit=1) == [third]
    with Client(site.url, site.token_for("ana")) as ana:
        assert ana.photo_questions(photo, limit=1) == [second]
    assert site.client.photo_questions(site.add()["id"]) == []


def test_an_answer_moves_the_concepts_that_go_with_it_at_once(site):
    *labelled, photo, other = site.add_many(300)
    # The pictures are noise, so only "levee" can say anything of "seepage".
    draws = np.random.default_rng(0).random((len(labelled), 2)) < 0.4
    known = {
        id_: {"levee": a, "seepage": a, "kiosk": b}
        for id_, (a, b) in zip(labelled, draws.tolist(), strict=True)
    }
    with site.library.database.writing() as db:
        import_labels(db, known, user_id=None)
    site.work()
    before = chances(site, photo)

    site.client.label(photo, "levee", present=True)

    assert chances(site, photo)["seepage"] > max(before["seepage"] + 0.2, 0.5)
    assert chances(site, photo)["kiosk"] == pytest.approx(before["kiosk"], abs=0.05)
    assert photo in site.ids("seepage")
    assert site.client.photo_questions(photo)[0].concept != "seepage"
    site.client.remove_label(photo, "levee")
    assert chances(site, photo) == before

    site.client.label(photo, "levee", present=False)
    site.work()
    assert chances(site, photo)["seepage"] < before["seepage"] / 2
    # Its imported label moves its other concepts only while someone has answered about it.
    with site.library.database.writing() as db:
        import_labels(db, {other: {"levee": True}}, user_id=None)
    site.client.label(other, "kiosk", present=True)
    site.client.delete_concept("kiosk")
    with Site(site.settings) as restarted:
        for each in (photo, other):
            assert chances(restarted, each) == chances(site, each)


def test_the_queue_asks_about_each_photo_once_and_feeds_training(site):
    photos, asked = site.add_many(24), []
    site.client.add_concept("kiosk", question="Is there a kiosk?")
    while questions := site.client.questions("Kiosks", limit=7):
        assert site.client.questions("kiosk", limit=7) == questions
        assert {(each.concept, each.text) for each in questions} == {("kiosk", "Is there a kiosk?")}
        for each in questions:
            present = each.photo_id % 2 == 0 if each.photo_id > photos[1] else None
            site.client.label(each.photo_id, "kiosk", present=present)
            asked.append(each.photo_id)
    site.work()

    assert sorted(asked) == photos
    lesson = next(each for each in site.client.lessons() if each.concept == "kiosk")
    assert (lesson.yes, lesson.no, lesson.labels_needed) == (11, 11, 10)
    with pytest.raises(RefusedError, match='No concept is called "unicorn"'):
        site.client.questions("unicorn")


def test_people_who_teach_at_once_get_different_photos(site):
    site.add_many(60)
    tokens = [site.token_for(name) for name in ("ana", "bo")]

    def queue(token):
        with Client(site.url, token) as client:
            return [each.photo_id for each in client.questions(limit=12)]

    with ThreadPoolExecutor() as threads:
        hers, his = threads.map(queue, tokens)

    assert len(set(hers + his)) == 24


def test_with_no_photos_or_no_concepts_there_is_nothing_to_ask(site):
    assert site.client.questions() == site.client.questions("flood") == []
    (photo,) = site.add_many(1)
    site.client.label(photo, "flood", present=True)
    site.work()
    with site.library.database.writing() as db:
        for concept in list_concepts(db):
            delete_concept(db, concept)

    assert site.client.questions() == site.client.photo_questions(photo) == []
    assert (site.client.lessons(), site.ids()) == ([], [photo])
