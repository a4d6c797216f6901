"""The collection: photos, places, concepts and accounts, in the database and the file store."""
