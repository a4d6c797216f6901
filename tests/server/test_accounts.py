"""Signing in, the limits on it, managing users, and the home's token."""

import json
import os
import pty
import stat
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import httpx
import pytest
from sqlalchemy import select, update
from typer.testing import CliRunner

from scenesift.controller.cli.commands import app
from scenesift.errors import NotSignedInError, TooManyAttemptsError
from scenesift.model.library.library import open_library
from scenesift.model.library.people import attempts, passwords, tokens
from scenesift.model.library.people.signing_in import sign_in
from scenesift.model.library.schema import Attempt, Base, Label, Token, User, now
from scenesift.settings import Settings
from scenesift_client.api import Client, RefusedError
from tests import commands
from tests.server.site import Site, on_one_database

PASSWORD = "tr\u00e8s long secret"


def status_with(site, token):
    return site.http.get("/me", headers={"Authorization": f"Bearer {token}"}).status_code


def attempt(site, name, password=PASSWORD):
    return site.http.post("/sign-in", json={"name": name, "password": password})


def refusal(call, *arguments):
    with pytest.raises(RefusedError) as refused:
        call(*arguments)
    return refused.value.status


def everything_stored(site):
    with site.library.database.reading() as db:
        return str([db.execute(select(table)).all() for table in Base.metadata.sorted_tables])


def test_a_user_signs_in_changes_their_password_and_signs_out(site):
    admin = site.client.accounts
    admin.add_user("Ana", "analyst", PASSWORD)
    script = admin.add_token("ana", "QGIS").token
    with Client(site.url) as stranger:
        first = stranger.accounts.sign_in(" ANA ", "tre\u0300s long secret")
        second = stranger.accounts.sign_in("ana", PASSWORD)
    assert (first.name, first.role) == ("ana", "analyst")

    with Client(site.url, first.token) as ana:
        assert ana.accounts.me().name == "ana"
        assert refusal(ana.accounts.change_password, "not it", "another secret") == 403
        assert refusal(ana.accounts.change_password, PASSWORD, "short") == 422
        change = {"current": PASSWORD, "new": "another secret"}
        for _ in range(2):
            ana.request("PUT", "/me/password", json=change, headers={"Idempotency-Key": "k"})
        assert [status_with(site, t) for t in (first.token, second.token, script)] == [
            200,
            401,
            200,
        ]
        ana.accounts.sign_out()

    assert status_with(site, first.token) == 401
    assert attempt(site, "ana").status_code == 401
    third = attempt(site, "ana", "another secret").json()["token"]
    with site.library.database.writing() as db:
        db.execute(update(Token).where(Token.expires_at.is_not(None)).values(expires_at=now()))
    assert [status_with(site, token) for token in (third, script)] == [401, 200]


@on_one_database
def test_no_secret_is_stored_even_for_a_replay(site):
    def send(path, key, **body):
        return site.http.post(path, json=body, headers={"Idempotency-Key": key})

    assert send("/users", "add", name="ana", password=PASSWORD).status_code == 201
    made = [send("/users/ana/tokens", "token") for _ in range(2)]
    signed_in = attempt(site, "ana").json()["token"]
    attempt(site, PASSWORD, "typed in the wrong box")

    assert [response.status_code for response in made] == [201, 410]
    assert len(site.client.accounts.tokens("ana")) == 2
    stored = everything_stored(site)
    assert "$argon2id$" in stored
    secrets = (PASSWORD, made[0].json()["token"], signed_in, site.settings.home_token())
    assert [secret for secret in secrets if secret in stored] == []


def test_guesses_are_limited_across_servers_alike_for_any_name(site):
    site.client.accounts.add_user("ana", password=PASSWORD)
    with Site(site.settings) as other, ThreadPoolExecutor(8) as threads:
        for_name = {
            name: list(threads.map(attempt, [site, other] * 4, [name] * 8, ["guess"] * 8))
            for name in ("ana", "nobody")
        }
        right = attempt(other, "ana")

    real, unreal = (sorted((r.status_code, r.text) for r in each) for each in for_name.values())
    assert real == unreal
    assert [status for status, _ in real] == [401] * 5 + [429] * 3
    assert (right.status_code, "5 wrong passwords" in right.json()["detail"]) == (429, True)
    assert 800 < int(right.headers["Retry-After"]) <= 900
    # There is no default password.
    assert {attempt(site, "admin", guess).status_code for guess in ("", "admin")} == {401}

    site.client.accounts.edit_user("ana", password=PASSWORD)
    assert attempt(site, "ana").status_code == 200


def test_strangers_cannot_keep_a_user_out(site):
    site.client.accounts.add_user("ana", password=PASSWORD)
    database = site.library.database

    def fail(tries):
        with database.writing() as db:
            for name, address in tries:
                attempts.begin(db, name, address)

    sign_in(database, "ana", PASSWORD, address="2001:db8::1")
    fail(("ana", f"192.0.2.{n}") for n in range(attempts.MAX_FOR_NAME))
    fail((f"name{n}", f"2001:db8:1::{n}") for n in range(attempts.MAX_AT_ADDRESS))

    with pytest.raises(TooManyAttemptsError, match=r"30 wrong .* for one name\."):
        sign_in(database, "ana", PASSWORD, address="198.51.100.1")
    with pytest.raises(TooManyAttemptsError, match=r"100 wrong .* from one address"):
        sign_in(database, "bo", PASSWORD, address="2001:db8:1::ffff")
    assert sign_in(database, "ana", PASSWORD, address="2001:db8::2")

    with database.writing() as db:
        db.execute(update(Attempt).values(made_at=now() - attempts.WINDOW - timedelta(seconds=1)))
    assert sign_in(database, "ana", PASSWORD, address="198.51.100.1")
    with database.reading() as db:
        assert [each.succeeded for each in db.scalars(select(Attempt))] == [True, True]


@on_one_database
def test_a_crowd_hashes_two_at_a_time_and_leaves_room_for_searches(site, monkeypatch):
    hashing, go_on = [], threading.Event()

    def held(*_):
        hashing.append(1)
        go_on.wait(30)

    monkeypatch.setattr(passwords, "matches", held)
    with ThreadPoolExecutor(30) as threads:
        tries = [threads.submit(attempt, site, f"name{n}") for n in range(30)]
        commands.wait_for(lambda: sum(each.done() for each in tries) == 6 and hashing[1:], 20)
        assert site.search()["total"] == 0
        assert len(hashing) == 2
        go_on.set()

    assert sorted(each.result().status_code for each in tries) == [401] * 24 + [429] * 6


def test_a_user_removed_during_a_sign_in_or_a_request_gets_nothing(site, monkeypatch):
    admin = site.client.accounts
    admin.add_user("ana", password=PASSWORD)
    with monkeypatch.context() as patch:
        patch.setattr(passwords, "matches", lambda *_: admin.remove_user("ana") or True)
        assert attempt(site, "ana").status_code == 401

    admitted, find = threading.Event(), tokens.find_token
    headers = {
        "Authorization": f"Bearer {site.token_for('bo')}",
        "Content-Type": "application/json",
    }
    monkeypatch.setattr(tokens, "find_token", lambda *a: (find(*a), admitted.set())[0])

    def slow_body():
        yield b'{"name": '
        assert admitted.wait(10)
        admin.remove_user("bo")
        yield b'"sandbags here"}'

    response = httpx.post(f"{site.url}/api/v1/concepts", content=slow_body(), headers=headers)
    assert (response.status_code, "changed" in response.text) == (401, True)
    assert site.http.get("/concepts/sandbags here").status_code == 404


def test_removal_ends_access_and_keeps_the_work(site):
    admin, (photo,) = site.client.accounts, site.add_many(1)
    token = site.token_for("ana")
    with Client(site.url, token) as ana:
        ana.label(photo, "flood", present=True)
        admin.edit_user("ana", role="viewer")
        assert refusal(ana.remove_label, photo, "flood") == 403

    admin.remove_user("ana")

    assert status_with(site, token) == 401
    assert [user.name for user in admin.users()] == ["admin"]
    assert [entry.action for entry in admin.history(user="ana").entries] == ["label"]
    with site.library.database.reading() as db:
        assert db.execute(select(User.name, Label.present).join(Label)).all() == [("ana", True)]
    assert refusal(admin.add_token, "ana") == 404
    admin.add_user("ana")
    assert status_with(site, token) == 401
    assert admin.tokens(admin.add_user("राधा").name) == []
    assert [refusal(admin.add_user, name) for name in ("ANA", "a/b", "..")] == [409, 422, 422]


def test_the_last_admin_who_can_get_in_stays(site):
    admin = site.client.accounts
    admin.add_user("boss", "admin")
    assert refusal(admin.remove_user, "admin") == 409
    assert refusal(admin.edit_user, "admin", "analyst") == 409
    home_token = site.settings.home_token()

    with Client(site.url, admin.add_token("boss").token) as boss:
        boss.accounts.remove_user("admin")
        assert refusal(boss.accounts.remove_user, "boss") == 409

        open_library(site.settings)
        assert [user.name for user in boss.accounts.users()] == ["boss"]
        with pytest.raises(NotSignedInError, match="SCENESIFT_TOKEN"):
            site.settings.home_token()
        boss.accounts.add_user("admin", "admin")
    assert [status_with(site, t) for t in (home_token, site.settings.home_token())] == [401, 200]


def test_each_home_has_its_own_token_and_replaces_one_that_is_no_good(site, tmp_path):
    url = site.library.database.address.render_as_string(hide_password=False)
    elsewhere = Settings(home=tmp_path / "elsewhere", database_url=url)
    with Site(elsewhere) as other:
        old = site.settings.home_token(), elsewhere.home_token()
        open_library(elsewhere)
        assert old[0] != old[1] == elsewhere.home_token()
        assert [status_with(site, token) for token in old] == [200, 200]

        assert site.client.accounts.revoke_tokens("admin") == 2
        assert [status_with(other, token) for token in old] == [401, 401]
        assert [status_with(site, s.home_token()) for s in (site.settings, elsewhere)] == [200, 200]

    for content in (b"\xff", site.token_for("ana", "viewer").encode()):
        elsewhere.token_file.write_bytes(content)
        elsewhere.token_file.chmod(0o644)
        open_library(elsewhere)
        with Client(site.url, elsewhere.home_token()) as client:
            assert client.accounts.me().name == "admin"
        assert stat.S_IMODE(elsewhere.token_file.stat().st_mode) == 0o600


@on_one_database
@pytest.mark.parametrize("remote", [False, True])
def test_the_commands_work_on_the_home_and_on_a_server(site, remote, tmp_path):
    far = {"SCENESIFT_URL": site.url, "SCENESIFT_TOKEN": site.settings.home_token()}
    far["SCENESIFT_HOME"] = str(tmp_path / "unused")
    variables = commands.environment(site.settings) | (far if remote else {})

    def run(line, typed=None):
        result = CliRunner().invoke(app, line, typed, env=variables, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    added = json.loads(run("user add ana --role analyst --password-stdin --json", f"{PASSWORD}\n"))
    assert (added["role"], added["has_password"]) == ("analyst", True)
    assert attempt(site, "ana").status_code == 200
    assert "They need" in run("user add bo", "the next name in a loop\n")
    run("user role bo admin")
    run("user password bo --password-stdin", "bo's own password")
    assert attempt(site, "bo", "bo's own password").json()["role"] == "admin"
    label = "QGIS-" * 19
    token = run(f"user token ana --label {label}").strip()
    assert status_with(site, token) == 200
    assert label in run("user tokens ana")
    last = json.loads(run("user tokens ana --json"))["tokens"][-1]["id"]
    assert run(f"user revoke ana --id {last}") == "Revoked 1 token.\n"
    assert status_with(site, token) == 401
    if remote:
        assert status_with(site, run("user sign-in ana --password-stdin", PASSWORD).strip()) == 200
    run("user remove bo")

    assert json.loads(run("user list --json")) == site.get("/users")
    history = json.loads(run("history --user admin --limit 7 --json"))
    assert history == site.get("/history", user="admin", limit=7)
    actions = "add_user add_user edit_user edit_user add_token revoke_tokens remove_user"
    assert [entry["action"] for entry in history["entries"]][::-1] == actions.split()
    assert "remove_user" in run("history")
    assert not (tmp_path / "unused").exists()


def test_a_password_is_asked_for_twice_and_not_shown(tmp_path):
    settings, (ours, theirs) = Settings(home=tmp_path), pty.openpty()
    command, shown = [*commands.COMMAND, "user", "add", "ana"], b""
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    variables = commands.environment(settings)
    with subprocess.Popen(command, env=variables, start_new_session=True, **streams):
        os.close(theirs)
        for awaited in (b"New password: ", b"Again: ", b"Added ana"):
            while awaited not in shown:
                shown += os.read(ours, 1024)
            os.write(ours, f"{PASSWORD}\n".encode() * awaited.endswith(b": "))
    os.close(ours)

    assert b"secret" not in shown
    assert sign_in(open_library(settings).database, "ana", PASSWORD, address="")
