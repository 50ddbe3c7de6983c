"""The Celery app with Django loaded, as `celery -A annotation_site` expects it."""

from annotation_site.setup import load_django

load_django()

from studies.jobs.tasks import app  # noqa: E402

__all__ = ["app"]
