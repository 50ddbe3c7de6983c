"""Fills drafts from tables, and compares their plans."""

import csv

from studies.design.seats import plan_csv
from studies.design.studyfile import create_from_upload, write_study_zip


def table(tmp_path, *rows):
    with (tmp_path / "items.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return tmp_path / "items.csv"


def plan_text(study):
    return "".join(plan_csv(study))


def recreated(study, tmp_path, owner):
    with (tmp_path / "again.zip").open("wb") as file:
        write_study_zip(study, file)
    again, imported = create_from_upload(path=tmp_path / "again.zip", owner=owner)
    assert imported.refused == []
    return again
