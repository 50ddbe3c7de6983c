"""Finds the jobs that a crash or a lost message left behind."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from studies import limits
from studies.jobs.models import Job, State
from studies.jobs.running import MAX_ATTEMPTS, fail, gather

STOPPED = (
    f"The work was cut off {MAX_ATTEMPTS} times, so it is not tried again. "
    "The server may have too little memory for it."
)
TOO_LONG = f"The work was stopped after {limits.JOB_HOURS} hours."


def sweep() -> list[int]:
    """Returns the queued jobs that are due to be announced, oldest first."""
    now = timezone.now()
    running = Job.objects.filter(state=State.RUNNING)
    if running.exists():
        _give_up(running)
    for job_id in Job.objects.filter(state=State.WAITING).values_list("id", flat=True):
        gather(job_id)
    due = Job.objects.filter(state=State.QUEUED, due_at__lte=now)
    return list(due.order_by("id").values_list("id", flat=True))


def _give_up(running: QuerySet[Job]) -> None:
    # On SQLite a job's long transaction holds up its heartbeat. It holds up these writes as well, which
    # therefore judge by the time before the wait.
    now = timezone.now()
    fail(running.filter(started_at__lt=now - timedelta(hours=limits.JOB_HOURS)), reason=TOO_LONG)
    silent = running.filter(due_at__lt=now)
    fail(silent.filter(attempts__gte=MAX_ATTEMPTS), reason=STOPPED)
    silent.update(state=State.QUEUED)
