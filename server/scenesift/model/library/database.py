"""Connections and transactions.

Writers take turns, on both databases. A check followed by an insert therefore cannot race, and
revisions commit in the order that they are numbered. Write transactions are kept short in return.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from filelock import FileLock
from sqlalchemy import URL, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session

from scenesift.errors import InvalidInputError, NotFoundError, UnavailableError
from scenesift.model.library.work.presence import connection_name

if TYPE_CHECKING:
    from alembic.config import Config

# The newest migration. Knowing it saves loading Alembic on every start.
SCHEMA_REVISION = "0001"
SQLITE_FILE = "scenesift.db"
_WRITERS_LOCK_ID = int.from_bytes(b"SceneSif")
# A machine that drops off the network in mid-write holds up every other writer until PostgreSQL
# notices, which by default takes two hours. With these, either side notices within a minute.
_POSTGRES_DEFAULTS = {
    "connect_timeout": "10",
    "keepalives_idle": "20",
    "keepalives_interval": "5",
    "tcp_user_timeout": "60000",
    "options": "-c tcp_keepalives_idle=20 -c tcp_keepalives_interval=5 -c tcp_user_timeout=60000",
}

T = TypeVar("T")


def find_row(db: Session, table: type[T], row_id: int, noun: str) -> T:
    if (row := db.get(table, row_id)) is None:
        raise NotFoundError(f"There is no {noun} {row_id}.")
    return row


def database_address(url: str | None, home: Path) -> URL:
    if url is None:
        return URL.create("sqlite", database=str(home / SQLITE_FILE))
    problem = "SCENESIFT_DATABASE_URL must look like postgresql://… or sqlite:///FILE."
    try:
        address = make_url(url)
    except (ArgumentError, ValueError) as error:
        raise InvalidInputError(problem) from error
    if address.get_backend_name() in ("postgresql", "postgres"):
        return address.set(drivername="postgresql+psycopg")
    if address.get_backend_name() == "sqlite" and address.database:
        return address
    raise InvalidInputError(problem)


def _configure_sqlite(connection: Any, _: object) -> None:
    # Transactions are begun by hand, because the driver begins none for reads or DDL.
    connection.isolation_level = None
    for pragma in ("foreign_keys=ON", "synchronous=FULL", "busy_timeout=30000"):
        connection.execute(f"PRAGMA {pragma}")


class Database:
    def __init__(self, address: URL) -> None:
        self.address = address
        self.is_sqlite = address.get_backend_name() == "sqlite"
        if not self.is_sqlite:
            named = {"application_name": connection_name()}
            address = address.set(query={**_POSTGRES_DEFAULTS, **address.query, **named})
        # Errors are logged, and bound parameters hold users' text and tokens' digests.
        self.engine = create_engine(
            address, pool_pre_ping=not self.is_sqlite, max_overflow=40, hide_parameters=True
        )
        if self.is_sqlite:
            event.listen(self.engine, "connect", _configure_sqlite)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """Open a session that sees one consistent state."""
        begin = "BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        with Session(self.engine) as db:
            db.connection().exec_driver_sql(begin)
            yield db

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """Wait for this writer's turn, then commit once or roll back."""
        lock = f"SELECT pg_advisory_xact_lock({_WRITERS_LOCK_ID})"
        with self._turn(), Session(self.engine, expire_on_commit=False) as db, db.begin():
            db.connection().exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else lock)
            yield db

    @contextmanager
    def migrating(self) -> Iterator[Session]:
        """Take a writer's turn in which tables may be rebuilt.

        SQLite alters a table by copying it and dropping the old one. With foreign keys enforced,
        that would delete every row that refers to it, so they are checked at the end instead.
        """
        if not self.is_sqlite:
            with self.writing() as db:
                yield db
            return
        with self._turn(), Session(self.engine, expire_on_commit=False) as db, db.begin():
            # Such a connection must not go back to the pool.
            db.connection().detach()
            for statement in ("PRAGMA foreign_keys=OFF", "BEGIN IMMEDIATE"):
                db.connection().exec_driver_sql(statement)
            yield db
            db.flush()
            if table := db.scalar(text("PRAGMA foreign_key_check")):
                raise UnavailableError(f"The table {table} refers to lost rows. Nothing changed.")

    def _turn(self) -> AbstractContextManager[object]:
        # SQLite checkpoints after a commit has released its own lock, and before 3.51.3 a
        # checkpoint that overlaps a write can corrupt the file. This lock covers both.
        if not self.is_sqlite:
            return nullcontext()
        return FileLock(f"{self.address.database}.lock", poll_interval=0.002)

    def upgrade(self) -> None:
        """Update the schema in one transaction, so that an interruption changes nothing."""
        with self.reading() as db:
            if _schema_revision(db) == SCHEMA_REVISION:
                return
        if self.is_sqlite:
            with self._turn(), self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        with self.migrating() as db:
            found = _schema_revision(db)
            if found is not None and found not in known_revisions():
                raise UnavailableError(
                    f"A newer SceneSift wrote this database (schema {found}). Upgrade to open it."
                )
            migrate(db, "head")


def _alembic_config() -> "Config":
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(files("scenesift_migrations")).replace("%", "%%"))
    return config


def known_revisions() -> set[str]:
    from alembic.script import ScriptDirectory

    return {
        each.revision for each in ScriptDirectory.from_config(_alembic_config()).walk_revisions()
    }


def migrate(db: Session, revision: str) -> None:
    from alembic import command

    config = _alembic_config()
    config.attributes["connection"] = db.connection()
    command.upgrade(config, revision)


def _schema_revision(db: Session) -> str | None:
    if not inspect(db.connection()).has_table("alembic_version"):
        return None
    revision: str | None = db.scalar(text("SELECT version_num FROM alembic_version"))
    return revision
