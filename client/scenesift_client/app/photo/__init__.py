"""The Photo screen."""
