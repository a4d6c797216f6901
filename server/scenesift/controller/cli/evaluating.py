"""Running the experiments from the command line."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from rich import box
from rich.table import Column, Table

from scenesift.controller.cli.terminal import notes, progress_bar, results
from scenesift.controller.encoder import load_encoder
from scenesift.errors import InvalidInputError
from scenesift.model.features.classic import ClassicDescriptors
from scenesift.model.features.extractor import Extractor
from scenesift.model.library.content.intake import printable
from scenesift.model.retrieval.evaluation.experiments import Evaluation, evaluate
from scenesift.settings import Settings
from scenesift.view.evaluation_report import tables
from scenesift.view.wording import counted


def run_evaluation(
    settings: Settings,
    folder: Path,
    *,
    features: str,
    concepts: Sequence[str],
    report: Path | None,
    as_json: bool,
) -> None:
    # The experiments take minutes, so a report with nowhere to go is refused first.
    if report and (report.is_dir() or not report.parent.is_dir()):
        raise InvalidInputError(f"The report needs a file in a folder that exists, not {report}.")
    evaluation = _evaluate(settings, folder, features, concepts)
    if as_json:
        print(json.dumps(tables.as_json(evaluation)))
    else:
        _print_tables(evaluation)
    if report:
        _write_report(evaluation, report)


def _evaluate(
    settings: Settings, folder: Path, features: str, concepts: Sequence[str]
) -> Evaluation:
    encoder = partial(load_encoder, settings)
    known: dict[str, Callable[[], Extractor]] = {"encoder": encoder, "classic": ClassicDescriptors}
    loaders = known if features == "both" else {features: known[features]}
    bar = progress_bar("{task.description}")

    def stage(name: str, steps: int) -> Callable[[int], None]:
        bar.start()
        return partial(bar.advance, bar.add_task(name, total=steps))

    try:
        return evaluate(
            folder,
            loaders=loaders,
            load_encoder=encoder,
            only=concepts,
            cache=settings.cache,
            stage=stage,
        )
    finally:
        if bar.tasks:
            bar.stop()


def _print_tables(evaluation: Evaluation) -> None:
    for line in tables.left_out(evaluation):
        results.print(printable(line))
    photos = counted(evaluation.photos, "photo")
    for kind, measured in evaluation.features.items():
        results.print(f"Three-fold average precision on {kind} features, {photos}")
        _print_table(tables.precision_table(measured), section=len(measured.concepts))
        if measured.questions:
            results.print(f"Questions about each photo, on {kind} features")
            _print_table(tables.question_table(measured.questions), measured.questions.count)
        for line in tables.question_notes(measured.questions):
            results.print(line)


def _print_table(cells: list[list[str]], section: int) -> None:
    """Leave a gap after every `section` rows."""
    (first, *headings), *rows = cells
    numbers = (
        Column(heading, justify="right", width=max(5, *map(len, heading.split())))
        for heading in headings
    )
    table = Table(Column(first, overflow="fold"), *numbers, box=box.SIMPLE, padding=0)
    for number, row in enumerate(rows, 1):
        table.add_row(*map(printable, row), end_section=number % section == 0)
    results.print(table, soft_wrap=False)


def _write_report(evaluation: Evaluation, report: Path) -> None:
    from scenesift.view.evaluation_report.page import render_page

    try:
        report.write_text(render_page(evaluation), "utf-8", errors="replace")
    except OSError as error:
        raise InvalidInputError(f"Cannot write {report}: {error.strerror}.") from error
    notes.print(f"Wrote {report}")
