"""While a job runs, a thread renews its lease and writes its progress."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import Error, connection
from django.db.models import QuerySet

from studies.jobs.doorbell import lease_end
from studies.jobs.models import Job
from studies.jobs.queue import Run

logger = logging.getLogger(__name__)
PROGRESS_SECONDS = 0.4


@contextmanager
def heartbeat(run: Run, claimed: QuerySet[Job]) -> Iterator[None]:
    if connection.in_atomic_block:
        # The caller's transaction locks the row: no sweep can take it, and no other thread can write to it.
        yield
        return
    stop = threading.Event()
    thread = threading.Thread(target=_beat, args=(run, claimed, stop), name="heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _beat(run: Run, claimed: QuerySet[Job], stop: threading.Event) -> None:
    written, written_at = None, time.monotonic()
    while not stop.wait(PROGRESS_SECONDS):
        reached = run.reached
        if reached == written and time.monotonic() - written_at < settings.JOB_LEASE_SECONDS / 6:
            continue
        progress = dict(zip(("done", "total", "note"), reached, strict=True)) if reached else {}
        try:
            run.superseded = not claimed.update(due_at=lease_end(), **progress)
            written, written_at = reached, time.monotonic()
        except Error as error:
            logger.warning("Job %s missed a heartbeat: %s", run.id, error)
        finally:
            connection.close()
