"""Commands for batches of photos."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option, Typer

from scenesift.controller.cli.commands.options import Json, path

if TYPE_CHECKING:
    from scenesift.view.replies.batches import AdjustmentOut
    from scenesift_client.api.batches import Adjustment

app = Typer()
batch = Typer(help="List batches, and mend their times and positions.", no_args_is_help=True)
app.add_typer(batch, name="batch")

Id = Annotated[int, Argument(min=0, max=2**31 - 1, help="As `batch list` shows it.")]
_UNIT_SECONDS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}


def span(text: str) -> int:
    if not re.fullmatch(r"[+-]?(\d{1,12}[dhms])+", text):
        raise BadParameter("Write a shift in days, hours, minutes and seconds, such as -1h30m.")
    parts = re.findall(r"(\d+)(.)", text)
    seconds = sum(int(count) * _UNIT_SECONDS[unit] for count, unit in parts)
    return -seconds if text.startswith("-") else seconds


@batch.command("list")
def list_batches(as_json: Json = False) -> None:
    """List the batches, newest first, and their adjustments."""
    from rich.console import Group, RenderableType

    from scenesift.controller.cli.collection import reach_collection
    from scenesift.controller.cli.showing import show, table

    with reach_collection() as collection:
        listed = collection.batches()
    parts: list[RenderableType] = [
        table(listed, "id", "name", "photos", "unlocated", "added_at", "added_by")
    ]
    for each in listed:
        if each.adjustments:
            parts += [
                f"\nAdjustments to batch {each.id}:",
                table(each.adjustments, "id", "summary"),
            ]
    show({"batches": listed}, Group(*parts), as_json=as_json)


def _show_adjustment(made: "Adjustment | AdjustmentOut", *, as_json: bool) -> None:
    from scenesift.controller.cli.showing import show

    show(made, f"{made.summary}\nTo take it back: scenesift batch undo {made.id}", as_json=as_json)


# A shift may begin with a minus.
@batch.command(context_settings={"ignore_unknown_options": True})
def shift(
    batch_id: Id,
    by: Annotated[int, Argument(parser=span, help="Such as +5h, or -1d2h30m15s.")],
    as_json: Json = False,
) -> None:
    """Move the times of a batch whose camera's clock was wrong."""
    from scenesift.controller.cli.collection import reach_collection

    with reach_collection() as collection:
        _show_adjustment(collection.shift_clock(batch_id, by), as_json=as_json)


@batch.command()
def track(
    batch_id: Id,
    file: Annotated[Path, Argument(parser=path, help="A GPX file.")],
    utc_offset: Annotated[
        str, Option(metavar="-05:00", help="The clock's zone, for photos that record none.")
    ] = "",
    replace: Annotated[bool, Option("--replace", help="Move photos that have a position.")] = False,
    as_json: Json = False,
) -> None:
    """Position a batch's photos from a GPX track."""
    from scenesift.controller.cli.collection import reach_collection

    with reach_collection() as collection:
        made = collection.position_from_track(
            batch_id, file, utc_offset=utc_offset, replace=replace
        )
    _show_adjustment(made, as_json=as_json)


@batch.command()
def undo(adjustment_id: Id) -> None:
    """Take back a shift or a track. What people have corrected since stays."""
    from scenesift.controller.cli.collection import reach_collection

    with reach_collection() as collection:
        theirs = [
            b.id for b in collection.batches() for a in b.adjustments if a.id == adjustment_id
        ]
        collection.undo_adjustment(adjustment_id)
        left = [a for b in collection.batches() if b.id in theirs for a in b.adjustments]
    print(f"Undid adjustment {adjustment_id}.")
    for each in left:
        print(f"Still in force, {each.id}: {each.summary}")
