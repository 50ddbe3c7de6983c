"""A backup is a zip of a manifest, the secret, every table as one SQLite file, and the media."""

FORMAT = 1
MANIFEST = "raterlab-backup.json"
SECRET = "secret"
TABLES = "tables.sqlite3"
MEDIA = "media/"
