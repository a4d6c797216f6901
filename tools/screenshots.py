"""Regenerates the guide's screenshots, from the sample photos that ship with scikit-image.

xvfb-run -s "-screen 0 1280x800x24" python -m tools.screenshots [FOLDER]
"""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from PIL import Image

from benchmarks.harness import empty_home, serving, upload_all
from scenesift_client.api import Client, Search
from scenesift_client.app.runtime import start_kivy

_SIZE = 960, 600
_SETTLING_SECONDS = 3


def shoot(user: Any, path: Path) -> None:
    from kivy.core.window import Window
    from kivy.graphics.opengl import GL_RGBA, GL_UNSIGNED_BYTE, glReadPixels

    user.pause(_SETTLING_SECONDS)
    Window.dispatch("on_draw")
    pixels = glReadPixels(0, 0, *Window.size, GL_RGBA, GL_UNSIGNED_BYTE)
    image = Image.frombytes("RGBA", tuple(Window.size), pixels).convert("RGB")
    upright = image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
    upright.resize(_SIZE, Image.Resampling.LANCZOS).save(path, quality=80, optimize=True)


def tour(user: Any, cable: Any, folder: Path) -> None:
    user.results(q="")
    user.click("Keep offline")
    user.until(lambda: any(kept.complete for kept in user.app.device.shelf.searches), 120)
    user.press("escape")

    user.type("/")
    user.search("rocket or astronaut or cat or coffee")
    # Far enough out to show photos that do not match.
    user.map.zoom(-3, 60, 240)
    shoot(user, folder / "search.jpg")
    user.press("escape")
    user.type("/")
    user.search("rocket")
    user.click(user.grid.cards[0])
    user.until(lambda: user.state.viewer.keywords.question)
    shoot(user, folder / "photo.jpg")
    user.press("escape")
    user.click("Teach")
    user.until(lambda: user.state.teach.queue)
    shoot(user, folder / "teach.jpg")

    cable.plugged_in = False
    user.find("Offline")
    for _ in range(2):
        user.type("n")
        user.pause(0.5)
    user.click("Review")
    shoot(user, folder / "offline.jpg")


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with empty_home() as settings, serving(settings) as (direct, _):
        # The tests have no type annotations, so they are kept out of mypy's sight.
        samples = import_module("tests.samples").write_samples(settings.home / "samples")
        upload_all(direct, sorted(samples.iterdir()))
        rocket = next(each for each in direct.photos(Search()) if each.filename == "rocket.jpg")
        direct.mark(rocket.id, priority=True)
        start_kivy(settings.home / "kivy")
        from kivy.base import runTouchApp

        runTouchApp(embedded=True)
        cable = import_module("tests.app.conftest").Cable()
        with Client(direct.url, settings.token_file.read_text(), transport=cable) as client:
            user = import_module("tests.app.driver").Driver(client, settings.home / "app")
            tour(user, cable, folder)
            user.close()


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "docs/pictures"))
