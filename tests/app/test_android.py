"""The app needs no package beyond those that buildozer.spec lists."""

import os
import subprocess
import sys
from configparser import ConfigParser
from importlib.metadata import distribution
from pathlib import Path

from tests.commands import wait_for

ROOT = Path(__file__).parents[2]
PARTS_OF_PYTHON = {"python3", "sqlite3", "openssl"}


def test_the_app_shows_photos_with_only_the_listed_packages(display, demo_server, tmp_path):
    spec = ConfigParser()
    spec.read(ROOT / "buildozer.spec")
    packages = tmp_path / "packages"
    packages.mkdir()
    for name in set(spec["app"]["requirements"].split(",")) - PARTS_OF_PYTHON:
        installed = distribution(name)
        assert name == "kivy" or "Root-Is-Purelib: true" in installed.read_text("WHEEL")
        for top in {file.parts[0] for file in installed.files} - {"..", "__pycache__"}:
            (packages / top).symlink_to(installed.locate_file(top))
    variables = {
        "PYTHONPATH": packages,
        "XDG_CACHE_HOME": tmp_path / "cache",
        "XDG_DATA_HOME": tmp_path / "data",
        "SCENESIFT_URL": demo_server.url,
        "SCENESIFT_TOKEN": demo_server.token,
    }
    # -S leaves out this environment's own packages.
    command = [sys.executable, "-S", ROOT / spec["app"]["source.dir"] / "main.py"]
    with subprocess.Popen(command, env=os.environ | variables) as app:
        try:
            # A picture is cached only once it has been decoded for a card.
            thumbnails = "cache/**/pictures/[0-9]*-*"
            wait_for(lambda: app.poll() is not None or any(tmp_path.glob(thumbnails)), 60)
            assert app.poll() is None
        finally:
            app.terminate()
    assert app.returncode == 0
