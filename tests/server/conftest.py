import os
import secrets

import pytest
from sqlalchemy import create_engine

from scenesift.model.library.database import database_address
from scenesift.settings import Settings
from tests.server.site import Site

POSTGRES_VARIABLE = "SCENESIFT_TEST_POSTGRES_URL"


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request, tmp_path, model_files):
    """An empty home, once on each database."""
    if request.param == "sqlite":
        yield Settings(home=tmp_path / "home")
        return
    if not os.environ.get(POSTGRES_VARIABLE):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{POSTGRES_VARIABLE} is not set.")
    address = database_address(os.environ[POSTGRES_VARIABLE], tmp_path)
    name = f"scenesift_test_{secrets.token_hex(6)}"
    engine = create_engine(address, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        url = address.set(database=name).render_as_string(hide_password=False)
        yield Settings(home=tmp_path / "home", database_url=url)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@pytest.fixture
def site(settings):
    with Site(settings) as running:
        yield running
