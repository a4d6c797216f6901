"""Opening a collection, and setting it up on the first start."""

import os
from dataclasses import dataclass

from scenesift.model.library import accounts, concepts
from scenesift.model.library.database import Database, database_address
from scenesift.model.library.places import Places
from scenesift.model.library.schema import Collection, User
from scenesift.model.library.store import Store
from scenesift.settings import Settings


@dataclass(frozen=True)
class Library:
    """A collection's database and files. `owner` is the admin whose token is in the home."""

    database: Database
    store: Store
    places: Places
    owner: User


def open_library(settings: Settings) -> Library:
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    database = Database(database_address(settings.database_url, settings.home))
    store = Store(settings.storage_url or str(settings.home / "store"))
    database.upgrade()
    owner = _find_owner(database, settings) or _set_up(database, settings)
    return Library(database, store, Places(settings.cache), owner)


def _saved_token(settings: Settings) -> str:
    return settings.token_file.read_text().strip() if settings.token_file.exists() else ""


def _find_owner(database: Database, settings: Settings) -> User | None:
    with database.reading() as db:
        return accounts.find_user(db, token=_saved_token(settings))


def _set_up(database: Database, settings: Settings) -> User:
    with database.writing() as db:
        if db.get(Collection, 1) is None:
            db.add(Collection(id=1))
            concepts.add_built_in(db)
        # Another process may have done this while this one waited for its turn.
        while (owner := accounts.find_user(db, token=_saved_token(settings))) is None:
            token = accounts.issue_token(db, name="admin", role=accounts.Role.ADMIN)
            settings.token_file.unlink(missing_ok=True)
            private = os.open(settings.token_file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            with os.fdopen(private, "w") as file:
                file.write(token)
        return owner
