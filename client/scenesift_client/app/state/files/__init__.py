"""Adding files from this device, their batches, and exporting to it."""
