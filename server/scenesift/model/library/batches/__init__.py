"""Photos that arrived together, and correcting their times and positions all at once."""
