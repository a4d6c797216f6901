"""Asking questions, and training on the answers."""
