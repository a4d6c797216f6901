"""Routes for map layers and their districts."""

import hashlib
from typing import Annotated

from fastapi import Form, Query, Response, UploadFile
from sqlalchemy.orm import Session

from scenesift.controller.api.guard import Analyst, guarded_router
from scenesift.controller.api.services import Server
from scenesift.controller.api.writes import Outcome, Write
from scenesift.controller.inputs import DistrictFields, RowId
from scenesift.model.library.fields import Line
from scenesift.model.library.layers import layers
from scenesift.view.replies.maps import (
    DistrictCountsOut,
    DistrictOut,
    DistrictsOut,
    LayerOut,
    LayersOut,
)

router = guarded_router("map")


@router.post("/layers", status_code=201, response_model=LayerOut)
def add_layer(
    file: UploadFile,
    user: Analyst,
    write: Write,
    name: Annotated[Line, Form(description="By default, the file's.")] = "",
    label: Annotated[Line, Form(description="The property that names each feature.")] = "",
) -> Response:
    """Draw a GeoJSON file on the map. Its polygons become districts."""
    new = layers.read_layer(file.file, file.filename or "", name=name, label=label)

    def add(db: Session) -> Outcome:
        return 201, LayerOut.model_validate(layers.add_layer(db, new, user=user))

    return write(add, new.name, hashlib.sha256(new.content).digest())


@router.get("/layers")
def list_layers(server: Server) -> LayersOut:
    with server.library.database.reading() as db:
        return LayersOut.model_validate({"layers": layers.list_layers(db)})


@router.get("/layers/{layer_id}", response_class=Response)
def get_layer(layer_id: RowId, server: Server) -> Response:
    """The layer's shapes and their names, as GeoJSON."""
    with server.library.database.reading() as db:
        content = layers.geojson_of(layers.find_layer(db, layer_id))
    return Response(content, media_type="application/geo+json")


@router.delete("/layers/{layer_id}", status_code=204)
def remove_layer(layer_id: RowId, _: Analyst, write: Write) -> Response:
    def remove(db: Session) -> Outcome:
        layers.remove_layer(db, layer_id)
        return 204, None

    return write(remove)


@router.get("/layers/{layer_id}/districts")
def list_districts(layer_id: RowId, server: Server) -> DistrictsOut:
    """List the layer's polygons by name. A search's `district` takes one's id."""
    with server.library.database.reading() as db:
        return DistrictsOut(districts=list(map(DistrictOut.of, layers.districts_of(db, layer_id))))


@router.get("/districts")
def count_districts(
    fields: Annotated[DistrictFields, Query()], server: Server
) -> DistrictCountsOut:
    """Count each district's matches, and all the photos taken there."""
    return DistrictCountsOut(districts=server.searcher.districts(fields.search(), fields.layer))
