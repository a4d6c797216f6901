"""Questions about the whole collection, and the concepts that they teach."""
