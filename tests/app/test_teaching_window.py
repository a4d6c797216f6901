"""Verdicts, answers and teaching in the real window, against a real server of their own."""

import pytest

from scenesift.settings import Settings
from scenesift_client.api import RefusedError, Search
from scenesift_client.app.state.offline.stand_in import StandIn
from scenesift_client.app.state.pictures.cache import DiskCache
from scenesift_client.app.state.pictures.loading import photo_source
from tests import commands
from tests.app.fakes import FakeClient, make_photo
from tests.pictures import jpeg
from tests.samples import HOUSTON, crop_of, write_files, write_samples

# Longer than the pause within which a second answer is taken for a double tap.
THINKING_SECONDS = 0.35


@pytest.fixture(scope="module")
def server(tmp_path_factory, model_files):
    folder = tmp_path_factory.mktemp("teaching")
    settings = Settings(home=folder / "home")
    photos = write_samples(folder / "photos")
    write_files(photos, {f"kitten{seed}.jpg": crop_of("cat.jpg", seed) for seed in range(3)})
    imported = commands.run(settings, "import", photos)
    assert imported.returncode == 0, imported.stderr
    with commands.server_process(settings) as server:
        for photo in server.client.photos(Search()):
            if photo.filename.startswith("kitten"):
                server.client.edit_photo(photo.id, latitude=HOUSTON[0], longitude=HOUSTON[1])
        yield server


def standing(server, q):
    return {given.photo_id: given.verdict for given in server.client.feedback(Search(q))}


def labels(server, photo):
    scores = server.client.photo_concepts(photo.id)
    return {score.concept: score.probability > 0.5 for score in scores if score.confirmed}


def shown(user):
    return [card.photo for _, card in sorted(user.grid.cards.items())]


def test_search_pin_verdict_answer_and_flag(user, server, tmp_path):
    user.search("cat")
    pin, box = max(user.until(lambda: user.map.placed_pins), key=lambda placed: placed[0].count)
    user.click(user.spot(user.map, *box.centre))
    results = user.results(pin=pin.id)
    liked, wrong, flagged = results.photos[:3]

    user.judge(0, "up")
    user.judge(1, "wrong")
    user.saved()
    assert standing(server, "cat") == {liked.id: "up", wrong.id: "wrong"}

    user.click(user.grid.cards[0])
    user.find("Question 1 of 3")
    question = user.state.viewer.keywords.question
    assert question.text in user.texts()
    user.click("No")
    user.find("Question 2 of 3")
    assert labels(server, liked) == {question.concept: False}
    user.click("Results")

    thumbnail, disk = photo_source(flagged, "thumbnail"), DiskCache(tmp_path / "pictures", 0)
    user.until(lambda: user.app.pictures.get(thumbnail))
    assert disk.get(thumbnail.key)
    user.judge(2, "flag")
    user.saved()
    assert (user.app.pictures.get(thumbnail), disk.get(thumbnail.key)) == (None, None)
    assert user.colour_at(*user.spot(user.grid.cards[2], 20, 20)) == "D9DFE7"
    with pytest.raises(RefusedError):
        server.client.picture(flagged.id, "thumbnail")

    user.judge(2, "flag")
    user.until(lambda: user.app.pictures.get(thumbnail))
    user.judge(2, "flag")
    user.saved()
    revision = server.client.status().revision
    user.until(lambda: user.state.server.status.revision >= revision)
    assert shown(user)[:3] == [liked, wrong, flagged]

    user.click("Re-rank")
    ids = [photo.id for photo in user.results(pin=pin.id).photos]
    assert ids[0] == liked.id
    assert not {wrong.id, flagged.id} & set(ids)
    assert user.grid.cards[0].actions.verdict == "up"


def test_the_keyboard_judges_answers_and_undoes(user, server):
    photo = user.search("coffee").photos[0]
    user.press("down")
    for keys, verdicts in (("1", ["up"]), ("23z", ["down"]), ("fzzz", [])):
        user.type(keys)
        user.saved()
        assert list(standing(server, "coffee").values()) == verdicts
    user.type("r")
    assert user.results(q="coffee").photos[0].id == photo.id

    user.press("enter")
    concept = user.until(lambda: user.state.viewer.keywords.question).concept
    user.type("y")
    user.find("Question 2 of 3")
    assert labels(server, photo) == {concept: True}
    user.type("z")
    user.find("Question 1 of 3")
    assert labels(server, photo) == {}


def test_a_verdict_waits_for_the_cable(user, server, cable):
    photo = user.search("rocket").photos[0]
    cable.plugged_in = False
    user.judge(0, "wrong")
    user.until(lambda: user.state.server.error)
    assert user.grid.cards[0].actions.verdict == "wrong"

    cable.plugged_in = True
    user.saved()
    assert standing(server, "rocket") == {photo.id: "wrong"}
    user.type("z")
    user.saved()


def test_keywords_are_corrected_and_added(user, server):
    photo = user.search("motorcycle").photos[0]
    user.click(user.grid.cards[0])
    keywords = user.state.viewer.keywords
    first, other = user.until(lambda: keywords.listed)[0], keywords.unlisted[-1]

    user.click(first.capitalize())
    user.click("No, it does not")
    user.resize(1280, 1200)
    user.click("Add a keyword")
    user.type(other)
    user.press("enter")
    user.saved()
    assert labels(server, photo) == {first: False, other: True}
    assert user.find(other.capitalize()).note == "Confirmed by you"

    user.click(first.capitalize())
    user.click("Use the estimate")
    user.saved()
    assert labels(server, photo) == {other: True}


def test_a_new_concept_is_taught(user, server):
    user.click("Teach")
    user.click("New concept")
    user.type("flood")
    user.press("enter")
    user.until(lambda: any("already" in text for text in user.texts()))
    user.press(*["backspace"] * 5)
    for text in ("brickwork", "Are there bricks?", "masonry, brick wall"):
        user.type(text)
        user.press("tab")
    user.click("Add and teach")

    user.find("Are there bricks?")
    (concept,) = (concept for concept in server.client.concepts() if concept.name == "brickwork")
    assert concept.synonyms == ("masonry", "brick wall")
    first, second = (prompt.photo for prompt in user.state.teach.queue[:2])
    user.until(lambda: user.app.pictures.get(photo_source(second, "preview")))
    user.type("yy")
    assert user.shell.teach.stage.picture.photo == second
    user.pause(THINKING_SECONDS)
    user.click("No")
    user.find("2 of 20")
    row = user.find("Brickwork")
    user.until(lambda: (row.lesson.yes, row.lesson.no) == (1, 1))

    user.click("Undo")
    user.saved()
    assert user.shell.teach.stage.picture.photo == second
    assert [labels(server, photo).get("brickwork") for photo in (first, second)] == [True, None]


def test_in_the_smallest_window_teach_fits_and_chooses_its_concept_in_a_dialog(user):
    user.resize(600, 600)
    user.click("Teach")
    user.until(lambda: user.state.teach.queue and user.state.lessons.lessons)
    for widget in user.widgets():
        assert 0 <= widget.x <= widget.right <= user.shell.width, widget.text
        assert 0 <= widget.y <= widget.top <= user.shell.height, widget.text

    concept = user.state.lessons.lessons[1].concept
    user.click("All concepts")
    user.click(concept.capitalize())

    assert user.overlay is None
    assert {prompt.question.concept for prompt in user.until(lambda: user.state.teach.queue)} == {
        concept
    }


def test_a_confidence_slides_from_its_old_value(window, tmp_path, monkeypatch):
    """The fake server's answers move other concepts, which a dozen real photos cannot teach."""
    from tests.app.driver import Driver

    monkeypatch.setattr(StandIn, "behind", lambda _, backend: backend)
    client = FakeClient(0)
    client.photos, client.picture = [make_photo(0, width=96, height=64)], lambda *_: jpeg()
    user = Driver(client, tmp_path)
    try:
        user.results(q="")
        user.click(user.grid.cards[0])
        row, levels = user.find("Concept 1"), []

        def moving():
            if row.note == "Up from 28%":
                levels.append(row.level)
            return row.level == pytest.approx(0.38)

        user.state.viewer.keywords.answer(present=True, now=0)
        user.until(moving)

        assert levels == sorted(levels)
        assert levels[0] == pytest.approx(0.28)
    finally:
        user.close()
