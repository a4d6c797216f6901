"""Photos' records and vectors: adding, correcting and deleting them."""
