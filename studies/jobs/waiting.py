"""Lets a command see a job through, whether or not a server is running."""

import time
from collections.abc import Callable
from typing import Any

from django.db.models import Q

from studies.errors import InputError
from studies.jobs.models import Job, State
from studies.jobs.running import attempt
from studies.jobs.sweep import sweep


def run_to_end(job: Job, on_progress: Callable[[Job], object] | None = None) -> Any:
    """Does here whatever no worker has taken. Returns the result, or raises the reason as an InputError."""
    family = Job.objects.filter(Q(pk=job.pk) | Q(parent=job) | Q(parent__parent=job))
    queued = family.filter(state=State.QUEUED).order_by("id").values_list("id", flat=True)
    job.refresh_from_db()
    while job.active:
        if job_id := queued.first():
            attempt(job_id)
        else:
            time.sleep(0.1)
            sweep()
        job.refresh_from_db()
        if on_progress:
            on_progress(job)
    if job.failed:
        raise InputError(job.reason)
    return job.result
