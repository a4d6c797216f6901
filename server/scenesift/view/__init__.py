"""What the server shows: response schemas, pictures and map tiles."""
