"""Seconds from a 1080p clip on disk to searchable frames, beside the clip's own length."""

import json
import subprocess
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
import typer
from numpy.typing import NDArray
from PIL import Image, ImageOps

from benchmarks.harness import command, empty_home

WIDTH, HEIGHT, RATE = 1920, 1080, 30
PIXELS_A_FRAME = 16
# What a drone may write at this size. The encoder spends most of it on the key frames.
BITS_A_SECOND = 35_000_000


def flight(sources: list[Path]) -> Iterator[NDArray[np.uint8]]:
    """Pan along the photos, laid side by side with a camera's grain, at one every four seconds."""
    grain = np.random.default_rng(0).normal(0, 6, (HEIGHT, WIDTH, 1))
    behind = None
    for source in cycle(sources):
        ground = ImageOps.fit(Image.open(source).convert("RGB"), (WIDTH, HEIGHT))
        ahead = (np.asarray(ground) + grain).clip(0, 255).astype(np.uint8)
        if behind is not None:
            both = np.hstack([behind, ahead])
            for left in range(0, WIDTH, PIXELS_A_FRAME):
                yield np.ascontiguousarray(both[:, left : left + WIDTH])
        behind = ahead


def write_clip(path: Path, sources: list[Path], seconds: int, key_seconds: int) -> None:
    # CABAC and deblocking cost a decoder most, and the quickest preset leaves them out.
    coding = f"keyint={key_seconds * RATE}:cabac=1:deblock=1"
    with av.open(path, "w") as file:
        stream = file.add_stream(
            "libx264", RATE, options={"preset": "ultrafast", "x264-params": coding}
        )
        stream.cctx.width, stream.cctx.height = WIDTH, HEIGHT
        stream.cctx.bit_rate = BITS_A_SECOND
        for pixels in islice(flight(sources), seconds * RATE):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels)))
        file.mux(stream.encode())


def main(folder: Path, seconds: int = 600, key_seconds: int = 1) -> None:
    """Make a clip from the photos in FOLDER, and time `scenesift import` on it.

    Cameras store a key frame each second. Try --key-seconds 8 for a clip that an editor wrote.
    """
    with TemporaryDirectory() as card, empty_home():
        path = Path(card, "flight.mp4")
        write_clip(path, sorted(folder.iterdir()), seconds, key_seconds)
        started = time.perf_counter()
        subprocess.run(command("import", path), check=True, capture_output=True)
        taken = time.perf_counter() - started
        frames = json.loads(subprocess.check_output(command("search", "", "--json")))["total"]
        print(
            f"A {seconds} s clip of {path.stat().st_size / 1e6:,.0f} MB gave {frames} frames, "
            f"searchable in {taken:.1f} s: {taken / seconds:.0%} of its length"
        )


if __name__ == "__main__":
    typer.run(main)
