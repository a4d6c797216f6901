"""Layers' records. A layer never changes, and its id and its districts' are never used again."""

import gzip
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, BinaryIO

import numpy as np
import shapely
from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from scenesift.errors import ConflictError, TooLargeError
from scenesift.model.library.database import find_row
from scenesift.model.library.layers.geojson import MAX_LAYER_BYTES, Feature, as_name, read_geojson
from scenesift.model.library.layers.geometry import area_of, box_of
from scenesift.model.library.people import history
from scenesift.model.library.schema import District, Layer, User

MAX_LAYERS = 50
MAX_DISTRICTS = 20_000
# Every API process holds all layers in memory to draw them.
MAX_TOTAL_FEATURES, MAX_TOTAL_BYTES = 500_000, 64 * 1024**2

# With a feature on each line, a large layer can be read back without parsing it all in Python.
_HEAD, _TAIL = '{"type":"FeatureCollection","features":[\n', "\n]}"
_BEFORE_NAME, _BEFORE_SHAPE = '{"type":"Feature","properties":{"name":', '},"geometry":'


@dataclass(frozen=True)
class NewLayer:
    name: str
    features: int
    districts: list[dict[str, Any]] = field(repr=False)
    content: bytes = field(repr=False)


def read_layer(file: BinaryIO, filename: str, *, name: str | None, label: str | None) -> NewLayer:
    """Do the slow part of adding a layer, outside any transaction."""
    features = read_geojson(file.read(MAX_LAYER_BYTES + 1), label)
    names, shapes = zip(*features, strict=True)
    areas = [(names[n], area_of(shapes[n])) for n in np.flatnonzero(shapely.area(shapes))]
    if len(areas) > MAX_DISTRICTS:
        raise TooLargeError(f"The layer is over the limit of {MAX_DISTRICTS:,} polygons.")
    districts = [
        dict(zip(("west", "south", "east", "north"), box_of(area), strict=True))
        | {"name": area_name, "shape": area.wkb}
        for area_name, (_, area) in zip(_distinct(each for each, _ in areas), areas, strict=True)
    ]
    lines = (
        f"{_BEFORE_NAME}{json.dumps(each)}{_BEFORE_SHAPE}{shape}}}"
        for each, shape in zip(names, shapely.to_geojson(shapes), strict=True)
    )
    content = gzip.compress((_HEAD + ",\n".join(lines) + _TAIL).encode(), 3, mtime=0)
    name = as_name(name) or as_name(PurePath(filename).stem) or "Layer"
    return NewLayer(name, len(features), districts, content)


def _distinct(names: Iterable[str | None]) -> Iterator[str]:
    """A report must not call one name both photographed and not."""
    seen = Counter[str]()
    for number, given in enumerate(names, 1):
        seen[name := given or f"Area {number}"] += 1
        yield name if seen[name] == 1 else f"{name} ({seen[name]})"


def _require_room(db: Session, new: NewLayer) -> None:
    held = db.execute(select(Layer.features, func.length(Layer.content))).all()
    if len(held) >= MAX_LAYERS:
        raise ConflictError(f"There are {MAX_LAYERS} layers, which is the limit. Remove one first.")
    features, size_bytes = np.sum([*held, (new.features, len(new.content))], axis=0)
    if features > MAX_TOTAL_FEATURES or size_bytes > MAX_TOTAL_BYTES:
        raise ConflictError(
            f"All layers together may have {MAX_TOTAL_FEATURES:,} features and "
            f"{MAX_TOTAL_BYTES >> 20} MiB, compressed. Remove one, or clip this one to the area."
        )


def add_layer(db: Session, new: NewLayer, *, user: User) -> Layer:
    _require_room(db, new)
    layer = Layer(
        name=new.name,
        features=new.features,
        districts=len(new.districts),
        content=new.content,
        added_by=user.id,
    )
    db.add(layer)
    db.flush()
    if new.districts:
        db.execute(insert(District), [each | {"layer_id": layer.id} for each in new.districts])
    history.note(db, layer=layer.name)
    return layer


def remove_layer(db: Session, layer_id: int) -> None:
    history.note(db, layer=find_layer(db, layer_id).name)
    db.execute(delete(Layer).where(Layer.id == layer_id))


def list_layers(db: Session) -> list[Layer]:
    return list(db.scalars(select(Layer).order_by(Layer.id)))


def find_layer(db: Session, layer_id: int) -> Layer:
    return find_row(db, Layer, layer_id, "layer")


def grouping_layer(db: Session, layer_id: int | None) -> Layer | None:
    """Give the layer asked for, or else the oldest that has districts."""
    if layer_id is not None:
        return find_layer(db, layer_id)
    return next((layer for layer in list_layers(db) if layer.districts), None)


def find_district(db: Session, district_id: int) -> District:
    return find_row(db, District, district_id, "district")


def districts_of(db: Session, layer_id: int) -> list[District]:
    """List them by name."""
    wanted = select(District).where(District.layer_id == find_layer(db, layer_id).id)
    return sorted(db.scalars(wanted), key=lambda each: (each.name.casefold(), each.id))


def geojson_of(layer: Layer) -> bytes:
    return gzip.decompress(layer.content)


def features_of(layer: Layer) -> list[Feature]:
    features = []
    for line in geojson_of(layer).decode().split("\n")[1:-1]:
        name, _, shape = line.removeprefix(_BEFORE_NAME).rpartition(_BEFORE_SHAPE)
        features.append(Feature(json.loads(name), shapely.from_geojson(shape.rstrip(",")[:-1])))
    return features
