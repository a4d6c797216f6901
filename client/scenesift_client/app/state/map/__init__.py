"""The map's view, pins, coverage and layers."""
