"""Errors, limits and retries."""

import re

import httpx

from tests.pictures import jpeg
from tests.server.site import on_one_database


def test_the_map_is_offline_until_an_admin_switches_it(site):
    assert site.client.base_map().source == "overview"
    assert site.client.tile(3, 4, 2).startswith(b"\x89PNG")
    assert site.http.get("/tiles/3/8/0").status_code == 404

    site.client.use_openstreetmap(enabled=True)

    assert site.client.base_map().source == "openstreetmap"


def test_errors_are_problem_documents(site):
    for path, status in [
        ("/photos/7", 404),
        ("/photos/x", 422),
        ("/nowhere", 404),
        (f"/photos/{2**40}", 422),
    ]:
        response = site.http.get(path)
        assert response.headers["content-type"] == "application/problem+json"
        assert (response.status_code, response.json()["status"]) == (status, status)


@on_one_database
def test_an_oversized_body_is_refused_naming_the_limit(site):
    for path in ("/concepts", "/sign-in"):
        for content in (b" " * 2**21, iter([b" " * 2**20] * 2)):
            response = site.http.post(path, content=content)
            assert (response.status_code, "1 MiB" in response.json()["detail"]) == (413, True)


@on_one_database
def test_a_query_past_the_limit_is_refused_naming_it_wherever_one_is_taken(site):
    assert site.search("a" * 500)["total"] == 0
    asked = {"q": "a" * 501, "format": "csv"}
    paths = ("/search", "/search/pins", "/search/concepts", "/feedback", "/export", "/report")
    responses = [site.http.get(path, params=asked) for path in paths]
    verdict = {"photo_id": 1, "q": asked["q"], "verdict": "up"}
    responses.append(site.http.post("/feedback", json=verdict))

    assert [(r.status_code, "500 char" in r.json()["detail"]) for r in responses] == [
        (422, True)
    ] * 7


def test_a_replayed_write_changes_nothing_and_gets_the_first_reply(site):
    first = site.post(jpeg(), headers={"Idempotency-Key": "upload"})
    path, key = f"/photos/{first.json()['id']}", {"Idempotency-Key": "edit"}
    edit = site.http.patch(path, json={"subject": "One"}, headers=key)
    site.http.patch(path, json={"subject": "Two"})

    again = site.post(jpeg(), headers={"Idempotency-Key": "upload"})
    assert (again.status_code, again.json()) == (201, first.json())
    assert site.http.patch(path, json={"subject": "One"}, headers=key).json() == edit.json()
    assert site.get(path)["subject"] == "Two"
    assert site.http.patch(path, json={"subject": "Other"}, headers=key).status_code == 409
    deletes = [site.http.delete(path, headers={"Idempotency-Key": "delete"}) for _ in range(2)]
    assert [response.status_code for response in deletes] == [204, 204]


@on_one_database
def test_the_api_guide_loads_nothing_from_elsewhere(site):
    page = httpx.get(f"{site.url}/docs").text
    links = re.findall(r'(?:src|href)="([^"]+)"', page)

    assert links
    assert all(httpx.get(site.url + link).status_code == 200 for link in links)
