"""Commands for map layers."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from scenesift.controller.cli.commands.options import Json, path

app = Typer()
layer = Typer(help="Manage the map's GeoJSON layers of roads or districts.", no_args_is_help=True)
app.add_typer(layer, name="layer")

Id = Annotated[int, Argument(min=0, max=2**31 - 1, metavar="ID")]


@layer.command("add")
def add_layer(
    file: Annotated[Path, Argument(help="A GeoJSON file.", parser=path)],
    name: Annotated[str, Option(metavar="TEXT", help="By default, the file's name.")] = "",
    label: Annotated[str, Option(metavar="PROPERTY", help="What names each feature.")] = "",
    as_json: Json = False,
) -> None:
    """Draw a file on the map. Its polygons become districts."""
    from scenesift.controller.cli.collection import reach_collection
    from scenesift.controller.cli.showing import show
    from scenesift.view.wording import counted

    with reach_collection() as collection:
        added = collection.add_layer(file, name, label=label)
    counts = f"{counted(added.features, 'feature')}, {counted(added.districts, 'district')}"
    show(added, f"Added layer {added.id}, {added.name}: {counts}.", as_json=as_json)


@layer.command("list")
def list_layers(
    layer_id: Annotated[
        int | None, Argument(min=0, max=2**31 - 1, metavar="[ID]", help="List its districts.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the layers, or one layer's districts."""
    from scenesift.controller.cli.collection import reach_collection
    from scenesift.controller.cli.showing import show, table

    with reach_collection() as collection:
        if layer_id is None:
            listed = collection.layers()
            drawn = table(listed, "id", "name", "features", "districts")
            show({"layers": listed}, drawn, as_json=as_json)
        else:
            inside = collection.districts(layer_id)
            show({"districts": inside}, table(inside, "id", "name"), as_json=as_json)


@layer.command("remove")
def remove_layer(layer_id: Id, as_json: Json = False) -> None:
    """Remove a layer and its districts."""
    from scenesift.controller.cli.collection import reach_collection
    from scenesift.controller.cli.showing import show

    with reach_collection() as collection:
        collection.delete_layer(layer_id)
    show({"removed": layer_id}, f"Removed layer {layer_id}.", as_json=as_json)
