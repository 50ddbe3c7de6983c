"""The long-running processes: the web server, and with Redis the workers and the scheduler."""

import gc
import os
import signal
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import click

from studies.errors import InputError

DEFAULT_PORT = 8000
Command = TypeVar("Command", bound=Callable[..., None])


def address_options(command: Command) -> Command:
    host = click.option(
        "--host", default="127.0.0.1", show_default=True, help="0.0.0.0 opens the site to your network."
    )
    port = click.option("--port", default=DEFAULT_PORT, show_default=True, type=click.IntRange(0, 65535))
    return host(port(command))


@click.command()
@address_options
@click.option("--processes", default=1, show_default=True, type=click.IntRange(1), help="Web processes.")
def serve(host: str, port: int, processes: int) -> None:
    """Migrate and serve. The first start prints a one-time sign-in link."""
    run_site(host=host, port=port, processes=processes)


def first_sign_in(base_url: str) -> Iterable[str]:
    from studies.accounts.links import first_sign_in_path

    if path := first_sign_in_path():
        yield f"Create the admin's account with this one-time link: {base_url}{path}"


def run_site(
    *, host: str, port: int, processes: int = 1, lines: Callable[[str], Iterable[str]] = first_sign_in
) -> None:
    """Serve until stopped. `lines` gets the base URL, and is printed once the site is listening."""
    # Imports make many objects and no garbage, and looking for some takes a sixth of the start-up.
    gc.disable()
    from django.conf import settings
    from django.db import connection

    from annotation_site import servers
    from annotation_site.setup import open_site

    listener = servers.listen(host, port)
    open_site()
    from studies.jobs.scheduler import start_embedded_worker

    base_url, *others = servers.admit_visitors(listener)

    def ready() -> None:
        gc.freeze()
        gc.enable()
        also = f" (also {', '.join(others)})" if others else ""
        click.echo("\n".join([f"Raterlab is at {base_url}{also}", *lines(base_url)]))
        click.echo(f"Data folder: {settings.DATA_DIR}. Stop with Ctrl+C.", err=True)
        connection.close()
        if settings.REDIS_URL:
            click.echo("With REDIS_URL, jobs need `raterlab worker` and `raterlab scheduler`.", err=True)
        else:
            start_embedded_worker()

    if processes == 1:
        servers.serve_here(listener, ready)
    else:
        servers.serve_in_processes(listener, ready, processes=processes)
    # Python would wait here for a running job. Its row outlives us, and the next start takes it up.
    os._exit(0)


alive_option = click.option(
    "--alive-file", type=click.Path(path_type=Path), help="Touched every few seconds, for a health check."
)


@click.command()
@click.option("--processes", type=click.IntRange(1), help="Jobs at once.  [default: one per core]")
@alive_option
def worker(processes: int | None, alive_file: Path | None) -> None:
    """Run jobs announced through REDIS_URL."""
    _open_with_redis()
    from celery.signals import heartbeat_sent, setup_logging
    from django.db import connection

    from annotation_site.celery import app

    # The pool's processes are forked from this one, and must not inherit its connections.
    connection.close()
    if close_pool := getattr(connection, "close_pool", None):
        close_pool()
    # A receiver tells Celery that logging is set up already.
    setup_logging.connect(lambda **_: None, weak=False)
    if alive_file:
        heartbeat_sent.connect(lambda **_: alive_file.touch(), weak=False)
    size = [f"--concurrency={processes}"] if processes else []
    app.worker_main(["--quiet", "worker", "--without-gossip", "--without-mingle", *size])


@click.command()
@alive_option
def scheduler(alive_file: Path | None) -> None:
    """Requeue jobs that a crash or a lost message left behind."""
    _open_with_redis()
    from studies.jobs.scheduler import keep_sweeping

    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    keep_sweeping(after_each=lambda: alive_file and alive_file.touch())


def _open_with_redis() -> None:
    from annotation_site.setup import open_site

    if not os.environ.get("REDIS_URL"):
        raise InputError("Set REDIS_URL for this command. Without Redis, `raterlab serve` runs jobs itself.")
    open_site()
