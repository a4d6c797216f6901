"""Starts the app alone, for the server named by SCENESIFT_URL and SCENESIFT_TOKEN."""

import os
import sys

from platformdirs import user_cache_path

from scenesift_client.app import WindowError, run


def main() -> None:
    url, token = os.environ.get("SCENESIFT_URL"), os.environ.get("SCENESIFT_TOKEN")
    if not url or not token:
        sys.exit("Set SCENESIFT_URL and SCENESIFT_TOKEN to the server's address and your token.")
    try:
        run(url, token, user_cache_path("scenesift", appauthor=False) / "app")
    except WindowError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
