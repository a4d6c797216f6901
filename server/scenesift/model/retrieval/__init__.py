"""The index, queries and ranking."""
