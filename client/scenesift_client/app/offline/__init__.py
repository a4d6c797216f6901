"""The offline banner, and the list of what is on the device."""
