"""Photos a second from file to searchable, by command and by upload, beside the plain encoder."""

import subprocess
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer
from PIL import Image

from benchmarks.harness import PlainEncoder, command, empty_home, serving, upload_all

BASELINE_PHOTOS = 100
LARGE_SIZE = (4000, 3000)


def write_large(sources: list[Path], count: int, folder: Path) -> None:
    """Enlarge photos to 12 megapixels, with the grain that makes a camera's files 4 to 5 MB."""
    grain = np.random.default_rng(0).normal(128, 40, (*LARGE_SIZE[::-1], 1)).clip(0, 255)
    noise = Image.fromarray(grain.astype(np.uint8).repeat(3, axis=2))
    for number, source in enumerate(islice(cycle(sources), count)):
        large = Image.open(source).convert("RGB").resize(LARGE_SIZE, Image.Resampling.BILINEAR)
        picture = Image.blend(large, noise, 0.17)
        picture.save(folder / f"{number}.jpg", quality=92, comment=str(number))


def rate(count: int, work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return count / (time.perf_counter() - started)


def measure(folder: Path) -> None:
    paths = sorted(folder.iterdir())
    megabytes = sum(path.stat().st_size for path in paths) / len(paths) / 1e6
    plain, few = PlainEncoder(), paths[:BASELINE_PHOTOS]
    plain.encode(few[:3])
    baseline = rate(len(few), lambda: plain.encode(few))
    print(f"{len(paths):,} photos of {megabytes:.2f} MB. Plain encoder: {baseline:.1f} a second")
    with empty_home() as settings, serving(settings) as (client, _):
        uploaded = rate(len(paths), lambda: upload_all(client, paths))
    print(f"  POST /photos: {uploaded:.1f} a second, {uploaded / baseline:.2f} times")
    with empty_home():
        run = command("import", folder)
        imported = rate(len(paths), lambda: subprocess.run(run, check=True, capture_output=True))
    print(f"  scenesift import: {imported:.1f} a second, {imported / baseline:.2f} times")


def main(folder: Path, large: int = 400) -> None:
    """Time the photos in FOLDER, then --large enlarged copies of them."""
    measure(folder)
    if large:
        with TemporaryDirectory() as enlarged:
            write_large(sorted(folder.iterdir()), large, Path(enlarged))
            measure(Path(enlarged))


if __name__ == "__main__":
    typer.run(main)
