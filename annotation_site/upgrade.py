"""Migrates the database: once, after keeping a copy, and never data from a newer version."""

import pkgutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from filelock import FileLock

from studies.errors import InputError

Migrations = set[tuple[str, str]]
MIGRATION_LOCK = int.from_bytes(b"raterlab")


def known_migrations() -> Migrations:
    """By file name: importing them all would slow every command down."""
    return {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path) / "migrations")])
    }


def applied_migrations() -> Migrations:
    try:
        return set(MigrationRecorder(connection).applied_migrations())
    except DatabaseError as error:
        place = connection.settings_dict["NAME"] if connection.vendor == "sqlite" else "DATABASE_URL"
        raise InputError(f"The database at {place} cannot be opened: {error}") from error


def refuse_newer(applied: Migrations, *, what: str) -> None:
    if unknown := applied - known_migrations():
        raise InputError(
            f"{what} was written by a newer version of Raterlab (it has the migration "
            f"{'.'.join(min(unknown))}). Upgrade Raterlab to open it. Nothing was changed."
        )


def upgrade() -> None:
    if applied_migrations() == known_migrations():
        return
    with one_at_a_time():
        applied = applied_migrations()
        refuse_newer(applied, what="The database")
        if applied == known_migrations():
            return
        if applied and connection.vendor == "sqlite":
            copy = settings.DATA_DIR / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
            copy_sqlite(copy)
            print(f"Upgrading the database. The old one is kept as {copy}", file=sys.stderr)
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def copy_sqlite(target: Path) -> None:
    connection.ensure_connection()
    with closing(sqlite3.connect(target)) as copy:
        connection.connection.backup(copy)


@contextmanager
def one_at_a_time() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "upgrade.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
