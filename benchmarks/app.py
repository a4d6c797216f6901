"""The app's start, frame rate and memory, over 10,000 results. It needs a display.

xvfb-run -s "-screen 0 1280x800x24" python -m benchmarks.app FOLDER_OF_JPEGS --minutes 30
"""

import gc
import math
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from itertools import count, cycle
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

import httpx
import numpy as np
import psutil
import typer

from benchmarks.harness import empty_home, serving, upload_all
from benchmarks.made_up import fill
from scenesift_client.api import Client
from scenesift_client.app.runtime import start_kivy

if TYPE_CHECKING:
    from scenesift_client.app.window import SceneSiftApp

REAL_PHOTOS = 100
FRAMES = 600
DP_PER_FRAME = 25
SLOW_SECONDS = 2
QUERIES = ("flood", "", "fire", "road", "building")

# Each step of a script is one frame.
Script = Iterator[None]


class Line(httpx.HTTPTransport):
    """Gives each made-up photo a real one's pictures, and can hold every request back."""

    def __init__(self, real: int) -> None:
        super().__init__()
        self.real, self.delay_seconds = real, 0

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        if match := re.fullmatch(r"(.*/)(\d+)(/thumbnail|/preview)", request.url.path):
            path = f"{match[1]}{int(match[2]) % self.real + 1}{match[3]}"
            request.url = request.url.copy_with(path=path)
        time.sleep(self.delay_seconds)
        return super().handle_request(request)


def time_start(url: str, token: str, home: Path) -> None:
    """Start the app in a process of its own, with nothing cached."""
    variables = {"SCENESIFT_URL": url, "SCENESIFT_TOKEN": token}
    variables |= {"XDG_CACHE_HOME": str(home / "cache"), "XDG_DATA_HOME": str(home / "data")}
    started = time.perf_counter()
    command = [sys.executable, "-m", "scenesift_client.app"]
    with subprocess.Popen(command, env=os.environ | variables) as app:
        # The icon is drawn once the window has its widgets.
        for event, sign in (("Window up", "icon.png"), ("First picture", "pictures/*-*")):
            while not any((home / "cache/scenesift/app").glob(sign)):
                if app.poll() is not None:
                    sys.exit("The app did not start.")
                time.sleep(0.01)
            print(f"{event}: {time.perf_counter() - started:.2f} s")
        app.terminate()


def resident_mebibytes() -> float:
    return psutil.Process().memory_info().rss / 2**20


def until(condition: Callable[[], object]) -> Script:
    while not condition():
        yield


def timed(name: str, script: Script) -> Script:
    times = np.array([time.perf_counter()])
    for _ in script:
        yield
        times = np.append(times, time.perf_counter())
    gaps = np.diff(times) * 1000
    rate, usual = 1000 / gaps.mean(), np.percentile(gaps, 95)
    print(f"{name}: {rate:.1f} frames a second, p95 {usual:.0f} ms, longest {gaps.max():.0f} ms")


def scroll(app: "SceneSiftApp", frames: int) -> Script:
    grid = app.root.search.results.grid
    for _ in range(frames):
        grid.jump_to(grid.offset + DP_PER_FRAME)
        yield


def pan(app: "SceneSiftApp", frames: int) -> Script:
    for frame in range(frames):
        angle = frame / 50
        app.state.map.move(app.state.map.view.panned(8 * math.cos(angle), 8 * math.sin(angle)))
        yield


def browse(app: "SceneSiftApp", q: str, depth: int) -> Script:
    """Search, scroll, pan, and step through a few photos."""
    state = app.state
    state.search.submit(q)
    yield from until(lambda: not state.search.request.busy)
    yield from scroll(app, depth)
    yield from pan(app, 100)
    if (results := state.search.results) and results.photos:
        state.open_photo(len(results.photos) // 2)
        for _ in range(5):
            yield from [None] * 20
            state.viewer.step(1)
        state.viewer.close()


def watch_memory(app: "SceneSiftApp", minutes: float) -> Script:
    started, samples = time.monotonic(), []
    for q, turn in zip(cycle(QUERIES), count()):
        yield from browse(app, q, 200 + turn * 137 % 800)
        elapsed = (time.monotonic() - started) / 60
        samples.append((elapsed, resident_mebibytes()))
        if elapsed >= minutes:
            break
    for part in np.array_split(samples, min(len(samples), 6)):
        print(f"Memory to minute {part[-1, 0]:.1f}: at most {part[:, 1].max():.0f} MiB")


def measure(app: "SceneSiftApp", client: Client, line: Line, minutes: float) -> Script:
    search = app.state.search
    # A ranked search, so that the cards have all their buttons.
    search.set_like(client.photo(1))
    yield from until(lambda: search.results)
    results = search.results
    assert results
    for less_likely in (False, True):
        if less_likely:
            search.show_less_likely()
        results.reach(len(results.photos))
        while results.paging.busy:
            yield
            results.reach(len(results.photos))
    yield
    grid = app.root.search.results.grid
    grid.jump_to(grid.max_offset / 2)
    yield from timed(f"Scrolling {len(results.photos):,} results", scroll(app, FRAMES))
    yield from timed("Panning the map", pan(app, FRAMES))
    search.set_like(None)
    line.delay_seconds = SLOW_SECONDS
    yield from timed(f"Browsing, each reply {SLOW_SECONDS} s late", browse(app, "", FRAMES))
    line.delay_seconds = 0
    yield from watch_memory(app, minutes)


def drive(client: Client, line: Line, cache: Path, minutes: float) -> None:
    # The server's libraries are loaded here too. The app must not pay to collect their objects.
    gc.freeze()
    print(f"Memory before the app: {resident_mebibytes():.0f} MiB")
    start_kivy(cache / "kivy")
    from kivy.clock import Clock

    from scenesift_client.app.window import SceneSiftApp

    stopping = Event()
    app = SceneSiftApp(client, cache, stopping)
    script = measure(app, client, line, minutes)

    def step(_: float) -> None:
        if next(script, "ended"):
            stopping.set()

    Clock.schedule_interval(step, 0)
    app.run()


def main(folder: Path, minutes: float = 1, photos: int = 10_000) -> None:
    with empty_home() as settings:
        with serving(settings) as (client, _):
            real = len(set(upload_all(client, sorted(folder.glob("*.jpg"))[:REAL_PHOTOS])))
            token = settings.token_file.read_text()
            time_start(client.url, token, settings.home)
        fill(settings, photos)
        with serving(settings) as (direct, _):
            line = Line(real)
            with Client(direct.url, token, transport=line) as client:
                drive(client, line, settings.home / "app", minutes)


if __name__ == "__main__":
    typer.run(main)
