"""What the server shows: replies, exports, reports and map tiles."""
