"""The time and memory that exporting a large made-up collection takes, by HTTP and by command."""

import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import typer

from benchmarks.harness import command, empty_home, serving
from benchmarks.made_up import fill, store_stand_ins
from scenesift_client.api import Search


def measure(name: str, work: Callable[[], object], pid: int, path: Path) -> None:
    """Watch the process that does the work, and print its peak memory."""
    process, started = psutil.Process(pid), time.perf_counter()
    before = peak = process.memory_info().rss
    cpu_before = cpu = sum(process.cpu_times()[:2])
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(work)
        while wait([running], timeout=0.05).not_done:
            with suppress(psutil.NoSuchProcess):
                peak, cpu = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
        running.result()
    print(
        f"  {name}: {time.perf_counter() - started:.1f} s ({cpu - cpu_before:.1f} s of CPU), "
        f"{(peak - before) / 1e6:.0f} MB more memory, {path.stat().st_size / 1e6:.1f} MB written",
        flush=True,
    )
    path.unlink()


def main(folder: Path, photos: int = 100_000) -> None:
    """Import the real photos in FOLDER, grow the collection to --photos, and export it all."""
    with empty_home() as settings:
        subprocess.run(command("import", folder), check=True, capture_output=True)
        fill(settings, photos)
        store_stand_ins(settings, range(1, photos + 1))
        paths = {e: settings.home / f"all.{e}" for e in ("geojson", "csv", "kmz", "zip", "pdf")}
        print(f"{photos:,} photos, by HTTP. The CPU and memory are the server's.")
        with serving(settings) as (client, pid):
            for extension in ("geojson", "csv", "kmz", "zip"):
                path = paths[extension]
                measure(extension, partial(client.export, Search(), extension, path), pid, path)
            measure("pdf", partial(client.report, Search(), paths["pdf"]), pid, paths["pdf"])
        print("By command with no server, which includes starting and loading the index.")
        for extension, path in paths.items():
            arguments = command("report" if extension == "pdf" else "export", "--output", path)
            with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as process:
                measure(extension, process.wait, process.pid, path)


if __name__ == "__main__":
    typer.run(main)
