"""Printing a command's result as JSON, or as a table for a person."""

import json
from collections.abc import Sequence
from datetime import datetime

from pydantic_core import to_jsonable_python
from rich.console import Console, RenderableType
from rich.table import Table

from scenesift.controller.cli.terminal import results

_unfolded = Console(markup=False, emoji=False, highlight=False, width=100_000)


def show(body: object, for_a_person: RenderableType, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(to_jsonable_python(body)))
    else:
        # Folded cells would hide names from grep.
        (results if results.is_terminal else _unfolded).print(for_a_person)


def table(rows: Sequence[object], *fields: str) -> Table:
    headings = (field.replace("_", " ").capitalize() for field in fields)
    drawn = Table(*headings, box=None, pad_edge=False)
    for column in drawn.columns:
        column.overflow = "fold"
    for row in rows:
        drawn.add_row(*(_cell(getattr(row, field)) for field in fields))
    return drawn


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case datetime():
            return f"{value.astimezone():%Y-%m-%d %H:%M}"
        case dict():
            text = " ".join(f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in value.items())
        case _:
            text = str(value)
    # Other people chose this text, and it must not steer an admin's terminal.
    return "".join(character if character.isprintable() else "?" for character in text)
