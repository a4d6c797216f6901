"""Measurements, run by hand. docs/figures.md has their commands and results."""
