"""Verdicts: what each one means, undo, and how they shape the next search."""

import random

import pytest

from scenesift_client.api import Client, RefusedError, Search
from tests.pictures import jpeg
from tests.samples import HOUSTON, crop_of
from tests.server.site import Site, on_one_database


def judge(site, photo, q, verdict):
    return site.client.give_feedback(photo, Search(q), verdict).id


def labels(site, photo):
    listed = site.client.photo_concepts(photo)
    return {each.concept: each.probability > 0.5 for each in listed if each.confirmed}


@pytest.mark.parametrize("q", ["a striped animal", "animal"])
def test_each_verdict_moves_its_photo_in_the_very_next_search(site, q):
    for seed in range(5):
        site.post(crop_of("cat.jpg", seed), subject="striped animal")
    site.work()
    first, second, *_, last = before = site.ids(q)

    down = judge(site, first, q, "down")
    assert site.ids(q).index(first) > 0
    assert labels(site, first) == {}
    site.client.undo_feedback(down)
    assert site.ids(q) == before

    judge(site, last, q, "up")
    judge(site, second, q, "wrong")
    assert site.ids(q)[0] == last
    assert second not in site.ids(q)
    assert second not in site.ids(f"{q}, striped")
    assert site.ids(q, all=True)[-1] == second
    with Site(site.settings) as restarted:
        assert restarted.scores(q) == site.scores(q)


@on_one_database
def test_verdicts_move_photos_like_the_judged_one(site):
    kinds = {name: [] for name in ("bricks.jpg", "grass.jpg", "gravel.jpg")}
    for name, ids in kinds.items():
        ids += [site.post(crop_of(name, seed)).json()["id"] for seed in range(3)]
    site.work()
    bricks, grass, _ = kinds.values()

    def lead(q, kind):
        return -sum(map(site.ids(q, all=True).index, kind[1:]))

    for q in ("a rough texture", "debris", "debris or a rough texture, road"):
        # Whichever kind was behind is approved, so that the order has to change.
        behind, ahead = sorted((bricks, grass), key=lambda kind: lead(q, kind))
        before = lead(q, behind) - lead(q, ahead)
        judge(site, behind[0], q, "up")
        judge(site, ahead[0], q, "wrong")

        assert lead(q, behind) - lead(q, ahead) > before


def test_a_verdict_belongs_to_the_query_however_it_is_spelt_and_counts_once(site):
    (photo,) = site.add_many(1)
    given = judge(site, photo, "flood, bridge -boat", "down")
    site.client.edit_concept("bridge", name="crossing")

    for q in ("-boats, Crossing Flooding", "crossing and floods -boat"):
        assert judge(site, photo, q, "down") == given
        assert [each.id for each in site.client.feedback(Search(q))] == [given]
        assert site.ids(q) == [photo]
    for q in ("flood", "flood, crossing", "flood or crossing -boat"):
        assert site.client.feedback(Search(q)) == []


def test_verdicts_imply_labels_which_yield_to_answers(site):
    both, vague, single, answered, overruled = site.add_many(5)
    judge(site, both, "flood bridge, boat or road -fire", "up")
    judge(site, vague, "flood, bridge", "wrong")
    judge(site, single, "flooding", "wrong")
    site.client.label(answered, "flood", present=False)
    judge(site, answered, "flood", "up")
    judge(site, overruled, "flood", "wrong")
    site.client.label(overruled, "flood", present=True)

    assert labels(site, both) == {"flood": True, "bridge": True}
    assert labels(site, vague) == {}
    assert labels(site, single) == labels(site, answered) == {"flood": False}
    assert {both, overruled} <= set(site.ids("flood"))
    assert not {single, answered} & set(site.ids("flood"))

    site.client.remove_label(both, "bridge")
    judge(site, both, "a muddy street", "up")
    assert labels(site, both) == {"flood": True}


def test_undo_gives_exactly_the_state_without_that_verdict(site):
    photos, rng = site.add_many(6), random.Random(0)
    queries = ["flood", "flood, bridge", "a muddy street"]

    def state():
        shown = [site.scores(q) for q in queries]
        return [list(each.items()) for each in shown], [labels(site, p) for p in sorted(shown[0])]

    history = []
    for _ in range(12):
        before, photo, q = state(), rng.choice(photos[:3]), rng.choice(queries)
        given = judge(site, photo, q, rng.choice(["up", "down", "wrong"]))
        if given not in dict(history):
            history.append((given, before))
    history.append((None, state()))
    history[-1] = (judge(site, photo, q, "flag"), history[-1][1])

    for given, before in reversed(history):
        site.client.undo_feedback(given)
        assert state() == before


@on_one_database
def test_approval_elsewhere_lifts_a_match_but_never_brings_in_another_photo(site):
    plain, companion, approved, stranger = site.add_many(4)
    for photo in (companion, plain, approved):
        site.client.label(photo, "flood", present=True)
    site.client.label(plain, "bridge", present=True)
    judge(site, plain, "bridge", "up")
    assert site.ids("flood") == [plain, approved, companion]

    judge(site, approved, "flood", "up")
    for photo in (approved, companion, stranger):
        judge(site, photo, "a muddy street", "up")

    assert site.ids("flood") == [approved, companion, plain]


def test_a_flag_hides_a_photo_from_everyone_until_undone_or_restored(site):
    content = jpeg(position=HOUSTON)
    kept = [site.add(position=HOUSTON)["id"] for _ in range(2)]
    photo = site.post(content, subject="flood", concepts="bridge").json()["id"]
    site.work()
    cursor = site.search(limit=1, sort="newest", q="fire", all=True)["next_cursor"]
    with (
        Client(site.url, site.token_for("ana")) as ana,
        Client(site.url, site.token_for("bo")) as bo,
    ):
        flag = ana.give_feedback(photo, Search(), "flag")

        assert site.post(content).status_code == 200
        assert sorted(site.ids("flood", all=True)) == kept
        assert photo not in site.ids(q="fire", cursor=cursor)
        assert [pin.count for pin in bo.pins(Search(), zoom=3)] == [2]
        assert "bridge" not in [each.concept for each in bo.concept_counts(Search())]
        assert set() < {each.photo_id for each in bo.questions("flood")} <= set(kept)
        assert bo.status().photos == 2
        for part in ("", "/thumbnail", "/preview", "/original", "/concepts", "/questions"):
            assert site.http.get(f"/photos/{photo}{part}").status_code == 404
        assert site.http.get("/search", params={"like": photo}).status_code == 404
        with pytest.raises(RefusedError, match="admin"):
            bo.undo_feedback(flag.id)

        ana.undo_feedback(flag.id)
        assert bo.photo(photo).id == photo
        for each in (ana, bo):
            each.give_feedback(photo, Search("flood"), "flag")

    (listed,) = site.client.flags()
    assert (listed.photo.id, listed.flagged_by) == (photo, "bo")
    assert site.client.flagged_preview(photo).startswith(b"\xff\xd8")
    site.client.restore(photo)
    assert site.ids("flood")[0] == photo
    assert (labels(site, photo), site.client.flags()) == ({"bridge": True}, [])


def test_a_verdict_that_cannot_apply_is_refused_with_the_cause(site):
    photo, other = site.add_many(2)

    with pytest.raises(RefusedError, match="needs the words"):
        judge(site, photo, "-boat", "up")
    with pytest.raises(RefusedError, match="no photo 99"):
        judge(site, 99, "flood", "up")
    with pytest.raises(RefusedError, match="no feedback 5"):
        site.client.undo_feedback(5)

    site.client.give_feedback(other, Search(like=photo), "up")
    assert site.ids(like=photo) == [other]
    site.client.delete_photo(other)
    assert site.ids(like=photo, all=True) == []


def test_where_verdicts_disagree_the_latest_holds_even_if_it_is_a_repeat(site):
    photo, other = site.add_many(2)
    site.client.label(other, "flood", present=True)
    with Client(site.url, site.token_for("ana")) as ana:
        for _ in range(2):
            judge(site, photo, "flood", "wrong")
            assert site.ids("flood") == [other]
            ana.give_feedback(photo, Search("flood"), "down")
            assert (site.ids("flood"), labels(site, photo)) == ([other, photo], {})
            judge(site, photo, "flood", "up")
            ana.give_feedback(photo, Search("flood"), "down")
            judge(site, photo, "flood", "up")
            assert site.ids("flood") == [photo, other]

        wrong = judge(site, photo, "flood", "wrong")
        both = judge(site, photo, "flood, bridge", "up")
        assert photo in site.ids("flood, bridge")
        site.client.undo_feedback(both)
        assert [each.id for each in site.client.feedback(Search("flood"))] == [wrong]

        ana.give_feedback(photo, Search(), "flag")
    assert site.client.feedback(Search("flood")) == []
    with pytest.raises(RefusedError, match="no photo"):
        judge(site, photo, "flood", "wrong")


@on_one_database
def test_down_passes_another_match_however_far_ahead_the_photo_was(site):
    first = site.add(fields={"concepts": "flood"})["id"]
    second = site.add(fields={"subject": "flood"})["id"]
    assert site.ids("flood") == [first, second]

    judge(site, first, "flood", "down")

    assert site.ids("flood") == [second, first]


@on_one_database
def test_each_further_concepts_count_is_the_total_of_its_search(site):
    photos = [site.add(fields={"concepts": "flood; bridge; boat; road"})["id"] for _ in range(4)]
    for photo, q in zip(photos, ("boat", "flood, bridge", "flood, bridge, road"), strict=False):
        judge(site, photo, q, "wrong")

    for q in ("", "flood", "flood, bridge"):
        counts = {each.concept: each.count for each in site.client.concept_counts(Search(q))}
        assert {"boat", "road"} <= counts.keys()
        assert counts == {name: site.search(f"{q}, {name}")["total"] for name in counts}


@on_one_database
def test_a_ranking_does_not_depend_on_which_spelling_was_searched_first(site):
    judge(site, site.add_many(30)[0], "muddy street", "up")
    site.scores("muddy street")

    with Site(site.settings) as other:
        assert other.scores("Muddy streets") == site.scores("Muddy streets")


def test_undo_is_exact_once_the_detector_has_been_trained_again(site):
    photos = site.add_many(40)
    for photo, verdict in zip(photos, ("up", "wrong", "up"), strict=False):
        site.work()
        before = site.scores("flood")
        given = judge(site, photo, "flood", verdict)
        site.work()
        assert site.scores("flood") != before

        site.client.undo_feedback(given)
        site.work()
        assert site.scores("flood") == before
        judge(site, photo, "flood", verdict)
