"""Starts the app alone, with any server and token in SCENESIFT_URL and SCENESIFT_TOKEN."""

import os
import sys
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

from scenesift_client.app import WindowError, run


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute() / "app"


def main() -> None:
    url, token = os.environ.get("SCENESIFT_URL", ""), os.environ.get("SCENESIFT_TOKEN", "")
    cache = _folder("SCENESIFT_CACHE", user_cache_path("scenesift", appauthor=False))
    data = _folder("SCENESIFT_HOME", user_data_path("scenesift", appauthor=False))
    try:
        run(url, token if url else "", cache, data)
    except WindowError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
