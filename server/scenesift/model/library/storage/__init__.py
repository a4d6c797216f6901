"""The files beside the database, in a folder or on S3."""
