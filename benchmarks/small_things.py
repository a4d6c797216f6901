"""How well search finds an incident that fills a sixteenth of the frame, through the API.

Each frame is a mosaic of 4 x 4 photos that labels.csv marks as showing nothing. Every other one has
an incident pasted anywhere. For comparison, the small photos are then searched as they are.
"""

import csv
import os
import random
import time
from collections.abc import Iterable
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import typer
from PIL import Image
from sqlalchemy import func, select

from benchmarks.harness import empty_home, serving, upload_all
from benchmarks.quality import ABSENT
from scenesift.model.learning.metrics import average_precision
from scenesift.model.library.library import open_library
from scenesift.model.library.media.parts import TILES
from scenesift.model.library.schema import Tiles
from scenesift_client.api import Client, Search

SIDE = 4
CELL = WIDTH, HEIGHT = 384, 288


class Frame(NamedTuple):
    """`middle` is where the incident is, as fractions of the frame."""

    path: Path
    shows: str | None = None
    middle: tuple[float, float] = (0.5, 0.5)


def _cell(path: Path) -> Image.Image:
    return Image.open(path).convert("RGB").resize(CELL)


def make_mosaic(
    path: Path, plain: list[Path], incident: Frame | None, chance: random.Random
) -> Frame:
    mosaic = Image.new("RGB", (SIDE * WIDTH, SIDE * HEIGHT))
    for number, photo in enumerate(chance.sample(plain, SIDE**2)):
        mosaic.paste(_cell(photo), (number % SIDE * WIDTH, number // SIDE * HEIGHT))
    frame = Frame(path)
    if incident:
        x, y = (chance.randint(0, (SIDE - 1) * length) for length in CELL)
        mosaic.paste(_cell(incident.path), (x, y))
        frame = Frame(path, incident.shows, ((x / WIDTH + 0.5) / SIDE, (y / HEIGHT + 0.5) / SIDE))
    mosaic.save(path, quality=90)
    return frame


def report(title: str, client: Client, frames: dict[int, Frame], queries: Iterable[str]) -> None:
    print(title)
    empty = sum(frame.shows is None for frame in frames.values())
    precisions, false_shares = [], []
    for query in queries:
        ranked = [
            frames[photo.id].shows == query for photo in client.photos(Search(query, all=True))
        ]
        found = [(frames[photo.id], photo.region) for photo in client.photos(Search(query))]
        right = [(frame.middle, region) for frame, region in found if frame.shows == query]
        outlined = sum(
            bool(box and box[0] <= x <= box[2] and box[1] <= y <= box[3]) for (x, y), box in right
        )
        false = sum(frame.shows is None for frame, _ in found)
        precisions.append(average_precision(ranked))
        false_shares.append(false / empty)
        print(
            f"  {query:20} AP {precisions[-1]:.3f}  found {len(right)} of {sum(ranked)}, "
            f"{outlined} outlined; {false} of {empty} with no incident"
        )
    print(f"  MAP {mean(precisions):.3f}, false matches {mean(false_shares):.2%}")
    absent = [frames[photo.id].shows is None for q in ABSENT for photo in client.photos(Search(q))]
    print(f"  for absent things: {sum(absent) / len(ABSENT) / empty:.2%}", flush=True)


def _upload(client: Client, frames: list[Frame]) -> dict[int, Frame]:
    return dict(zip(upload_all(client, [frame.path for frame in frames]), frames, strict=True))


def measure_mosaics(mosaics: list[Frame], queries: list[str]) -> None:
    # With tiles only on request, one collection gives both figures.
    os.environ["SCENESIFT_CLOSER_LOOK_PHOTOS"] = "0"
    with empty_home() as settings, serving(settings) as (client, _):
        frames = _upload(client, mosaics)
        report(f"{len(frames)} mosaics, as whole frames", client, frames, queries)
        started = time.perf_counter()
        client.look_closer(Search())
        while client.status().pending:
            time.sleep(0.1)
        seconds = (time.perf_counter() - started) / len(frames)
        report("The same, with tiles", client, frames, queries)
        with open_library(settings).database.reading() as db:
            stored_bytes = db.scalar(select(func.max(func.length(Tiles.data)))) or 0
    # In memory a number takes one byte where it is stored in two, and a tile five more.
    print(
        f"A frame's {TILES} tiles take {seconds:.2f} s, {stored_bytes:,} bytes in the database "
        f"and {stored_bytes // 2 + 5 * TILES:,} in memory."
    )


def main(folder: Path, mosaics: int = 240, small_photos: int = 600, seed: int = 0) -> None:
    with (folder / "labels.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    queries, chance = [name for name in rows[0] if name != "file"], random.Random(seed)
    photos = [
        Frame(folder / row["file"], next((q for q in queries if row[q] == "1"), None))
        for row in rows
    ]
    plain = [photo.path for photo in photos if photo.shows is None]
    with TemporaryDirectory() as made:
        frames = []
        for number in range(mosaics):
            query = queries[number // 2 % len(queries)]
            incident = chance.choice([photo for photo in photos if photo.shows == query])
            path = Path(made, f"{number}.jpg")
            frames.append(make_mosaic(path, plain, incident if number % 2 else None, chance))
        measure_mosaics(frames, queries)
    if some := chance.sample(photos, min(small_photos, len(photos))):
        with empty_home() as settings, serving(settings) as (client, _):
            report(f"{len(some)} small photos", client, _upload(client, some), queries)


if __name__ == "__main__":
    typer.run(main)
