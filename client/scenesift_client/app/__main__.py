"""Starts the app alone, with any server and token in SCENESIFT_URL and SCENESIFT_TOKEN."""

import os
import sys

from platformdirs import user_cache_path, user_data_path

from scenesift_client.app import WindowError, run


def main() -> None:
    url, token = os.environ.get("SCENESIFT_URL", ""), os.environ.get("SCENESIFT_TOKEN", "")
    cache, data = (path("scenesift", appauthor=False) for path in (user_cache_path, user_data_path))
    try:
        run(url, token if url else "", cache / "app", data / "app")
    except WindowError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
