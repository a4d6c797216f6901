"""Other people's programs, which check the files that SceneSift writes."""

import os
import shutil
import subprocess

import pytest


def run_program(name, *arguments):
    """Return its output. Without the program a test is skipped, or in CI fails."""
    if not shutil.which(name):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed.")
    done = subprocess.run([name, *arguments], capture_output=True, encoding="utf-8", timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
