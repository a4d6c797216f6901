"""How well search finds the right photos with no labels, through the API.

Each folder holds labels.csv: a `file` column, then a 0/1 column for each query.
"""

import csv
from pathlib import Path
from statistics import mean

import numpy as np
import typer

from benchmarks.harness import PlainEncoder, empty_home, serving, upload_all
from scenesift.model.features.siglip import SigLip
from scenesift.model.learning.metrics import average_precision, f1_score
from scenesift.model.library.content.vectors import load_vectors
from scenesift.model.library.library import open_library
from scenesift.settings import Settings
from scenesift_client.api import Search

ABSENT = ("giraffe", "avalanche", "piano", "penguin", "oil spill", "volcano")


def compare_with_plain_words(
    settings: Settings, paths: list[Path], ids: list[int], truth: dict[str, set[int]]
) -> None:
    """Rank by the words as typed, on float32 vectors and on the vectors that import stored."""
    encoder = SigLip(settings.model_folder, settings.cache, "f32")
    with open_library(settings).database.reading() as db:
        stored = load_vectors(db, encoder, ids)
    plain = np.array(ids), PlainEncoder().encode(paths)
    words = encoder.encode_texts(list(truth))
    for name, (order, vectors) in {"float32": plain, "stored": stored}.items():
        precisions = [
            average_precision(np.isin(order[np.argsort(-vectors @ text)], list(relevant)))
            for text, relevant in zip(words, truth.values(), strict=True)
        ]
        print(f"  plain words on {name} vectors: MAP {mean(precisions):.3f}")


def measure(folder: Path, *, baseline: bool) -> None:
    with (folder / "labels.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    paths = [folder / row.pop("file") for row in rows]
    print(f"{folder.name}: {len(paths):,} photos")
    with empty_home() as settings, serving(settings) as (client, _):
        ids = upload_all(client, paths)
        truth = {q: {i for i, row in zip(ids, rows, strict=True) if row[q] == "1"} for q in rows[0]}
        precisions, f1s = [], []
        for query, relevant in truth.items():
            ranked = [photo.id in relevant for photo in client.photos(Search(query, all=True))]
            found = {photo.id for photo in client.photos(Search(query))}
            precisions.append(average_precision(ranked))
            f1s.append(f1_score(found, relevant))
            print(f"  {query:20} AP {precisions[-1]:.3f}  F1 {f1s[-1]:.2f}  {len(found):5} found")
        print(f"  MAP {mean(precisions):.3f}, mean F1 {mean(f1s):.3f}")
        shares = (f"{q} {client.search(Search(q)).total / len(ids):.2%}" for q in ABSENT)
        print(f"  absent: {', '.join(shares)}", flush=True)
        if baseline:
            compare_with_plain_words(settings, paths, ids, truth)


def main(folders: list[Path], baseline: bool = False) -> None:
    for folder in folders:
        measure(folder, baseline=baseline)


if __name__ == "__main__":
    typer.run(main)
