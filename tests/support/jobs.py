"""Runs queued jobs in tests that have no server of their own."""

import threading
from contextlib import contextmanager

from django.db import connection

from studies.jobs.models import Job, State
from studies.jobs.running import attempt


def finish_jobs():
    while job := Job.objects.filter(state=State.QUEUED).last():
        attempt(job.pk)


@contextmanager
def working():
    """Runs jobs in the background, beside `live_server`."""
    stop = threading.Event()

    def work():
        while not stop.wait(0.1):
            finish_jobs()
        connection.close()

    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
