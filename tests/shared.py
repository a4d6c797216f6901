"""Photo sets that live beside the checkout, because their licences keep them out of it."""

import os
from pathlib import Path

import pytest


def shared_photos(name):
    """Return the folder of a photo set. Without it a test is skipped, or in CI fails."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "photos" / name
    if not folder.is_dir():
        reason = f"The photo set ../shared/photos/{name} is not beside this checkout."
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return folder
