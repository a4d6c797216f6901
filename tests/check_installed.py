"""Run the main job with an installed `scenesift` command, from outside the checkout.

python -m tests.check_installed PATH_OF_THE_COMMAND
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from scenesift.controller.serving import running_server
from scenesift.settings import Settings
from scenesift_client.api import Client, Search
from tests.commands import environment, wait_for
from tests.samples import SAMPLES, write_samples


def has_window(process):
    assert process.poll() is None, "The command ended."
    # `search --name` reads WM_NAME, to which SDL gives a type ("UTF-8") that xdotool cannot
    # decode. `getwindowname` reads _NET_WM_NAME, as desktops do.
    search = ["search", "--all", "--onlyvisible", "--pid", str(process.pid), "--class", "."]
    found = subprocess.run(["xdotool", *search, "getwindowname"], capture_output=True, text=True)
    return found.stdout == "SceneSift\n"


def main(command):
    with TemporaryDirectory() as name:
        folder = Path(name)
        settings = Settings(_env_file=None, home=folder / "home", cache=folder / "cache")
        variables = environment(settings, DISPLAY=os.environ["DISPLAY"])
        photos = write_samples(folder / "photos")
        with subprocess.Popen([command, "open", photos], cwd=folder, env=variables) as process:
            try:
                wait_for(lambda: has_window(process))
                with Client(running_server(settings), settings.token_file.read_text()) as client:
                    # The window opens first, while the server prepares its model in an empty cache.
                    wait_for(client.is_ready, seconds=300)
                    wait_for(lambda: client.status().photos and not client.status().pending)
                    assert client.status().photos == len(SAMPLES)
                    (cat,) = client.search(Search("cat")).items
                    assert (cat.filename, cat.place) == ("cat.jpg", "Houston")
                    assert client.tile(4, 3, 6).startswith(b"\x89PNG")
                assert has_window(process)
            finally:
                process.terminate()
    print("The installed command opened its window, imported and searched.")


if __name__ == "__main__":
    main(sys.argv[1])
