"""The background work still to do, and who is doing it."""
