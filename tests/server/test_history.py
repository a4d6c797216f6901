"""The record of who changed what."""

from scenesift.model.library.people import history
from scenesift_client.api import Client, Search
from tests.pictures import jpeg
from tests.server.test_accounts import everything_stored


def test_a_photos_history_names_everyone_and_outlives_it_and_them(site):
    admin = site.client
    photo = site.add("street.jpg")["id"]
    site.work()
    with Client(site.url, site.token_for("ana")) as ana:
        ana.label(photo, "FLOODS", present=True)
        ana.remove_label(photo, "flood")
        ana.undo_feedback(ana.give_feedback(photo, Search("bridge"), "up").id)
        ana.edit_photo(photo, subject="Mrs Okafor's house")
        ana.give_feedback(photo, Search(), "flag")
        admin.restore(photo)
        ana.delete_photo(photo)
    admin.accounts.remove_user("ana")

    entries = admin.accounts.history(photo_id=photo).entries[::-1]

    verdict = {"feedback_id": 1, "verdict": "up", "q": "bridge"}
    assert [(entry.user, entry.action, entry.details) for entry in entries[1:]] == [
        ("ana", "label", {"concept": "flood", "present": True}),
        ("ana", "remove_label", {"concept": "flood"}),
        ("ana", "give_feedback", verdict),
        ("ana", "undo_feedback", verdict),
        ("ana", "edit_photo", {"fields": ["subject"]}),
        ("ana", "give_feedback", {"feedback_id": 2, "verdict": "flag", "q": ""}),
        ("admin", "restore_photo", {}),
        ("ana", "delete_photo", {}),
    ]
    assert (entries[0].user, entries[0].action) == ("admin", "add_photo")
    assert {entry.filename for entry in entries} == {"street.jpg"}

    paged, before = [], None
    for size in (3, 3, 1):
        page = admin.accounts.history(user="Ana", before=before, limit=3)
        assert len(page.entries) == size
        paged, before = paged + page.entries, page.next_before
    assert before is None
    assert paged[::-1] == [entry for entry in entries if entry.user == "ana"]


def test_a_change_and_its_entry_are_stored_together_or_not_at_all(site, monkeypatch):
    def actions():
        return [entry.action for entry in site.client.accounts.history().entries]

    start = actions()
    for _ in range(2):
        site.http.post("/concepts", json={"name": "silt"}, headers={"Idempotency-Key": "k"})
    assert site.http.post("/concepts", json={"name": "silt"}).status_code == 409
    site.client.edit_concept("silt", name="silt bank")
    assert actions() == ["edit_concept", "add_concept", *start]

    # An entry that the database refuses.
    monkeypatch.setattr(
        history, "note", lambda db, **_: setattr(db.info[history.Entry], "user", None)
    )
    assert (
        site.http.delete("/concepts/silt bank", headers={"Connection": "close"}).status_code == 500
    )
    assert site.get("/concepts/silt bank")["name"] == "silt bank"


def test_a_deleted_photos_text_is_stored_nowhere_and_a_replay_does_not_bring_it_back(site):
    def upload():
        return site.post(jpeg(), headers={"Idempotency-Key": "add"}, subject="Okafor")

    path, key = f"/photos/{upload().json()['id']}", {"Idempotency-Key": "edit"}
    site.http.patch(path, json={"description": "Adeyemi"}, headers=key)
    assert "Okafor" in everything_stored(site)

    site.http.delete(path)

    stored = everything_stored(site).lower()
    assert ("okafor" in stored, "adeyemi" in stored) == (False, False)
    assert upload().status_code == 410
    assert site.get("/status")["photos"] == 0
