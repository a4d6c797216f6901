"""The look, and the widgets that every screen shares."""
