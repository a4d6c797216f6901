"""The time that every route and command takes on a made-up collection, beside the peers."""

import json
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import psutil
import typer

from benchmarks import made_up, peers
from benchmarks.harness import Postgres, command, empty_home, run, serving
from benchmarks.stopwatch import Stopwatch
from benchmarks.tour import CONCEPTS, PHRASES, Tour, new_jpeg
from scenesift.controller.encoder import load_features
from scenesift.model.features.layers import Floats
from scenesift.model.library.library import open_library
from scenesift.model.retrieval.memory.index import Index
from scenesift.settings import Settings
from scenesift_client.api import Client, Search

AERIAL = Path(__file__).parents[2] / "shared/photos/aerial/photos"
REAL_PHOTOS, IMPORTED_PHOTOS = 300, 60
# Up to this size every photo has files, so that backups can be timed.
MOST_WITH_FILES = 100_000


def build(settings: Settings, folder: Path, photos: int) -> Floats:
    paths = sorted(folder.iterdir())
    run("import", *paths[:: -(-len(paths) // REAL_PHOTOS)])
    vectors = made_up.fill(settings, photos)
    made_up.teach(settings, vectors, CONCEPTS)
    if photos <= MOST_WITH_FILES:
        made_up.store_stand_ins(settings, range(1, photos + 1))
    return vectors


def phrase_weights(settings: Settings) -> Floats:
    index = Index(load_features(settings))
    with open_library(settings).database.reading() as db:
        index.refresh(db)
    return np.array([index.learner.fit(index.meanings.of_phrase(q)).weights for q in PHRASES])


def top_found(client: Client, vectors: Floats, weights: Floats) -> float:
    """Compare each phrase's top 100 with the same detector's over unrounded vectors."""
    pages = (client.search(Search(q, all=True), limit=peers.TOP) for q in PHRASES)
    overlaps = [
        len(peers.exact_top(vectors, each) & {photo.id for photo in page.items})
        for page, each in zip(pages, weights, strict=True)
    ]
    return float(np.mean(overlaps))


def time_commands(watch: Stopwatch, scratch: Path) -> None:
    q = CONCEPTS[0]
    for arguments in (
        ("--help",),
        ("search", q),
        ("export", q, "--output", scratch / "results.csv"),
        ("report", q, "--output", scratch / "report.pdf"),
        ("train", q),
        ("detectors", "export", scratch / "detectors.zip"),
        ("history",),
        ("user", "list"),
        ("layer", "list"),
        ("batch", "list"),
    ):
        with watch.timing(f"scenesift {arguments[0]}"):
            run(*arguments)


def time_server(
    watch: Stopwatch, settings: Settings, scratch: Path, vectors: Floats, weights: Floats
) -> None:
    card = scratch / "card"
    card.mkdir()
    for number in range(IMPORTED_PHOTOS):
        (card / f"{number}.jpg").write_bytes(new_jpeg(10**6 + number))
    with ExitStack() as stack:
        with watch.timing("ready"):
            client, pid = stack.enter_context(serving(settings))
        tour = Tour(client, watch)
        tour.train()
        tour.search()
        tour.search_together()
        watch.figures["memory_gb"] = round(psutil.Process(pid).memory_info().rss / 1e9, 2)
        watch.figures["top_100_found"] = top_found(client, vectors, weights)
        best = client.search(Search(CONCEPTS[0]), limit=500).items
        made_up.store_stand_ins(settings, (photo.id for photo in best))
        tour.read()
        time_commands(watch, scratch)
        with watch.timing("scenesift import"):
            tour.search_during(command("import", card))
        for step in (tour.administer, tour.organise, tour.judge, tour.edit, tour.share):
            step()
        watch.figures["memory_at_end_gb"] = round(psutil.Process(pid).memory_info().rss / 1e9, 2)
        if missed := tour.missed():
            print(f"Not timed: {', '.join(missed)}", file=sys.stderr)


def time_upkeep(watch: Stopwatch, archive: Path, postgres: str) -> None:
    for arguments in (("doctor",), ("backup", archive)):
        with watch.timing(f"scenesift {arguments[0]}"):
            run(*arguments)
    with empty_home(postgres), watch.timing("scenesift restore"):
        run("restore", archive)


def main(
    photos: int = 100_000,
    folder: Annotated[Path, typer.Option(exists=True, help="Real photos to mix.")] = AERIAL,
    postgres: Postgres = "",
    pgvector: Annotated[bool, typer.Option(help="Time HNSW too, on that server.")] = False,
    as_json: Annotated[bool, typer.Option("--json")] = False,
) -> None:
    watch = Stopwatch()
    # The few large real photos would otherwise be tiled while searches are timed.
    home = empty_home(postgres, SCENESIFT_CLOSER_LOOK_PHOTOS="0")
    with home as settings, TemporaryDirectory() as scratch:
        vectors, weights = build(settings, folder, photos), phrase_weights(settings)
        peers.time_faiss(watch, vectors, weights)
        if pgvector:
            peers.time_pgvector(watch, settings, vectors, weights)
        time_server(watch, settings, Path(scratch), vectors, weights)
        with watch.timing("scenesift search, with no server"):
            run("search", CONCEPTS[0])
        if photos <= MOST_WITH_FILES:
            time_upkeep(watch, Path(scratch, "backup"), postgres)
    medians = watch.median_ms
    if as_json:
        print(json.dumps({"photos": photos, "median_ms": medians} | watch.figures, indent=1))
        return
    print(f"{photos:,} photos. Median milliseconds, and how many times as fast as Faiss that is:")
    for name, took_ms in medians.items():
        print(f"  {name:45} {took_ms:10.1f} {medians['faiss_flat'] / took_ms:8.1f}")
    for name, figure in watch.figures.items():
        print(f"  {name:45} {figure:10g}")


if __name__ == "__main__":
    typer.run(main)
