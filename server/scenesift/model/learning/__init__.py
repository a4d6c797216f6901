"""Detectors and metrics. Arrays only."""
