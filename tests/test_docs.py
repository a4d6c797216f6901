"""The docs keep up with the code."""

import re
from pathlib import Path

from typer.main import get_command

from scenesift.controller.cli.commands import app
from scenesift.settings import Settings

ROOT = Path(__file__).parents[1]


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


def test_every_route_is_documented(demo_server):
    text = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    paths = demo_server.client.request("GET", f"{demo_server.url}/openapi.json").json()["paths"]

    assert [path for path in paths if f" {path.removeprefix('/api/v1')}`" not in text] == []


def test_the_python_example_runs(demo_server, monkeypatch, capsys):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    monkeypatch.setenv("SCENESIFT_URL", demo_server.url)
    monkeypatch.setenv("SCENESIFT_TOKEN", demo_server.token)

    exec(example.replace('"flood"', '"cat"'), {})

    assert capsys.readouterr().out == "cat.jpg Houston 2024-05-14 09:42:00-05:00\n"
