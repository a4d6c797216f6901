import os

import pytest
from hypothesis import settings as hypothesis_settings

from scenesift.model.features.weights import fetch_model
from scenesift.settings import Settings
from tests import commands
from tests.samples import write_samples

# A developer's own collection must be out of the tests' reach.
for variable in ("HOME", "DATABASE_URL", "STORAGE_URL", "URL", "TOKEN", "TILES"):
    os.environ.pop(f"SCENESIFT_{variable}", None)
Settings.model_config["env_file"] = None
# Tiles cost sixteen encodings a photo, so only the tests of them ask for any.
os.environ["SCENESIFT_CLOSER_LOOK_PHOTOS"] = "0"

hypothesis_settings.register_profile("quick", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep a file's tests in one process for their fixtures, and the app's for the one pointer."""
    for item in items:
        group = "app" if item.path.parent.name == "app" else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def model_files():
    return fetch_model(Settings().model_folder)


@pytest.fixture(scope="session")
def demo_server(tmp_path_factory, model_files):
    """A server process holding tests.samples.SAMPLES, with `.url`, `.token` and `.client`."""
    folder = tmp_path_factory.mktemp("demo")
    settings = Settings(home=folder / "home")
    imported = commands.run(settings, "import", write_samples(folder / "photos"))
    assert imported.returncode == 0, imported.stderr
    with commands.server_process(settings) as server:
        yield server
