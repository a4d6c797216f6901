"""Pieces of GeoJSON."""

import json


def ring(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def polygon(*rings):
    return {"type": "Polygon", "coordinates": list(rings)}


def feature(geometry, **properties):
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def collection(*features):
    return {"type": "FeatureCollection", "features": list(features)}


def post_layer(site, *features, **options):
    content = json.dumps(collection(*features))
    return site.http.post("/layers", files={"file": ("wards.geojson", content)}, **options)
