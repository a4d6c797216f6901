"""Training and sharing detectors from the command line."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

from scenesift.controller.cli import running
from scenesift.controller.cli.connecting import named_server
from scenesift.controller.cli.terminal import progress_bar, results
from scenesift.controller.encoder import load_features
from scenesift.errors import InvalidInputError, UnavailableError
from scenesift.model.library.knowledge import trainings
from scenesift.model.library.library import open_library
from scenesift.model.library.people.history import recording
from scenesift.model.retrieval.teaching import sharing
from scenesift.settings import Settings
from scenesift.view.wording import counted
from scenesift_client import api

Results = Sequence[trainings.TrainingResult | api.TrainingResult]
_POLL_SECONDS = 0.1


def _follow(read_job: Callable[[], trainings.JobState | api.Job]) -> Results:
    with progress_bar("Training") as bar:
        task = bar.add_task("", total=None)
        while True:
            job = read_job()
            bar.update(task, total=job.total, completed=len(job.results))
            if job.state == "failed":
                raise UnavailableError(job.failure)
            if job.state == "done":
                return job.results
            time.sleep(_POLL_SECONDS)


def train(settings: Settings, concepts: Sequence[str]) -> Results:
    if server := named_server(settings):
        with api.Client(*server) as client:
            job_id = client.train(concepts).id
            return _follow(lambda: client.job(job_id))
    library = running.prepare(settings)
    with library.database.writing() as db, recording(db, "train", user=library.owner):
        job_id = trainings.request_training(db, concepts, user=library.owner)

    with running.background_worker(settings) as worker:

        def read_job() -> trainings.JobState:
            worker.check()
            with library.database.reading() as db:
                return trainings.job_state(db, job_id)

        return _follow(read_job)


def export_detectors(settings: Settings, path: Path) -> None:
    if path.is_file() and path.stat().st_size and not sharing.is_export(path):
        raise InvalidInputError(f"{path} exists and is not an earlier export. Choose another name.")
    if server := named_server(settings):
        with api.Client(*server) as client:
            content = client.export_detectors()
    else:
        with open_library(settings).database.reading() as db:
            content = sharing.export_detectors(db)
    path.write_bytes(content)
    results.print(f"Wrote {path} ({counted(len(content) // 1024, 'kilobyte')}).")


def import_detectors(settings: Settings, path: Path) -> Results:
    if server := named_server(settings):
        with api.Client(*server) as client:
            return client.import_detectors(path)
    library = open_library(settings)
    with path.open("rb") as file:
        shared = sharing.read_detectors(file, library.database, load_features(settings))
    with library.database.writing() as db, recording(db, "import_detectors", user=library.owner):
        return sharing.import_detectors(db, shared, user=library.owner)


def print_results(trained: Results, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps({"results": [asdict(result) for result in trained]}))
        return
    for result in trained:
        serving = f"version {result.version}" if result.version else "words alone"
        results.print(f"{result.concept}: {serving}. {result.reason}")
    if not trained:
        results.print("There was nothing to do: no labels, or no detectors.")
