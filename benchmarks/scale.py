"""Search times over a large made-up collection, by HTTP, beside a bare Faiss flat scan."""

import subprocess
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta
from functools import partial
from itertools import count as counting
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any

import faiss
import numpy as np
import psutil
import typer
from sqlalchemy import insert, select

from benchmarks.harness import command, empty_home, serving
from scenesift.controller.encoder import load_encoder, load_features
from scenesift.model.features.layers import Floats
from scenesift.model.library.content.vectors import STORED_TYPE, unpack
from scenesift.model.library.library import open_library
from scenesift.model.library.schema import Change, File, Photo, Vector
from scenesift.model.retrieval.memory.index import Index
from scenesift.settings import Settings
from scenesift_client.api import Area, Client, Search

BLOCK = 20_000
PHRASES = [
    " ".join(words)
    for words in product(
        ("red", "wrecked", "muddy", "white", "distant"), ("truck", "barn", "tower", "fence")
    )
]
CONCEPTS = ["flood", "fire", "road", "building", "traffic accident", "collapsed building", "river"]
# About two thirds of the photos pass these.
FILTERS: dict[str, Any] = {"start": date(2024, 5, 3), "bbox": Area(-95, 28, -87, 33)}
_PHOTO_IDS = counting(1)


def fill(settings: Settings, count: int) -> Floats:
    """Add photos whose vectors are mixed from the real ones, and return every vector by id."""
    library, encoder, random = (
        open_library(settings),
        load_encoder(settings),
        np.random.default_rng(0),
    )
    with library.database.reading() as db:
        real = unpack(db.scalars(select(Vector.data).order_by(Vector.photo_id)), encoder)
    vectors = np.concatenate(
        [np.zeros_like(real[:1]), real, np.zeros((count - len(real), encoder.dimensions), "f4")]
    )
    towns = random.uniform((28, -95), (33, -85), (200, 2))
    for first in range(len(real) + 1, count + 1, BLOCK):
        ids = range(first, min(first + BLOCK, count + 1))
        mixed = real[random.integers(len(real), size=len(ids))]
        mixed = mixed + 0.4 * real[random.integers(len(real), size=len(ids))]
        stored = (mixed / np.linalg.norm(mixed, axis=1, keepdims=True)).astype(STORED_TYPE)
        vectors[first : first + len(ids)] = stored
        town = random.integers(len(towns), size=len(ids))
        positions = (towns[town] + random.normal(0, 0.02, (len(ids), 2))).tolist()
        photos = [
            {
                "id": i,
                "file_id": i,
                "encoded_number": i,
                "width": 4000,
                "height": 3000,
                "place": f"Town {t}",
            }
            | {"local_time": datetime(2024, 5, 1) + timedelta(days=14 * i / count)}
            | {"utc_offset_seconds": -18000, "latitude": at[0], "longitude": at[1]}
            | {"words": f"dji {i % 10_000} jpg survey flight {i // 900} @town @{t} =town_{t}"}
            for i, t, at in zip(ids, town, positions, strict=True)
        ]
        file = {"filename": "DJI.JPG", "media_type": "image/jpeg", "size_bytes": 1}
        rows = zip(ids, stored, strict=True)
        with library.database.writing() as db:
            run = db.connection().execute
            run(insert(File), [file | {"id": i, "sha256": f"{i:064x}"} for i in ids])
            run(insert(Photo), photos)
            run(
                insert(Vector),
                [{"photo_id": i, "extractor": encoder.name, "data": v.tobytes()} for i, v in rows],
            )
            run(insert(Change), [{"photo_id": i, "revision": 0} for i in ids])
    return vectors


def median_ms(call: Callable[[Any], object], inputs: Iterable[object]) -> float:
    def timed(value: object) -> float:
        started = time.perf_counter()
        call(value)
        return (time.perf_counter() - started) * 1000

    return median(map(timed, inputs))


def judge(client: Client, q: Any) -> None:
    """Give a verdict on a photo not yet judged, and search again."""
    number = next(_PHOTO_IDS)
    client.give_feedback(number, Search(q), "up" if number % 3 else "wrong")
    client.search(Search(q))


def exact_overlap(settings: Settings, client: Client, vectors: Floats) -> float:
    """Compare each phrase's top 100 with the same detector's over unrounded vectors."""
    index = Index(load_features(settings))
    with open_library(settings).database.reading() as db:
        index.refresh(db)
    overlaps = []
    for phrase in PHRASES:
        weights = index.learner.fit(index.meanings.of_phrase(phrase)).weights
        exact = np.argpartition(vectors[1:] @ weights, -100)[-100:] + 1
        served = client.search(Search(phrase, all=True), limit=100).items
        overlaps.append(len(set(exact.tolist()) & {photo.id for photo in served}))
    return float(np.mean(overlaps))


def main(folder: Path, photos: int = 100_000) -> None:
    """Import the real photos in FOLDER, and grow the collection to --photos."""
    with empty_home() as settings:
        subprocess.run(command("import", folder), check=True, capture_output=True)
        vectors = fill(settings, photos)
        flat = faiss.IndexFlatIP(vectors.shape[1])
        flat.add(vectors)
        flat_ms = median_ms(lambda row: flat.search(vectors[row : row + 1], 100), range(1, 11))  # noqa: F821
        del flat
        print(f"{photos:,} photos. Faiss flat scan: {flat_ms:.1f} ms")
        started = time.perf_counter()
        with serving(settings) as (client, pid):
            print(f"  ready in {time.perf_counter() - started:.1f} s")
            calls: dict[str, tuple[Callable[[Any], object], Iterable[object]]] = {
                "new phrase, filtered": (lambda q: client.search(Search(q, **FILTERS)), PHRASES),
                "concept": (lambda q: client.search(Search(q)), CONCEPTS * 3),
                "its pins": (lambda q: client.pins(Search(q), zoom=7), CONCEPTS * 3),
                "its concept counts": (lambda q: client.concept_counts(Search(q)), CONCEPTS * 3),
                "everything, newest first": (lambda _: client.search(Search()), range(9)),
                "everything's pins": (lambda _: client.pins(Search(), zoom=7), range(9)),
                "a concept, stacked": (lambda q: client.search(Search(q, stack=True)), CONCEPTS),
                "a photo's questions": (client.photo_questions, range(1, 22)),
                "the Teach queue": (client.questions, CONCEPTS),
                "a verdict and its concept search": (partial(judge, client), CONCEPTS * 3),
                "a verdict and its phrase search": (partial(judge, client), PHRASES[:3] * 7),
            }
            for name, (call, inputs) in calls.items():
                took_ms = median_ms(call, inputs)
                print(f"  {name}: {took_ms:.1f} ms, {flat_ms / took_ms:.1f} times the scan's speed")
            for users in (1, 20):
                started = time.perf_counter()
                with ThreadPoolExecutor(users) as threads:
                    pages = list(threads.map(lambda q: client.search(Search(q)), CONCEPTS * 30))
                rate = len(pages) / (time.perf_counter() - started)
                print(f"  {users} at once: {rate:.0f} searches a second")
            print(f"  memory: {psutil.Process(pid).memory_info().rss / 1e9:.2f} GB")
            print(
                f"  exact top 100 found: {exact_overlap(settings, client, vectors):.1f}", flush=True
            )


if __name__ == "__main__":
    typer.run(main)
