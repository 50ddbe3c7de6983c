"""Rows between the site's database and a SQLite file, whose way of writing values PostgreSQL reads too."""

import sqlite3
from contextlib import closing
from pathlib import Path

from django.db import Error, connection, transaction

from annotation_site.upgrade import copy_sqlite
from studies.errors import InputError

quote = connection.ops.quote_name

# PostgreSQL's types that Django spells otherwise in SQLite.
AS_IN_SQLITE = {
    "uuid": "replace({}::text, '-', '')",
    "timestamp with time zone": "to_char({} AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US')",
    "date": "to_char({}, 'YYYY-MM-DD')",
    "jsonb": "{}::text",
}
COLUMNS = """SELECT column_name, data_type FROM information_schema.columns
    WHERE table_schema = current_schema() AND table_name = %s"""


def dump_tables(target: Path) -> None:
    """As they stood at one moment, without holding up any writer."""
    if connection.vendor == "sqlite":
        copy_sqlite(target)
        return
    with closing(sqlite3.connect(target)) as file, transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        for table in connection.introspection.table_names(cursor):
            cursor.execute(COLUMNS, [table])
            types = {quote(name): kind for name, kind in cursor.fetchall()}
            values = ", ".join(AS_IN_SQLITE.get(kind, "{}").format(name) for name, kind in types.items())
            file.execute(f"CREATE TABLE {quote(table)} ({', '.join(types)})")
            with connection.chunked_cursor() as rows:
                rows.execute(f"SELECT {values} FROM {quote(table)}")
                while chunk := rows.fetchmany(10_000):
                    file.executemany(f"INSERT INTO {quote(table)} VALUES ({_marks(len(types))})", chunk)
        file.commit()


def load_tables(file: sqlite3.Connection, tables: list[str]) -> None:
    """Replace the rows of `tables`. Needs a transaction, at whose end the foreign keys are checked."""
    with connection.cursor() as cursor:
        for table in tables:
            names = [column.name for column in connection.introspection.get_table_description(cursor, table)]
            # Qualified, or SQLite would read a missing column's quoted name as a string.
            values = ", ".join(f"source.{quote(name)}" for name in names)
            rows = file.execute(f"SELECT {values} FROM {quote(table)} AS source")
            target = f"{quote(table)} ({', '.join(map(quote, names))})"
            try:
                cursor.execute(f"DELETE FROM {quote(table)}")
                with connection.wrap_database_errors:
                    _insert(table, target, len(names), rows)
            except Error as error:
                raise InputError(f"The table {table} cannot be restored: {error}") from error


def _insert(table: str, target: str, width: int, rows: sqlite3.Cursor) -> None:
    if connection.vendor == "sqlite":
        connection.connection.executemany(f"INSERT INTO {target} VALUES ({_marks(width)})", rows)
        return
    with connection.cursor() as cursor:
        with cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        for sequence in connection.introspection.get_sequences(cursor, table):
            following = f"coalesce(max({quote(sequence['column'])}), 0) + 1"
            cursor.execute(f"SELECT setval(%s, {following}, false) FROM {quote(table)}", [sequence["name"]])


def _marks(count: int) -> str:
    return ", ".join("?" * count)
