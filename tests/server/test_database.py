"""Migrations and transactions."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic import op
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, text

from scenesift.errors import UnavailableError
from scenesift.model.library.changes import collection
from scenesift.model.library.database import SCHEMA_REVISION, Database, database_address
from scenesift.model.library.library import open_library
from scenesift.model.library.schema import Base


def test_the_migrations_build_the_schema_that_the_code_expects(settings):
    with open_library(settings).database.reading() as db:
        context = MigrationContext.configure(db.connection())

        assert compare_metadata(context, Base.metadata) == []
        assert context.get_current_revision() == SCHEMA_REVISION


def test_an_interrupted_upgrade_leaves_nothing_half_done(settings, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(op, "batch_alter_table", interrupt)
        open_library(settings)

    database = Database(database_address(settings.database_url, settings.home))
    assert inspect(database.engine).get_table_names() == []
    assert open_library(settings).owner.name == "admin"


def test_a_database_from_a_newer_program_is_refused(settings):
    with open_library(settings).database.writing() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))

    with pytest.raises(UnavailableError, match="newer SceneSift"):
        open_library(settings)


def test_writers_that_read_first_lose_no_update(settings):
    database = open_library(settings).database

    def add_one(_):
        with database.writing() as db:
            collection(db).revision += 1

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(add_one, range(120)))

    with database.reading() as db:
        assert collection(db).revision == 120
