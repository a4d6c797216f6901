"""What the server knows and computes."""
