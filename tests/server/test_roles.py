"""Every route, for every role and for none."""

import re

import httpx
from fastapi.routing import iter_route_contexts

from tests.server.site import on_one_database

pytestmark = on_one_database

ANYONE = "anyone"
RANKS = [ANYONE, "viewer", "analyst", "admin"]

# The least role that may call each route. A new route fails the tests until it is listed.
ACCESS = {
    "GET /health": ANYONE,
    "POST /sign-in": ANYONE,
    "POST /sign-out": "viewer",
    "GET /me": "viewer",
    "PUT /me/password": "viewer",
    "GET /status": "viewer",
    "GET /imports/{import_id}": "viewer",
    "GET /incidents": "viewer",
    "GET /search": "viewer",
    "GET /search/pins": "viewer",
    "GET /search/concepts": "viewer",
    "POST /search/by-photo": "viewer",
    "POST /gone": "viewer",
    "GET /export": "viewer",
    "GET /report": "viewer",
    "GET /photos/{photo_id}": "viewer",
    "GET /photos/{photo_id}/thumbnail": "viewer",
    "GET /photos/{photo_id}/preview": "viewer",
    "GET /photos/{photo_id}/original": "viewer",
    "GET /photos/{photo_id}/concepts": "viewer",
    "GET /photos/{photo_id}/questions": "viewer",
    "GET /concepts": "viewer",
    "GET /concepts/{concept}": "viewer",
    "GET /concepts/{concept}/detectors": "viewer",
    "GET /detectors": "viewer",
    "GET /feedback": "viewer",
    "GET /teaching": "viewer",
    "GET /jobs/{job_id}": "viewer",
    "GET /photos/{photo_id}/detail": "viewer",
    "GET /batches": "viewer",
    "GET /saved-searches": "viewer",
    "POST /saved-searches/{search_id}/opened": "viewer",
    "GET /search/coverage": "viewer",
    "GET /districts": "viewer",
    "GET /layers": "viewer",
    "GET /layers/{layer_id}": "viewer",
    "GET /layers/{layer_id}/districts": "viewer",
    "GET /map": "viewer",
    "GET /tiles/{z}/{x}/{y}": "viewer",
    "POST /photos": "analyst",
    "PATCH /photos/{photo_id}": "analyst",
    "DELETE /photos/{photo_id}": "analyst",
    "PUT /photos/{photo_id}/labels/{concept}": "analyst",
    "DELETE /photos/{photo_id}/labels/{concept}": "analyst",
    "GET /questions": "analyst",
    "POST /feedback": "analyst",
    "DELETE /feedback/{feedback_id}": "analyst",
    "POST /concepts": "analyst",
    "PATCH /concepts/{concept}": "analyst",
    "DELETE /concepts/{concept}": "analyst",
    "POST /training": "analyst",
    "POST /detectors": "analyst",
    "POST /concepts/{concept}/detectors/{version}/activate": "analyst",
    "PATCH /photos/{photo_id}/marks": "analyst",
    "POST /saved-searches": "analyst",
    "DELETE /saved-searches/{search_id}": "analyst",
    "POST /batches/{batch_id}/clock": "analyst",
    "POST /batches/{batch_id}/track": "analyst",
    "DELETE /adjustments/{adjustment_id}": "analyst",
    "POST /search/closer-look": "analyst",
    "POST /layers": "analyst",
    "DELETE /layers/{layer_id}": "analyst",
    "GET /flags": "admin",
    "GET /flags/{photo_id}/preview": "admin",
    "DELETE /flags/{photo_id}": "admin",
    "PUT /map": "admin",
    "GET /users": "admin",
    "POST /users": "admin",
    "PATCH /users/{name}": "admin",
    "DELETE /users/{name}": "admin",
    "GET /users/{name}/tokens": "admin",
    "POST /users/{name}/tokens": "admin",
    "DELETE /users/{name}/tokens": "admin",
    "GET /history": "admin",
    "GET /metrics": "admin",
}
# These tell nothing of the collection.
OUTSIDE_THE_API = {"/", "/docs", "/docs/oauth2-redirect", "/openapi.json", "/static-offline-docs"}


def outcomes(site, authorization):
    """Call every route, and give 401, 403, or "allowed" for whatever lies beyond the guard."""
    headers, found = {"Authorization": authorization} if authorization else {}, {}
    with httpx.Client(base_url=f"{site.url}/api/v1", headers=headers, timeout=60) as http:
        for route in sorted(ACCESS, key=lambda route: route == "POST /sign-out"):
            method, path = re.sub(r"{\w+}", "1", route).split()
            # An impossible date spares making a report.
            status = http.request(method, path, params={"from": "x"}).status_code
            found[route] = "allowed" if status < 500 and status not in (401, 403) else status
    return found


def expected(role):
    refusal = 401 if role == ANYONE else 403
    allowed = RANKS[: RANKS.index(role) + 1]
    return {route: "allowed" if least in allowed else refusal for route, least in ACCESS.items()}


def test_every_route_is_listed_and_allows_only_its_roles(site):
    served = [r for r in iter_route_contexts(site.app.routes) if r.path not in OUTSIDE_THE_API]
    assert {f"{m} {r.path.removeprefix('/api/v1')}" for r in served for m in r.methods} == {*ACCESS}

    for role in RANKS[1:]:
        assert outcomes(site, f"Bearer {site.token_for(f'a-{role}', role)}") == expected(role)
    removed = site.token_for("gone", "admin")
    site.client.accounts.remove_user("gone")
    for authorization in (None, "Bearer wrong", "Basic abc", f"Bearer {removed}"):
        assert outcomes(site, authorization) == expected(ANYONE)


def test_a_role_is_checked_before_the_body_is_read(site):
    viewer = {"Authorization": f"Bearer {site.token_for('val', 'viewer')}"}
    broken = viewer | {"Content-Type": "multipart/form-data"}

    assert site.http.post("/photos", content=b"x", headers=broken).status_code == 403
