"""The copy of the collection that each API process keeps in memory."""
