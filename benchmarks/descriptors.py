"""The classic descriptors' speed from file to vector, and what each one knows of the labels."""

import csv
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import typer
from PIL import Image
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.svm import SVC

from scenesift.model.features.classic import ClassicDescriptors
from scenesift.model.features.classic.frame import Floats


def encode(extractor: ClassicDescriptors, paths: list[Path], threads: int) -> Floats:
    def encode_one(path: Path) -> Floats:
        with Image.open(path) as picture:
            return extractor.encode_pictures([picture])

    encode_one(paths[0])
    wall, cpu = time.perf_counter(), time.process_time()
    with ThreadPoolExecutor(threads) as pool:
        vectors = np.concatenate(list(pool.map(encode_one, paths)))
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(
        f"{threads} thread(s): {len(paths) / wall:.0f} photos a second, "
        f"{1000 * cpu / len(paths):.1f} ms of CPU each"
    )
    return vectors


def mean_average_precision(vectors: Floats, labels: list[list[bool]]) -> float:
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    scores = [
        cross_val_score(SVC(), vectors, truth, cv=folds, scoring="average_precision")
        for truth in labels
    ]
    return float(np.mean(scores))


def main(folder: Path, photos: int = 600) -> None:
    """FOLDER holds labels.csv: a `file` column, then a column of 0 and 1 for each concept."""
    with (folder / "labels.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    rows = [rows[n] for n in np.random.default_rng(0).permutation(len(rows))[:photos]]
    paths = [folder / row["file"] for row in rows]
    labels = [[row[concept] == "1" for row in rows] for concept in rows[0] if concept != "file"]

    extractor = ClassicDescriptors()
    encode(extractor, paths, threads=1)
    vectors = encode(extractor, paths, threads=2)

    print(f"{len(rows):,} photos. MAP by chance: {np.mean(labels):.2f}")
    variances = vectors.var(axis=0)
    for name, span in (extractor.columns | {"all": slice(None)}).items():
        quality = mean_average_precision(vectors[:, span], labels)
        share = variances[span].sum() / variances.sum()
        print(f"  {name}: MAP {quality:.2f}, {share:.0%} of variance")


if __name__ == "__main__":
    typer.run(main)
