"""A display for the tests that open the real window."""

import os
import shutil
import subprocess
import sys

import pytest


@pytest.fixture(scope="module")
def display():
    """Use the desktop if there is one, or else a virtual screen of our own."""
    if os.environ.get("DISPLAY") or sys.platform in ("darwin", "win32"):
        yield
        return
    if not shutil.which("Xvfb"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "No DISPLAY is set and no Xvfb found."
        )
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x1280x24", "-nolisten", "tcp"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        yield
        server.terminate()
