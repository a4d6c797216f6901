"""What a photo costs in memory and on disk, from real photos and made-up records beside them."""

import subprocess
from pathlib import Path
from statistics import mean

import psutil
import typer
from sqlalchemy import text

from benchmarks.harness import Postgres, command, empty_home, serving
from benchmarks.made_up import fill
from scenesift.model.library.library import open_library
from scenesift.settings import Settings
from scenesift_client.api import Search


def _database_bytes(settings: Settings) -> int:
    database = open_library(settings).database
    on_sqlite = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    query = on_sqlite if database.is_sqlite else "SELECT pg_database_size(current_database())"
    with database.reading() as db:
        return int(db.scalar(text(query)))


def _server_bytes(settings: Settings) -> int:
    with serving(settings) as (client, pid):
        for q in ("flood", "a red truck"):
            client.search(Search(q))
        return psutil.Process(pid).memory_info().rss


def main(photos: Path, count: int = 100_000, postgres: Postgres = "") -> None:
    with empty_home(postgres) as settings:
        subprocess.run(command("import", photos), check=True)
        thumbnails = [path.stat().st_size for path in settings.home.glob("store/thumbnails/*/*")]
        memory, disk = _server_bytes(settings), _database_bytes(settings)
        fill(settings, count)
        added = count - len(thumbnails)
        print(f"An API process with {len(thumbnails):,} photos: {memory / 1e6:,.0f} MB")
        print(f"Its memory, a further photo: {(_server_bytes(settings) - memory) / added:,.0f} B")
        print(f"The database, a photo: {(_database_bytes(settings) - disk) / added:,.0f} B")
        print(f"A thumbnail: {mean(thumbnails):,.0f} B")


if __name__ == "__main__":
    typer.run(main)
