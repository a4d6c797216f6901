"""Logs and metrics."""

import json
import logging
import subprocess

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from scenesift.controller.logs import configure_logging
from scenesift.controller.serving import running_server
from scenesift.settings import Settings
from scenesift_client.api import Client, Search
from tests import commands
from tests.server.site import Site

METRICS_TOKEN = "for-prometheus-alone"


def metric(text, name, **labels):
    samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
    return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


def test_each_server_counts_its_own_requests_and_all_see_one_queue(site):
    settings = site.settings.model_copy(update={"metrics_token": METRICS_TOKEN})
    prometheus = {"Authorization": f"Bearer {METRICS_TOKEN}"}
    site.add_many(3)
    site.add()
    site.search("a red kite")
    site.search("flood")
    for path in ("/photos/998", "/photos/999", "/no/such/path"):
        site.http.get(path)

    ours = site.http.get("/metrics").text
    with Site(settings) as other:
        theirs = other.http.get("/metrics", headers=prometheus).text
        assert other.http.get("/search", headers=prometheus).status_code == 401
    assert site.http.get("/metrics", headers=prometheus).status_code == 401

    requests = "scenesift_requests_total"
    assert metric(ours, requests, method="GET", route="/photos/{photo_id}", status="404") == 2
    assert metric(ours, requests, route="other") == 1
    assert metric(ours, "scenesift_request_seconds_count", route="/search") == 2
    assert metric(ours, "scenesift_search_stage_seconds_sum", stage="scan") > 0
    assert metric(theirs, requests) == 0
    for text in (ours, theirs):
        assert metric(text, "scenesift_queue_depth", kind="encode", state="pending") == 1


def test_metrics_and_the_log_say_when_the_database_is_away(tmp_path, model_files, caplog):
    with Site(Settings(home=tmp_path / "home", metrics_token=METRICS_TOKEN)) as site:
        site.http.headers["Authorization"] = f"Bearer {METRICS_TOKEN}"
        assert "scenesift_database_up 1.0" in site.http.get("/metrics").text
        site.library.database.engine.dispose()
        site.settings.home.rename(tmp_path / "moved")

        assert "scenesift_database_up 0.0" in site.http.get("/metrics").text
        assert site.http.get("/health").status_code == 503
        assert "The database is unavailable" in caplog.text


def test_a_server_logs_requests_as_json_lines_without_secrets(tmp_path, model_files):
    settings = Settings(home=tmp_path, log_format="json")
    command = [*commands.COMMAND, "serve", "--port", "0", "--no-worker"]
    variables = commands.environment(settings)
    with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = commands.wait_for(lambda: running_server(settings))
            with Client(url, settings.home_token()) as admin:
                admin.accounts.add_user("ana", password="her password")
                token = admin.accounts.sign_in("ana", "her password").token
                httpx.get(f"{url}/api/v1/{token}?token={token}")
                admin.search(Search("private words"))
        finally:
            process.terminate()
        log = process.stderr.read()

    lines = [line for line in map(json.loads, log.splitlines()) if "route" in line]
    assert [(line["method"], line["route"], line["status"], line["user"]) for line in lines] == [
        ("POST", "/users", 201, "admin"),
        ("POST", "/sign-in", 200, "ana"),
        ("GET", "other", 404, None),
        ("GET", "/search", 200, "admin"),
    ]
    assert all(line["ms"] > 0 for line in lines)
    secrets = (token, settings.home_token(), "her password", "private")
    assert [secret for secret in secrets if secret in log] == []


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_secrets_that_an_error_quotes_are_masked(log_format, capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    configure_logging(Settings(log_format=log_format))
    error = OSError("postgresql://me:hunter2@db/x, https://maps.example/1.png?key=hunter3")

    logging.getLogger("any").error("Bearer %s", "hunter4", exc_info=error)

    log = capsys.readouterr().err
    configure_logging()
    assert "hunter" not in log
    assert "postgresql://me:***@db/x" in log
