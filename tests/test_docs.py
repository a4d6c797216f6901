"""The docs keep up with the code."""

import csv
import json
import re
from pathlib import Path

import pytest
from typer.main import get_command

from scenesift.controller.cli.commands import app
from scenesift.settings import Settings
from scenesift_client.api import Search
from tests import commands
from tests.programs import run_program
from tests.samples import sample_jpeg, write_files

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
API = ROOT / "docs/api.md"


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def links(page):
    """Yield the file and the anchor of each relative link."""
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """Spell the headings as GitHub does."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def example(language):
    (code,) = re.findall(rf"```{language}\n(.*?)```", API.read_text(), re.DOTALL)
    return code


@pytest.fixture(scope="module")
def server(tmp_path_factory, model_files):
    """The examples write, so they get a collection of their own."""
    with commands.server_process(Settings(home=tmp_path_factory.mktemp("home"))) as running:
        yield running


@pytest.fixture
def folder(server, tmp_path, monkeypatch):
    """The reader's working folder and variables."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SCENESIFT_URL", server.url)
    monkeypatch.setenv("SCENESIFT_TOKEN", server.token)
    return tmp_path


def test_every_link_resolves():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]

    assert broken == []


def test_the_readme_lists_every_page():
    readme, *manual = PAGES

    assert set(manual) - {target for target, _ in links(readme)} == set()


def test_every_setting_is_documented():
    documented = set(re.findall(r"`SCENESIFT_(\w+)`", (ROOT / "docs/settings.md").read_text()))

    assert documented == {name.upper() for name in Settings.model_fields}


def test_every_command_and_option_is_documented():
    text = (ROOT / "docs/commands.md").read_text()
    rows = text.replace("[FILTERS]", " ".join(text.partition("## Filters")[2].split())).splitlines()

    for name, command in get_command(app).commands.items():
        (row,) = [row for row in rows if row.startswith(f"| `scenesift {name}")]
        params = [
            p for each in getattr(command, "commands", {0: command}).values() for p in each.params
        ]
        options = [p.secondary_opts or p.opts for p in params if p.opts[0].startswith("--")]
        assert [option for (option,) in options if option not in row] == []


def test_the_api_page_lists_exactly_the_routes(server):
    paths = server.client.request("GET", f"{server.url}/openapi.json").json()["paths"]
    rows = re.findall(r"^\| (`[A-Z`, ]+) (/\S+)` \|", prose(API), re.MULTILINE)

    assert {(method, path) for cell, path in rows for method in re.findall(r"\w+", cell)} == {
        (method.upper(), path.removeprefix("/api/v1")) for path in paths for method in paths[path]
    }


def test_the_shell_example_runs(server, folder):
    write_files(folder, {"photo.jpg": sample_jpeg("rocket.jpg")})
    for program in ("curl", "jq"):
        run_program(program, "--version")

    printed = run_program("bash", "-euo", "pipefail", "-c", example("sh"))

    assert '"photo.jpg"\n' in printed
    (feature,) = json.loads((folder / "tarps.geojson").read_text())["features"]
    assert feature["properties"]["confirmed_keywords"] == "blue tarp"
    assert feature["properties"]["incidents"] == "May floods"
    assert [each.verdict for each in server.client.feedback(Search("blue tarp"))] == ["up"]
    (worst,) = server.client.saved_searches()
    assert [photo.filename for photo in server.client.photos(worst.search)] == ["photo.jpg"]


def test_the_python_example_runs(folder, capsys):
    # No sample shows a flood, so this one matches by its name.
    photos = {"flood.jpg": sample_jpeg("cat.jpg"), "coffee.jpg": sample_jpeg("coffee.jpg")}
    write_files(folder / "survey", photos)

    exec(example("python"), {})

    assert capsys.readouterr().out == "flood.jpg Houston 2024-05-14 09:42:00-05:00\n"
    (row,) = csv.DictReader((folder / "floods.csv").read_text("utf-8-sig").splitlines())
    assert (row["filename"], row["priority"]) == ("flood.jpg", "True")
