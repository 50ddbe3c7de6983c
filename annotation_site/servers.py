"""The two web servers: waitress in this process, or granian in several."""

import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.urls import get_resolver

from studies import limits
from studies.errors import InputError
from studies.jobs.children import die_with_parent

THREADS = 8
CONNECTIONS = 4000


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=CONNECTIONS)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another with --host or --port."
        ) from error


def admit_visitors(listener: socket.socket) -> list[str]:
    """Accept the names by which this socket can be reached. Returns base URLs, the likeliest first."""
    host, port = listener.getsockname()[:2]
    if not settings.SITE_URL and not os.environ.get("RATERLAB_ALLOWED_HOSTS"):
        # A network may know this machine by any name. On loopback, other names would be DNS rebinding.
        os.environ["RATERLAB_ALLOWED_HOSTS"] = name = host if ip_address(host).is_loopback else "*"
        settings.ALLOWED_HOSTS.append(name)
    if settings.SITE_URL:
        return [settings.SITE_URL]
    hosts = _own_addresses() if ip_address(host).is_unspecified else [f"[{host}]" if ":" in host else host]
    return [f"http://{one}:{port}" for one in hosts]


def serve_here(listener: socket.socket, ready: Callable[[], None]) -> None:
    from waitress import create_server

    server = create_server(
        _application(),
        sockets=[listener],
        threads=THREADS,
        backlog=CONNECTIONS,
        connection_limit=_connection_limit(),
        asyncore_use_poll=True,
        max_request_body_size=limits.UPLOAD_BYTES,
        # Django reads X-Forwarded-Proto, and only when RATERLAB_URL says that there is a proxy.
        clear_untrusted_proxy_headers=False,
        ident="",
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    ready()
    server.run()


def serve_in_processes(listener: socket.socket, ready: Callable[[], None], *, processes: int) -> None:
    import multiprocessing

    from granian import Granian
    from granian.constants import Interfaces

    # A fork would share this process's database connections and threads.
    multiprocessing.set_start_method("spawn", force=True)
    host, port = listener.getsockname()[:2]
    listener.close()
    server = Granian(
        "raterlab",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        workers=processes,
        blocking_threads=THREADS,
        backlog=CONNECTIONS,
        backpressure=_connection_limit(),
        respawn_failed_workers=True,
        workers_kill_timeout=5,
        log_enabled=False,
    )
    server.on_startup(ready)
    server.serve(target_loader=_application_in_child, wrap_loader=False)


def _application() -> WSGIHandler:
    from annotation_site.wsgi import application

    # Import the views now: the first requests' threads would otherwise race each other to do it.
    get_resolver().reverse_dict  # noqa: B018
    return application


def _application_in_child() -> WSGIHandler:
    die_with_parent()
    return _application()


def _connection_limit() -> int:
    """Each rater keeps connections open, and systems allow as few as 256 files until asked for more."""
    if sys.platform == "win32":
        return 500  # Windows cannot select on more than 512 sockets.
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * CONNECTIONS if hard == resource.RLIM_INFINITY else min(hard, 2 * CONNECTIONS)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    return min(CONNECTIONS, resource.getrlimit(resource.RLIMIT_NOFILE)[0] * 3 // 4)


def _own_addresses() -> list[str]:
    import psutil

    found = [one for card in psutil.net_if_addrs().values() for one in card if one.family == socket.AF_INET]
    return sorted((one.address for one in found), key=lambda address: ip_address(address).is_loopback)
