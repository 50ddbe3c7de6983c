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


def close_database() -> None:
    """Before a fork, since two processes must never share a connection."""
    from django.db import connection

    connection.close()
    if close_pool := getattr(connection, "close_pool", None):
        close_pool()
