"""500 raters answer every 1.5 s for five minutes, on loopback, while analyses run one after another.

Each rater does what the page does: it fetches every image and the list of items, and saves each answer by
itself. Raters, server, workers and database share this machine. At the end the server is killed, and the
visits in the database are compared with those that were acknowledged.
"""

import argparse
import math
import random
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import numpy as np

from tests.support.pictures import vocabularies
from tests.support.scripted import Crowd, ScriptedRater, api_client, job_result, launch, stored_visits
from tests.support.services import Postgres, Redis
from tests.support.site import Site

PACE_SECONDS = 1.5
PAGE_ITEMS = 25
SETUPS = {
    "embedded": "SQLite, one process",
    "embedded-2": "SQLite, `--processes 2`",
    "production": "PostgreSQL, Redis, two web processes, a worker",
}


def start(stack: ExitStack, setup: str) -> Site:
    environment = {}
    if setup == "production":
        database, broker = stack.enter_context(Postgres()), stack.enter_context(Redis())
        environment = {"DATABASE_URL": database.new_database(), "REDIS_URL": broker.url}
    site = stack.enter_context(Site(stack.enter_context(tempfile.TemporaryDirectory()), **environment))
    site.serve("--processes", 1 if setup == "embedded" else 2)
    if setup == "production":
        site.start("worker", "--processes", 1)
        site.start("scheduler")
    return site


def rate(rater: ScriptedRater, first: float, answers: int) -> list[float]:
    """Seconds from when each answer was due to when it was acknowledged, so that falling behind shows."""
    # Real raters are not in step, so they do not all ask for their next items in the same second.
    delays, phase = [], random.Random(rater.code).randrange(PAGE_ITEMS)
    for position in range(answers):
        due = first + position * PACE_SECONDS
        time.sleep(max(0, due - time.monotonic()))
        block = rater.answer()[0]["block"]
        delays.append(time.monotonic() - due)
        if position % PAGE_ITEMS == phase:
            rater.request(f"items/{block}/{position // PAGE_ITEMS}")
        rater.request(f"images/{block}/{position}")
    return delays


def keep_analysing(api: httpx.Client, stop: threading.Event) -> int:
    finished = 0
    while not stop.is_set():
        job_result(api, api.post("/api/studies/paper/analyses/"))
        finished += 1
    return finished


def prepare(site: Site, raters: int, answers: int) -> Crowd:
    """The first paper's study, simulated, for the analyses, and one for the crowd."""
    launch(site, images=600, slug="paper", vocabularies=vocabularies(5, 5))
    site.run("study", "simulate", "paper")
    design = {"kind": "everyone", "raters": raters, "subset_size": answers}
    return Crowd(site.port, launch(site, images=answers, design=design))


def measure(site: Site, crowd: Crowd, answers: int) -> str:
    """The cells of a row of the table."""
    before, raters, stop = stored_visits(site), len(crowd.raters), threading.Event()
    for rater in crowd.raters:
        rater.insist("start", {})
    with api_client(site) as api, ThreadPoolExecutor(raters + 1) as pool:
        analyses = pool.submit(keep_analysing, api, stop)
        began = time.monotonic() + 1
        firsts = [began + PACE_SECONDS * number / raters for number in range(raters)]
        try:
            delays = np.concatenate(list(pool.map(rate, crowd.raters, firsts, [answers] * raters)))
        finally:
            stop.set()
    site.kill(children=True)
    stored, expected = stored_visits(site), sorted(before + crowd.acknowledged)
    lost = len({key for key, _ in expected} - {key for key, _ in stored})
    if not lost and stored != expected:
        raise RuntimeError("The stored visits differ from those that were sent.")
    waits = " / ".join(f"{1000 * delay:,.0f}" for delay in np.percentile(delays, [50, 95, 100]))
    return f"{raters} | {len(delays):,} | {len(crowd.failures)} | {lost} | {waits} | {analyses.result()}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="15 s instead of five minutes")
    parser.add_argument("--setup", choices=SETUPS, action="append", help="default: production")
    parser.add_argument("--raters", type=int, default=500)
    given = parser.parse_args()
    answers = math.ceil((15 if given.quick else 300) / PACE_SECONDS)
    print(
        "| Set-up | Raters | Answers | Failed | Lost | Wait for a save, median / p95 / most (ms) | Analyses |"
    )
    print("|---|---|---|---|---|---|---|")
    for setup in given.setup or ["production"]:
        with ExitStack() as stack:
            site = start(stack, setup)
            cells = measure(site, prepare(site, given.raters, answers), answers)
        print(f"| {SETUPS[setup]} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
