"""Schemathesis over the whole API. SCENESIFT_TEST_FUZZ_EXAMPLES=100 makes it a long run."""

import os
import subprocess
import sys
from pathlib import Path
from secrets import token_hex

import pytest

from scenesift.controller.api import guard
from scenesift.errors import NotAllowedError, NotSignedInError
from scenesift.model.library.people import accounts, tokens
from scenesift.view.tiles import BaseMaps
from scenesift_client.api import Search

LONG = os.environ.get("SCENESIFT_TEST_FUZZ_EXAMPLES")
SHORT_RUN = "--max-examples 5 --seed 1 --phases fuzzing --no-shrink"
LONG_RUN = f"--max-examples {LONG} --phases coverage,fuzzing --no-shrink"


@pytest.fixture
def unshakeable_admin(site, monkeypatch):
    """The fuzzer signs out and revokes its own token, after which it would test only the guard."""
    find_token, secret = guard._find_token, site.settings.home_token()

    def find_or_replace(request, _):
        nonlocal secret
        try:
            token = find_token(request, secret)
            accounts.require_role(token.user, "admin")
        except (NotSignedInError, NotAllowedError):
            with site.library.database.writing() as db:
                user = accounts.add_user(db, f"fuzzer-{token_hex()}", role="admin")
                token, secret = tokens.issue(db, user)
        return token

    monkeypatch.setattr(guard, "_find_token", find_or_replace)


# PostgreSQL refuses values that SQLite stores, so the short run uses that.
@pytest.mark.parametrize("settings", ["postgresql", *["sqlite"] * bool(LONG)], indirect=True)
def test_no_request_gets_a_server_error(site, unshakeable_admin, monkeypatch, tmp_path):
    # The fuzzer switches OpenStreetMap on, and its servers must not be asked.
    overview = site.app.state.services.base_maps.source(openstreetmap=False)
    monkeypatch.setattr(BaseMaps, "source", lambda *_, **__: overview)
    for n in range(8):
        place = {"latitude": 29.7, "longitude": -95.3, "taken_at": "2024-05-14T09:42"}
        site.add(fields={"concepts" if n % 2 else "absent": "flood"} | (place if n % 3 else {}))
    site.work()
    site.client.give_feedback(1, Search("flood"), "up")
    site.token_for("ana")
    site.client.save_search("floods", Search("flood"))
    site.client.shift_clock(1, 60)

    config = Path(__file__).with_name("fuzzing.toml")
    command = [Path(sys.executable).with_name("st"), "--config-file", config, "run"]
    command += [f"{site.url}/openapi.json", "--header", "Authorization: Bearer any"]
    command += ["--checks", "not_a_server_error", "--suppress-health-check", "all"]
    command += ["--continue-on-failure", "--generation-database", "none", "--request-timeout", "60"]
    command += (LONG_RUN if LONG else SHORT_RUN).split()
    # Deleting comes last, so that the rest has something to work on.
    runs = [
        subprocess.run([*command, only, "DELETE"], cwd=tmp_path, check=False)
        for only in ("--exclude-method", "--include-method")
    ]

    assert [run.returncode for run in runs] == [0, 0]
    assert 'method="DELETE"' in site.http.get("/metrics").text
