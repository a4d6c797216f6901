"""Commands that take a search."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, BadParameter, Option, Typer

from scenesift.controller.cli.commands.options import Incident, Json, load_settings

app = Typer()


class Order(StrEnum):
    BEST = "best"
    NEWEST = "newest"


# A query may begin with a minus.
@app.command(context_settings={"ignore_unknown_options": True})
def search(
    query: Annotated[list[str] | None, Argument(help='Such as "flood, bridge -boat".')] = None,
    start: Annotated[str, Option("--from", metavar="DATE", help="The first day or instant.")] = "",
    end: Annotated[str, Option("--to", metavar="DATE", help="The last day or instant.")] = "",
    bbox: Annotated[str, Option(metavar="W,S,E,N", help="The area, in degrees.")] = "",
    like: Annotated[int | None, Option(metavar="ID", help="Find photos like this one.")] = None,
    incident: Incident = None,
    sort: Annotated[Order, Option(help="The order of the results.")] = Order.BEST,
    every: Annotated[bool, Option("--all", help="Go past the cut-off.")] = False,
    limit: Annotated[int, Option(help="How many to list, up to 500.")] = 60,
    as_json: Json = False,
) -> None:
    """Find photos by words, date and area."""
    from scenesift.controller.cli.searching import print_page, search

    if unknown := [word for word in query or [] if word.startswith("--")]:
        raise BadParameter(f"No such option: {unknown[0]}")
    fields = {
        "q": " ".join(query or []),
        "from": start,
        "to": end,
        "bbox": bbox,
        "like": like,
        "all": every,
    }
    fields |= {"incident": incident, "sort": sort.value, "limit": limit}
    given = {name: value for name, value in fields.items() if value is not None}
    print_page(search(load_settings(), given), as_json=as_json)
