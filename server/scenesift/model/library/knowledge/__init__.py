"""Concepts, and what people and detectors have said of them."""
