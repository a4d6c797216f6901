"""The ways in: REST routes, commands and background jobs."""
