"""Runs migrations on the program's own connection, or on the configured database for `alembic`."""

from alembic import context
from sqlalchemy import Connection

from scenesift.model.library.database import Database, database_address
from scenesift.model.library.schema import Base
from scenesift.settings import Settings


def migrate(connection: Connection) -> None:
    context.configure(
        connection=connection,
        target_metadata=Base.metadata,
        render_as_batch=True,
        # On PostgreSQL the job queue keeps its own tables beside ours.
        include_name=lambda name, kind, _: kind != "table" or not str(name).startswith("huey_"),
    )
    context.run_migrations()


if "connection" in context.config.attributes:
    migrate(context.config.attributes["connection"])
else:
    settings = Settings()
    with Database(database_address(settings.database_url, settings.home)).migrating() as db:
        migrate(db.connection())
