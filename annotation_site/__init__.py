"""Settings, URLs, the Celery app and the `raterlab` command."""
