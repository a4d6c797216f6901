"""Loading and caching thumbnails, previews and map tiles."""
