"""Stores a small data folder and its backup as this version writes them: `python -m tests.site.store_data`.

Run it for each release and commit the result. Every later version must open it (test_upgrade.py).
"""

import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

from tests.support.scripted import launch
from tests.support.site import Site

STORED = Path(__file__).parent / "stored"


def main():
    target = STORED / version("raterlab")
    with tempfile.TemporaryDirectory() as scratch, Site(scratch) as site:
        launch(site, images=8, survey={"difficulty": True})
        site.run("study", "simulate", "study", "--leave", 1)
        site.run("study", "report", "study", "-o", "report.json")
        judgements = site.run("study", "export", "study", "judgements").stdout
        links = site.run("study", "links", "study").stdout
        site.python("""
            from django.db import connection
            connection.cursor().execute("DELETE FROM reports_rendering").execute("VACUUM")
            connection.close()
        """)
        shutil.rmtree(target, ignore_errors=True)
        target.mkdir(parents=True)
        site.run("backup", target / "backup.zip")
        for lock in site.data.glob("*.lock"):
            lock.unlink()
        shutil.make_archive(str(target / "data"), "zip", site.data)
    (target / "judgements.csv").write_text(judgements, encoding="utf-8")
    (target / "links.csv").write_text(links, encoding="utf-8")


if __name__ == "__main__":
    main()
