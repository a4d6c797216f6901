"""What a minute of taps does for a search, through the API.

Each folder holds labels.csv: a `file` column, then a 0/1 column for each query. A simulated user
answers from it. The photos are imported once, and each measure starts from a copy of that home.
"""

import csv
import random
import shutil
import subprocess
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import typer

from benchmarks.harness import command, empty_home, serving, upload_all, wait_until_idle
from scenesift.model.learning.metrics import average_precision, f1_score
from scenesift.model.library.words import split_words
from scenesift_client.api import Client, Search

ROUNDS, TAPS = 3, 10
TRAINING_PHOTOS, ASKED_PHOTOS, QUESTIONS = 1000, 200, 3


class Measure(StrEnum):
    TEACH = "teach"
    VERDICTS = "verdicts"
    QUICK_VERDICTS = "quick-verdicts"
    QUESTIONS = "questions"


class Analyst:
    """Knows which of `photos`, by id, show each query."""

    def __init__(self, client: Client, photos: dict[int, Path], truth: dict[str, set[int]]) -> None:
        self.client, self.photos, self.truth = client, photos, truth

    def name_concepts(self) -> dict[str, str]:
        """Add the queries that are not concepts yet, and return each query by its concept."""
        known = {
            split_words(word): concept.name
            for concept in self.client.concepts()
            for word in (concept.name, *concept.synonyms)
        }
        return {known.get(split_words(q)) or self.client.add_concept(q).name: q for q in self.truth}

    def ranking(self, query: str) -> list[int]:
        return [photo.id for photo in self.client.photos(Search(query, all=True))]

    def improve(self, tap: Callable[[str, set[int]], list[int]], *, wait: bool) -> None:
        """Tap in rounds, then compare the first and last rankings of the photos not tapped."""
        before = {query: self.ranking(query) for query in self.truth}
        rows = []
        for query, relevant in self.truth.items():
            tapped: set[int] = set()
            for _ in range(ROUNDS):
                tapped.update(tap(query, tapped))
                if wait:
                    wait_until_idle(self.client)
            old, new = (
                average_precision([i in relevant for i in ranking if i not in tapped])
                for ranking in (before[query], self.ranking(query))
            )
            found = {photo.id for photo in self.client.photos(Search(query))}
            f1 = f1_score(found - tapped, relevant - tapped)
            rows.append((old, new, new - old, f1))
            print(f"    {query:20} AP {old:.3f} to {new:.3f}  F1 {f1:.2f}", flush=True)
        old, new, gain, f1 = map(mean, zip(*rows, strict=True))
        worst = min(row[2] for row in rows)
        print(f"    MAP {old:.3f} to {new:.3f} ({gain:+.3f}, worst {worst:+.3f}), mean F1 {f1:.3f}")

    def teach(self) -> None:
        def answer(query: str, _: set[int]) -> list[int]:
            asked = [each.photo_id for each in self.client.questions(query, limit=TAPS)]
            for photo in asked:
                self.client.label(photo, query, present=photo in self.truth[query])
            return asked

        self.name_concepts()
        self.improve(answer, wait=True)

    def judge(self, *, as_concepts: bool) -> None:
        """Otherwise queries stay as typed, and no round waits for training."""

        def give_verdicts(query: str, judged: set[int]) -> list[int]:
            page = self.client.search(Search(query, all=True), limit=ROUNDS * TAPS)
            top = [photo.id for photo in page.items if photo.id not in judged][:TAPS]
            for photo in top:
                is_right = photo in self.truth[query]
                self.client.give_feedback(photo, Search(query), "up" if is_right else "wrong")
            return top

        if as_concepts:
            self.name_concepts()
        self.improve(give_verdicts, wait=as_concepts)

    def import_labels(self, photos: list[int]) -> None:
        with TemporaryDirectory() as folder:
            catalogue = Path(folder, "labels.csv")
            with catalogue.open("w", newline="") as file:
                table = csv.writer(file)
                table.writerow(["file", *self.truth])
                for photo in photos:
                    name = f"{photo}{self.photos[photo].suffix}"
                    shutil.copy(self.photos[photo], Path(folder, name))
                    table.writerow([name, *(int(photo in each) for each in self.truth.values())])
            importing = command("import", folder, "--catalogue", catalogue)
            subprocess.run(importing, check=True, capture_output=True)
        wait_until_idle(self.client)

    def answer_questions(self) -> None:
        client, rng = self.client, random.Random(0)
        truth = {name: self.truth[query] for name, query in self.name_concepts().items()}
        for concept in client.concepts():
            if concept.name not in truth:
                client.delete_concept(concept.name)
        photos = rng.sample(sorted(self.photos, key=self.photos.__getitem__), len(self.photos))
        trained = min(TRAINING_PHOTOS, len(photos) // 2)
        self.import_labels(photos[:trained])

        def wrong_after(photo: int, ask: Callable[[int, list[str]], list[str]]) -> int:
            asked: list[str] = []
            while len(asked) < QUESTIONS and (concepts := ask(photo, asked)):
                asked.append(concepts[0])
                client.label(photo, concepts[0], present=photo in truth[concepts[0]])
            scores = client.photo_concepts(photo)
            for concept in asked:
                client.remove_label(photo, concept)
            return sum((s.probability > 0.5) != (photo in truth[s.concept]) for s in scores)

        askers: dict[str, Callable[[int, list[str]], list[str]]] = {
            "no": lambda *_: [],
            "random": lambda _, asked: [
                c for c in rng.sample([*truth], len(truth)) if c not in asked
            ],
            "chosen": lambda photo, _: [q.concept for q in client.photo_questions(photo, limit=1)],
        }
        for name, ask in askers.items():
            wrong = mean(wrong_after(photo, ask) for photo in photos[trained:][:ASKED_PHOTOS])
            print(f"    {name} questions: {wrong:.3f} wrong labels a photo", flush=True)


TAKE: dict[Measure, Callable[[Analyst], None]] = {
    Measure.TEACH: Analyst.teach,
    Measure.VERDICTS: partial(Analyst.judge, as_concepts=True),
    Measure.QUICK_VERDICTS: partial(Analyst.judge, as_concepts=False),
    Measure.QUESTIONS: Analyst.answer_questions,
}


def run(folder: Path, measures: list[Measure]) -> None:
    with (folder / "labels.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    paths = [folder / row.pop("file") for row in rows]
    print(f"{folder.name}: {len(paths):,} photos", flush=True)
    with empty_home() as settings, TemporaryDirectory() as imported:
        with serving(settings) as (client, _):
            ids = upload_all(client, paths)
        truth = {q: {i for i, row in zip(ids, rows, strict=True) if row[q] == "1"} for q in rows[0]}
        shutil.copytree(settings.home, imported, dirs_exist_ok=True)
        for measure in measures:
            print(f"  {measure}", flush=True)
            shutil.rmtree(settings.home)
            shutil.copytree(imported, settings.home)
            with serving(settings) as (client, _):
                TAKE[measure](Analyst(client, dict(zip(ids, paths, strict=True)), truth))


def main(folders: list[Path], measure: list[Measure] | None = None) -> None:
    for folder in folders:
        run(folder, measure or list(Measure))


if __name__ == "__main__":
    typer.run(main)
