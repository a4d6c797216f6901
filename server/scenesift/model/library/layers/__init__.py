"""Map layers: reading GeoJSON files, and keeping them with their districts."""
