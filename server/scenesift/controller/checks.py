"""The doctor's checks. Each says what it found, and a fault comes with what to do."""

import importlib
import secrets
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
from PIL import Image
from sqlalchemy import func, select, text

from scenesift.controller.encoder import load_encoder
from scenesift.model.features.weights import check_hashes, find_model
from scenesift.model.library.content import photos
from scenesift.model.library.database import SCHEMA_REVISION
from scenesift.model.library.library import Library, open_library
from scenesift.model.library.schema import Task
from scenesift.model.library.storage import stored_files
from scenesift.model.library.storage.stored_files import LostFileError, Needed, reading_from_store
from scenesift.model.library.work.status import read_status
from scenesift.settings import Settings
from scenesift.view.problems import explain
from scenesift.view.wording import counted

LEAST_FREE_BYTES = 1024**3
# These load compiled code, which is what breaks when an installation is copied or half upgraded.
_COMPILED = ("av", "numkong", "pillow_heif", "psycopg", "python_calamine", "sklearn", "tzfpy")
_ADVICE = {
    "program": "Install SceneSift again.",
    "model": "Delete a damaged file, then run `scenesift prepare`.",
    "disk": "Free some space, or move the folder to a larger disk.",
    "database": "Check that it is running and SCENESIFT_DATABASE_URL is right."
    " If it is damaged, restore a backup into a new one.",
    "store": "Check SCENESIFT_STORAGE_URL, and that this user may write there.",
    "files": "If all are missing, check SCENESIFT_STORAGE_URL. Otherwise delete those that are"
    " damaged, then import the same photos again: they keep their labels. A backup has them too,"
    " under originals/.",
    "work": "It is tried again by itself. Mend the cause, and restart the worker to try at once.",
    "orphans": "Check SCENESIFT_STORAGE_URL, and that this user may list and delete there.",
}


@dataclass(frozen=True)
class Finding:
    check: str
    ok: bool
    detail: str
    faults: Sequence[str] = ()
    advice: str | None = None


Found = tuple[str, list[str]]


def _run(name: str, check: Callable[[], Found]) -> Finding:
    try:
        detail, faults = check()
    # Whatever goes wrong is a finding, and must not keep the other checks from running.
    except Exception as error:
        problem = explain(error)
        detail, faults = "Failed", [problem.detail if problem else repr(error)]
    return Finding(name, not faults, detail, faults, _ADVICE[name] if faults else None)


@dataclass
class Doctor:
    """With `is_quick`, files are only looked for, not read."""

    settings: Settings
    is_quick: bool
    removes_orphans: bool
    on_progress: Callable[[int], object]
    _library: Library | None = None

    def examine(self) -> Iterator[Finding]:
        yield _run("program", self._program)
        yield _run("model", self._model)
        database = _run("database", self._database)
        yield database
        yield _run("disk", self._disk)
        if database.ok:
            yield _run("store", self._store)
            yield _run("files", self._files)
            yield _run("work", self._work)
            yield _run("orphans", self._orphans)

    @property
    def library(self) -> Library:
        self._library = self._library or open_library(self.settings)
        return self._library

    def _program(self) -> Found:
        for name in _COMPILED:
            importlib.import_module(name)
        return f"SceneSift {version('scenesift')} on Python {sys.version.split()[0]}", []

    def _model(self) -> Found:
        files = find_model(self.settings.model_folder)
        if self.is_quick:
            return f"Found in {files.weights.parent}", []
        check_hashes(files)
        encoder, colours = load_encoder(self.settings), ["red", "green", "blue"]
        pictures = encoder.encode_pictures([Image.new("RGB", (64, 64), each) for each in colours])
        matches = np.argmax(pictures @ encoder.encode_texts(colours).T, axis=1).tolist()
        faults = [] if matches == [0, 1, 2] else ["The encoder cannot tell red from green or blue."]
        return f"{encoder.name}, in {files.weights.parent}", faults

    def _database(self) -> Found:
        faults = []
        with self.library.database.reading() as db:
            count = read_status(db).photos
            if self.library.database.is_sqlite:
                name = f"SQLite {sqlite3.sqlite_version}"
                pragma = "PRAGMA quick_check" if self.is_quick else "PRAGMA integrity_check"
                faults += [line for line in db.scalars(text(pragma)) if line != "ok"]
                dangling = set(db.scalars(text("PRAGMA foreign_key_check")))
                faults += [f"The table {table} refers to lost rows." for table in sorted(dangling)]
            else:
                name = f"PostgreSQL {db.scalar(text('SHOW server_version'))}"
                if (encoding := db.scalar(text("SHOW server_encoding"))) != "UTF8":
                    faults.append(f"Its encoding is {encoding}, and must be UTF8.")
        return f"{name}, schema {SCHEMA_REVISION}, {counted(count, 'photo')}", faults

    def _disk(self) -> Found:
        folders = [self.settings.home, self.settings.cache, Path(tempfile.gettempdir())]
        if self._library and self._library.store.is_local:
            folders.append(Path(self._library.store.root))
        free = {folder: shutil.disk_usage(folder).free for folder in folders if folder.exists()}
        said = {f: f"{free[f] / 1024**3:,.1f} GiB free for {f}" for f in free}
        faults = [f"Only {said[f]}." for f in free if free[f] < LEAST_FREE_BYTES]
        return f"At least {said[min(free, key=free.__getitem__)]}", faults

    def _store(self) -> Found:
        store, probe = self.library.store, secrets.token_hex(32)
        store.put("thumbnails", probe, probe.encode())
        try:
            is_same = store.read("thumbnails", probe) == probe.encode()
        finally:
            store.remove_thumbnail(probe)
        return store.root, [] if is_same else ["What was written did not read back the same."]

    def _files(self) -> Found:
        count, faults = 0, []
        for needed in stored_files.all_needed(self.library.database):
            count += 1
            fault = self._fault_of(needed)
            if fault and stored_files.is_still_needed(self.library.database, needed):
                faults.append(needed.fault(fault))
        return f"{count:,} {'looked for' if self.is_quick else 'read and checked'}", faults

    def _fault_of(self, needed: Needed) -> str | None:
        try:
            with reading_from_store(), self.library.store.open(needed.kind, needed.key) as file:
                if self.is_quick:
                    return None
                if needed.kind == "thumbnails":
                    # They have no hash, so they are decoded.
                    Image.open(file).load()
                    return None
                is_same = stored_files.sha256_of(file) == needed.key
                self.on_progress(file.tell())
                return None if is_same else "damaged"
        except LostFileError as error:
            return str(error)

    def _work(self) -> Found:
        causes = select(Task.failure, func.count()).where(Task.failure.is_not(None))
        with self.library.database.reading() as db:
            status = read_status(db)
            commonest = db.execute(
                causes.group_by(Task.failure).order_by(func.count().desc()).limit(10)
            )
            faults = [f"{cause} ({count:,})" for cause, count in commonest]
        return f"{status.pending:,} pending, {status.failed:,} failed", faults

    def _orphans(self) -> Found:
        sizes = [(key, entry.size_bytes) for key, entry in stored_files.orphans(self.library)]
        if not sizes:
            return "None", []
        size_mib = sum(size_bytes for _, size_bytes in sizes) / 1024**2
        found = f"{counted(len(sizes), 'file')} of no photo, {size_mib:,.1f} MiB."
        with self.library.database.reading() as db:
            # Crashes leave a few. This many are somebody's photos.
            if len(sizes) > read_status(db).photos:
                fault = "They outnumber the photos, so they are not removed."
                return found, [f"{fault} {stored_files.WRONG_DATABASE}"]
        if not self.removes_orphans:
            return f"{found} --remove-orphans removes them.", []
        for key, _ in sizes:
            photos.remove_files(self.library, key)
        return f"{found} They were removed.", []
