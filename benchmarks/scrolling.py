"""How many frames a second the app draws while its results scroll. It needs a display.

python -m benchmarks.scrolling FOLDER_OF_200_OR_MORE_JPEGS
"""

import sys
import time
from pathlib import Path
from threading import Event

import numpy as np

from benchmarks.harness import empty_home, serving, upload_all
from scenesift_client.api import Client
from scenesift_client.app.runtime import start_kivy

FRAMES = 400
DP_PER_FRAME = 25


def scroll(client: Client, like: int, cache: Path) -> list[float]:
    """Return when each frame began. No thumbnail is in a cache beforehand."""
    start_kivy(cache / "kivy")
    from kivy.clock import Clock

    from scenesift_client.app.window import SceneSiftApp

    app = SceneSiftApp(client, cache, Event())
    search, times = app.state.search, list[float]()
    # A ranked search, so that the cards have all their buttons.
    search.set_like(client.photo(like))

    def advance(_: float) -> None:
        if search.results:
            search.show_less_likely()
            grid = app.root.search.results.grid
            grid.jump_to(grid.offset + DP_PER_FRAME)
            times.append(time.perf_counter())
            if len(times) > FRAMES:
                app.stop()

    Clock.schedule_interval(advance, 0)
    app.run()
    return times


def main(folder: Path) -> None:
    with empty_home() as settings, serving(settings) as (client, _):
        ids = upload_all(client, sorted(folder.glob("*.jpg"))[:300])
        gaps = np.diff(scroll(client, ids[0], settings.home / "app"))
    print(f"{1 / gaps.mean():.0f} frames a second; p95 {np.percentile(gaps, 95) * 1000:.0f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
