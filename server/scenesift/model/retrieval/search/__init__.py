"""From a query to ranked pages, pins and counts."""
