"""Changes on their way to the server."""
