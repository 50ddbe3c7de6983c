"""What every command that touches the site's data calls first."""

import os

import django
from django.apps import apps


def load_django() -> None:
    if not apps.ready:
        os.environ["DJANGO_SETTINGS_MODULE"] = "annotation_site.settings"
        django.setup()


def open_site() -> None:
    """Load Django and bring the database up to this version."""
    load_django()
    from annotation_site.upgrade import upgrade

    upgrade()
