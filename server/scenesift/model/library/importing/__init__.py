"""Bringing files in from folders, archives and catalogues."""
