"""The map: tiles, pins and the controls over them."""
