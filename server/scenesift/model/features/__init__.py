"""Pixels and words to vectors. No database."""
