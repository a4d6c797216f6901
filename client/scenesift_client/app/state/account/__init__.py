"""Signing in, the user's role, and an admin's review of flags."""
