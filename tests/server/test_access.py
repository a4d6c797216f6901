"""Tokens, roles, limits and retries."""

import re
import stat

import httpx

from scenesift.model.library.accounts import Role
from tests.pictures import jpeg


def routes(site):
    for path, methods in httpx.get(f"{site.url}/openapi.json").json()["paths"].items():
        for method in methods:
            yield method.upper(), re.sub(r"{\w+}", "1", path.removeprefix("/api/v1"))


def signed_in_as(site, role):
    return {"Authorization": f"Bearer {site.token_for(role, role)}"}


def test_only_health_answers_without_a_known_token(site):
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Basic abc"}):
        with httpx.Client(base_url=f"{site.url}/api/v1", headers=headers) as http:
            statuses = {route: http.request(*route).status_code for route in routes(site)}
        assert statuses.pop(("GET", "/health")) == 200
        assert set(statuses.values()) == {401}
    assert stat.S_IMODE(site.settings.token_file.stat().st_mode) == 0o600


def test_a_viewer_cannot_write_and_only_an_admin_switches_the_map_or_reviews_flags(site):
    def refused(headers):
        return {
            r for r in routes(site) if site.http.request(*r, headers=headers).status_code == 403
        }

    writes = {route for route in routes(site) if route[0] != "GET"} - {("POST", "/search/by-photo")}
    flags = {("GET", "/flags"), ("GET", "/flags/1/preview"), ("DELETE", "/flags/1")}

    assert refused(signed_in_as(site, Role.VIEWER)) == writes | flags | {("GET", "/questions")}
    assert refused(signed_in_as(site, Role.ANALYST)) == flags | {("PUT", "/map")}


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


def test_an_oversized_body_is_refused_naming_the_limit(site):
    for content in (b" " * 2**21, iter([b" " * 2**20] * 2)):
        response = site.http.post("/concepts", content=content)
        assert (response.status_code, "1 MiB" in response.json()["detail"]) == (413, True)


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


def test_the_api_guide_loads_nothing_from_elsewhere(site):
    page = httpx.get(f"{site.url}/docs").text
    links = re.findall(r'(?:src|href)="([^"]+)"', page)

    assert links
    assert all(httpx.get(site.url + link).status_code == 200 for link in links)
