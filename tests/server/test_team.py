"""Marks, the filters for working through photos, and saved searches."""

from datetime import UTC, datetime, timedelta

from scenesift.model.library.content import saved_searches
from scenesift_client.api import Client, Search
from tests.samples import HOUSTON, sample_jpeg
from tests.server.site import on_one_database
from tests.server.test_accounts import everything_stored
from tests.server.test_stacks import add_frame


def mark(site, photo_id, **marks):
    return site.http.patch(f"/photos/{photo_id}/marks", json=marks)


@on_one_database
def test_marks_are_shared_and_filter_and_keep_a_photo_out_of_its_stack(site):
    a, b, c, d = (add_frame(site, "cat.jpg", n, f"2024:05:14 09:42:0{n}") for n in range(4))
    site.work()

    def stacks():
        return {each["id"]: each["stack_size"] for each in site.search(stack=True)["items"]}

    assert stacks() == {d: 4}
    mark(site, a, priority=True, priority_note=" Mrs Okafor is inside ")
    mark(site, d, damage="destroyed")
    marked = mark(site, a, damage="Minor").json()

    assert [marked[name] for name in ("priority", "priority_note", "damage")] == [
        *(True, "Mrs Okafor is inside", "minor")
    ]
    assert stacks() == {d: 1, c: 2, a: 1}
    assert (site.ids(priority=True), site.ids(priority=False)) == ([a], [d, c, b])
    assert (site.ids(damage="Major, destroyed"), site.ids("cat", damage="minor")) == ([d], [a])
    assert site.ids(damage=["minor", "destroyed"]) == [d, a]
    assert '"priorty"' in site.http.get("/search?priorty=true").json()["detail"]
    assert site.http.get("/search/pins?limit=5").status_code == 200
    assert site.get("/history", photo_id=a)["entries"][0]["details"]["damage"] == "minor"
    for bad in ({"damage": "severe"}, {"priority": None}, {"priority_note": "\0"}, {"grade": 1}):
        assert mark(site, a, **bad).status_code == 422
    assert "destroyed" in site.http.get("/search?damage=severe").json()["detail"]

    mark(site, d, damage=None)
    assert stacks() == {d: 3, a: 1}
    site.client.give_feedback(a, Search(), "flag")
    assert (site.ids(priority=True), mark(site, a, priority=False).status_code) == ([], 404)
    original = site.library.store.read("originals", marked["sha256"])
    assert "Okafor" not in site.post(original).text
    site.client.delete_photo(a)
    assert "Okafor" not in everything_stored(site)


def test_filters_for_what_is_confirmed_what_is_unreviewed_and_what_came_when(site):
    listed = site.add(fields={"concepts": "flood", "batch": "north"})
    yes, no, unsure, up, marked, rest = site.add_many(6)
    late = site.add(fields={"batch": "north"})
    site.work()
    for photo, present in ((yes, True), (no, False), (unsure, None)):
        site.client.label(photo, "flood", present=present)
    verdict = site.client.give_feedback(up, Search("a red kite"), "up")
    mark(site, marked, damage="affected")

    assert {*site.ids("flood", confirmed=True, all=True)} == {listed["id"], yes}
    assert site.ids("a red kite", confirmed=True) == [up]
    assert site.ids("flood, a red kite", confirmed=True) == []
    assert {*site.ids(confirmed=True)} == {listed["id"], yes, up}
    assert yes not in site.ids("flood", confirmed=False, all=True)
    assert site.get("/search/concepts", confirmed=True)["concepts"] == [
        {"concept": "flood", "count": 2}
    ]
    assert {*site.ids(reviewed=True)} == {yes, no, unsure, up, marked}
    site.client.undo_feedback(verdict.id)
    site.client.remove_label(yes, "flood")
    assert {*site.ids(reviewed=False)} == {listed["id"], yes, up, rest, late["id"]}
    site.client.label(rest, "flood", present=None)
    assert rest not in site.ids(reviewed=False)

    arrived = datetime.fromisoformat(late["added_at"])
    assert abs(datetime.now(UTC) - arrived) < timedelta(minutes=10)
    assert site.ids(arrived_from=late["added_at"]) == [late["id"]]
    assert site.ids(arrived_to=listed["added_at"]) == [listed["id"]]
    assert len(site.ids(arrived_to=arrived.date())) == 8
    assert site.ids(arrived_from=arrived.date() + timedelta(days=1)) == []
    assert site.ids(batch=late["batch"]) == [late["id"], listed["id"]]
    assert site.http.get("/search?batch=99").status_code == 404


def test_a_saved_search_shows_each_user_what_it_has_found_since_they_opened_it(site):
    def add(name, **fields):
        return site.post(sample_jpeg(name), **fields).json()["id"]

    def news(client):
        return [saved.new for saved in client.saved_searches()]

    def open_(client, saved):
        opened = client.open_saved_search(saved.id)
        ids = site.ids(**opened.filters, new_since=opened.new_since)
        assert len(ids) == opened.new
        return ids

    add("coffee.jpg")
    unplaced = site.add()["id"]
    site.work()
    admin = site.client
    cats = admin.save_search("Cats", Search("cat or coffee"))
    here = site.http.post(
        "/saved-searches",
        json={"name": "here", "filters": {"bbox": "-96,29,-95,30", "stack": True}},
    )
    assert here.json()["filters"] == {"bbox": "-96,29,-95,30", "stack": "true"}
    here = admin.saved_searches()[1]

    cat = add("cat.jpg")
    assert open_(admin, cats) == []
    open_(admin, here)
    # Both had arrived before those openings, but neither could be found.
    site.work()
    admin.edit_photo(unplaced, latitude=HOUSTON[0], longitude=HOUSTON[1])

    assert news(admin) == [1, 1]
    assert (open_(admin, cats), open_(admin, here), news(admin)) == ([cat], [unplaced], [0, 0])
    with Client(site.url, site.token_for("val", "viewer")) as val:
        assert news(val)[0] == 1
        replies = [
            val.request(
                "POST", f"/saved-searches/{cats.id}/opened", headers={"Idempotency-Key": "k"}
            )
            for _ in range(2)
        ]
        assert [reply.json()["new"] for reply in replies] == [1, 1]
        assert news(val)[0] == 0
    admin.delete_saved_search(cats.id)
    assert [saved.name for saved in admin.saved_searches()] == ["here"]
    assert (
        site.http.get("/search", params={"new_since": replies[0].json()["new_since"]}).status_code
        == 410
    )


@on_one_database
def test_a_search_that_cannot_run_is_not_saved_and_one_that_breaks_later_says_why(
    site, monkeypatch
):
    def save(name, **filters):
        return site.http.post("/saved-searches", json={"name": name, "filters": filters})

    (model,) = site.add_many(1)
    everything = save("All").json()["id"]
    assert save("like it", like=model).status_code == 201
    refused = [save("ALL"), save("x", damage="bad"), save("x", colour="red"), save("x", batch=9)]
    assert [reply.status_code for reply in refused] == [409, 422, 422, 404]

    site.client.delete_photo(model)
    problems = [saved["problem"] for saved in site.get("/saved-searches")["searches"]]
    assert problems == [None, f"There is no photo {model}."]

    marks = []
    monkeypatch.setattr(saved_searches, "KEPT_OPENINGS", 2)
    for _ in range(3):
        site.add_many(1)
        marks.append(site.client.open_saved_search(everything).new_since)
    statuses = [site.http.get("/search", params={"new_since": m}).status_code for m in marks]
    assert statuses == [200, 410, 200]
