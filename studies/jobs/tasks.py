"""The Celery app and its one task."""

from celery import Celery
from django.db import close_old_connections

from studies.jobs.running import attempt

app = Celery("raterlab", fixups=[])
app.config_from_object("django.conf:settings", namespace="CELERY")
# Other threads would otherwise get an unconfigured app of their own.
app.set_default()


@app.task(name="raterlab.run_job")
def run_job(job_id: int) -> None:
    try:
        attempt(job_id)
    finally:
        close_old_connections()
