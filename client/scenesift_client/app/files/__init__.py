"""Bringing photos in from this device, and saving results to it."""
