"""Lets saves that arrive together share one commit.

SQLite takes one writer at a time, makes the others poll with growing sleeps, and syncs the disk for each. So
the thread whose turn it is writes for all that wait. PostgreSQL groups commits by itself.
"""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from threading import Lock
from typing import Any, TypeVar

from django.db import connection, transaction

T = TypeVar("T")
_waiting: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
_turn = Lock()


def committed(work: Callable[[], T]) -> T:
    """The result of `work`, once on disk. It may run in another thread, and again after a rollback."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return transaction.atomic(work)()
    own: Future[T] = Future()
    _waiting.append((work, own))
    with _turn:
        if not own.done():
            taken = [_waiting.popleft() for _ in range(len(_waiting))]
            # Where a group failed, its leader got the error, and the others try again in their own turn.
            group = [(work, own), *(entry for entry in taken if entry[1] is not own)]
            with transaction.atomic():
                results = [one() for one, _ in group]
            for (_, future), result in zip(group, results, strict=True):
                future.set_result(result)
    return own.result()
