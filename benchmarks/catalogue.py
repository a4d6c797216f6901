"""How long a catalogue takes to apply to photos that are already imported."""

import csv
import hashlib
import subprocess
import time
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import typer
from sqlalchemy import func, insert, select

from benchmarks.harness import command, empty_home
from scenesift.controller.encoder import load_encoder, load_features
from scenesift.model.library.changes import collection
from scenesift.model.library.content.encoding import adopt_features
from scenesift.model.library.content.vectors import STORED_TYPE
from scenesift.model.library.importing.sources import fingerprint
from scenesift.model.library.library import Library, open_library
from scenesift.model.library.schema import File, Import, Photo, Source, Vector
from scenesift.model.library.work import tasks
from scenesift.settings import Settings

PER_FOLDER = 1000
WORDS = "water over the road near a bridge with debris and two stranded cars by the school".split()  # noqa: SIM905


def fill(settings: Settings, folder: Path, count: int) -> list[Path]:
    """Write tiny stand-ins for photos, with the records and vectors that an import would leave."""
    library, encoder = open_library(settings), load_encoder(settings)
    paths = [folder / f"flight {n // PER_FOLDER}/DJI_{n % PER_FOLDER:04}.JPG" for n in range(count)]
    random, files, sources, photos, vectors = np.random.default_rng(0), [], [], [], []
    for n, path in enumerate(paths, 1):
        sha256 = hashlib.sha256(content := b"%d" % n).hexdigest()
        stored = [
            Path(library.store.root, k, sha256[:2], sha256) for k in ("originals", "thumbnails")
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        for each in stored:
            each.parent.mkdir(parents=True, exist_ok=True)
            each.touch()
        vector = (encoder.centre + random.normal(0, 0.02, encoder.dimensions)).astype(STORED_TYPE)
        file = {"id": n, "sha256": sha256, "filename": path.name}
        files.append(file | {"media_type": "image/jpeg", "size_bytes": len(content)})
        sources.append({"fingerprint": fingerprint(path, None), "file_id": n})
        photos.append(
            {"id": n, "file_id": n, "encoded_number": n, "width": 4, "height": 3, "words": ""}
        )
        vectors.append({"photo_id": n, "extractor": encoder.name, "data": vector.tobytes()})
    with library.database.writing() as db:
        adopt_features(db, load_features(settings))
        for table, rows in ((File, files), (Source, sources), (Photo, photos), (Vector, vectors)):
            db.connection().execute(insert(table), rows)
        collection(db).encoded_count = count
    return paths


def write_catalogue(file: Path, paths: list[Path], *, labels: bool) -> None:
    """Give every photo its own text, time and position."""
    random = np.random.default_rng(1)
    towns = random.uniform((28, -95), (33, -85), (200, 2))
    with file.open("w", newline="") as text:
        table = csv.writer(text)
        headings = ["file", "subject", "description", "tags", "taken_at", "latitude", "longitude"]
        table.writerow([*headings, "credit", *["flood"] * labels])
        for n, path in enumerate(paths):
            words = random.choice(WORDS, 14)
            texts = f"Site {n}", " ".join(words[2:]), "; ".join(words[:2])
            taken_at = datetime(2024, 5, 1) + timedelta(seconds=12 * n)
            position = (towns[n // 50 % len(towns)] + random.normal(0, 0.02, 2)).round(6)
            name = path.relative_to(file.parent)
            table.writerow([name, *texts, taken_at, *position, "Survey team", *[n % 2] * labels])


def time_import(library: Library, folder: Path, count: int) -> None:
    started, before, waits = time.perf_counter(), psutil.Process().cpu_times(), []
    arguments = command("import", folder, "--catalogue", folder / "list.csv")
    applied = None
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None:
            asked = time.perf_counter()
            with library.database.writing() as db:
                waits.append(time.perf_counter() - asked)
                if applied is None and db.scalar(select(Import.duplicates)) == count:
                    applied = time.perf_counter() - started
            time.sleep(0.1)
    took, after = time.perf_counter() - started, psutil.Process().cpu_times()
    with library.database.reading() as db:
        described = db.scalar(select(func.count(Photo.subject)))
        assert (run.returncode, described, tasks.count_waiting(db, tasks.Kind.READ)) == (
            0,
            count,
            0,
        )
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    print(f"{count:,} rows applied in {applied or took:.1f} s")
    print(f"  the command ended after {took:.1f} s, and used {cpu:.1f} s of CPU")
    print(f"  another writer's wait: median {np.median(waits):.3f} s, longest {max(waits):.2f} s")


def main(rows: int = 100_000, labels: bool = False) -> None:
    """With --labels there is a column of labels too, and the command ends only after training."""
    with empty_home() as settings, TemporaryDirectory() as name:
        folder = Path(name)
        write_catalogue(folder / "list.csv", fill(settings, folder, rows), labels=labels)
        time_import(open_library(settings), folder, rows)


if __name__ == "__main__":
    typer.run(main)
