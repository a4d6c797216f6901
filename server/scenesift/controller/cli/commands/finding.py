"""Commands that take a search."""

from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option, Typer

from scenesift.controller.cli.commands.options import Incident, Json, load_settings, path

app = Typer()

Fields = dict[str, Any]
Output = Annotated[
    Path, Option("--output", metavar="FILE", parser=path, help="The file to write or replace.")
]


class Order(StrEnum):
    BEST = "best"
    NEWEST = "newest"


def _search_fields(
    query: Annotated[list[str] | None, Argument(help='Such as "flood, bridge -boat".')] = None,
    start: Annotated[str, Option("--from", metavar="DATE", help="The first day or instant.")] = "",
    end: Annotated[str, Option("--to", metavar="DATE", help="The last day or instant.")] = "",
    bbox: Annotated[str, Option(metavar="W,S,E,N", help="The area, in degrees.")] = "",
    like: Annotated[int | None, Option(metavar="ID", help="Find photos like this one.")] = None,
    incident: Incident = None,
    district: Annotated[int | None, Option(metavar="ID", help="A polygon of a layer.")] = None,
    priority: Annotated[
        bool | None, Option(help="Photos with the Priority mark, or without.")
    ] = None,
    damage: Annotated[str, Option(metavar="GRADES", help="Such as major,destroyed.")] = "",
    confirmed: Annotated[
        bool | None, Option("--confirmed/--unconfirmed", help="Whether a person confirmed it.")
    ] = None,
    reviewed: Annotated[
        bool | None, Option("--reviewed/--unreviewed", help="Whether it has an answer or a mark.")
    ] = None,
    arrived_from: Annotated[str, Option(metavar="DATE", help="Added then or later (UTC).")] = "",
    arrived_to: Annotated[str, Option(metavar="DATE", help="Added then or earlier (UTC).")] = "",
    batch: Annotated[int | None, Option(metavar="ID", help="As `batch list` shows it.")] = None,
    sort: Annotated[Order, Option(help="The order of the results.")] = Order.BEST,
    every: Annotated[bool, Option("--all", help="Go past the cut-off.")] = False,
) -> Fields:
    if unknown := [word for word in query or [] if word.startswith("--")]:
        raise BadParameter(f"No such option: {unknown[0]}")
    fields: Fields = {"q": " ".join(query or []), "from": start, "to": end, "bbox": bbox}
    fields |= {"like": like, "incident": incident, "sort": sort.value, "all": every}
    fields |= {"district": district, "priority": priority, "damage": damage, "batch": batch}
    fields |= {"confirmed": confirmed, "reviewed": reviewed}
    fields |= {"arrived_from": arrived_from, "arrived_to": arrived_to}
    return {name: value for name, value in fields.items() if value is not None}


def _search_command(command: Callable[..., None]) -> Callable[..., None]:
    """Add a command that has the search's options, and gets them as its first argument."""
    shared = signature(_search_fields).parameters
    _, *own = signature(command).parameters.values()

    @wraps(command)
    def run(**given: Any) -> None:
        fields = _search_fields(**{name: given.pop(name) for name in shared})
        command(fields, **given)

    options = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in (*shared.values(), *own)]
    run.__signature__ = Signature(options)  # type: ignore[attr-defined]
    # A query may begin with a minus.
    return app.command(context_settings={"ignore_unknown_options": True})(run)


@_search_command
def search(
    fields: Fields,
    stack: Annotated[bool, Option("--stack", help="List near-identical frames once.")] = False,
    limit: Annotated[int, Option(help="How many to list, up to 500.")] = 60,
    as_json: Json = False,
) -> None:
    """Find photos by words, date and area."""
    from scenesift.controller.cli.searching import print_page, search

    print_page(search(load_settings(), fields | {"stack": stack, "limit": limit}), as_json=as_json)


@_search_command
def export(fields: Fields, output: Output, as_json: Json = False) -> None:
    """Save a search's results as .geojson, .kmz, .csv or .zip (the originals)."""
    from scenesift.controller.cli.exporting import export, print_saved

    print_saved(export(load_settings(), fields, output), output, as_json=as_json)


@_search_command
def report(
    fields: Fields,
    output: Output,
    layer: Annotated[
        int | None, Option(metavar="ID", help="Group the counts by this layer's districts.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Make a situation report on a search's results, as a .pdf."""
    from scenesift.controller.cli.exporting import print_saved, report

    fields |= {} if layer is None else {"layer": layer}
    print_saved(report(load_settings(), fields, output), output, as_json=as_json)
