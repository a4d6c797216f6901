"""Opening a collection, and setting it up on the first start."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy.orm import Session

from scenesift.model.library.database import Database, database_address
from scenesift.model.library.knowledge import concepts
from scenesift.model.library.people import accounts, history, home_token
from scenesift.model.library.places import Places
from scenesift.model.library.schema import Collection, User
from scenesift.model.library.storage.store import Store
from scenesift.settings import Settings


@dataclass(frozen=True)
class Library:
    """A collection's database and files. `owner` is the user that local commands act as."""

    database: Database
    store: Store
    places: Places
    owner: User
    token_file: Path

    @contextmanager
    def writing_as_owner(self, action: str) -> Iterator[Session]:
        """Make a local command's change, with its entry in the history."""
        with self.database.writing() as db, history.recording(db, action, user=self.owner):
            yield db

    def renew_token(self) -> None:
        home_token.renew(self.database, self.token_file)


def open_library(settings: Settings) -> Library:
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    database = Database(database_address(settings.database_url, settings.home))
    store = Store(settings.storage_url or str(settings.home / "store"))
    database.upgrade()
    owner = _find_owner(database) or _set_up(database)
    library = Library(database, store, Places(settings.cache), owner, settings.token_file)
    library.renew_token()
    return library


def _find_owner(database: Database) -> User | None:
    with database.reading() as db:
        return accounts.named(db, home_token.OWNER)


def _set_up(database: Database) -> User:
    with database.writing() as db:
        # Another process may have done this while this one waited for its turn.
        if db.get(Collection, 1) is None:
            db.add(Collection(id=1))
            concepts.add_built_in(db)
            accounts.add_user(db, home_token.OWNER, role=accounts.Role.ADMIN)
        return accounts.find_user(db, home_token.OWNER, or_removed=True)
