"""Measuring the detectors on a folder of labelled photos, apart from any collection."""
