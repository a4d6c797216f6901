"""Kept searches, and answering from them with no connection."""
