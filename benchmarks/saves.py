"""Answers saved per second by 16 clients at once, beside Potato and Label Studio.

Each tool runs its default server. Raterlab commits every request to disk before it answers, and its count
is checked against its database after a `kill -9`.
"""

import argparse
import http.client
import itertools
import json
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.tools.label_studio import LabelStudio
from benchmarks.tools.potato import Potato
from benchmarks.tools.tool import CONCEPTS, write_images
from tests.support.scripted import Crowd, launch, stored_visits
from tests.support.site import Site

CLIENTS = 16
IMAGES = 600


def per_second(savers: Sequence[Callable[[], object]], seconds: float) -> float:
    """Calls of all the savers, each in a thread of its own, after one call each to warm up."""

    def repeat(save: Callable[[], object]) -> int:
        calls = 0
        while time.perf_counter() < start + seconds:
            save()
            calls += 1
        return calls

    with ThreadPoolExecutor(len(savers)) as pool:
        list(pool.map(lambda save: save(), savers))
        start = time.perf_counter()
        return sum(pool.map(repeat, savers)) / (time.perf_counter() - start)


def ours(folder: Path, seconds: float) -> tuple[float, float]:
    """Answers per second, singly and in batches of ten."""
    with Site(folder) as site:
        design = {"kind": "everyone", "raters": CLIENTS, "subset_size": IMAGES}
        vocabulary = {"name": "Scenes", "concepts": [{"name": name} for name in CONCEPTS]}
        crowd = Crowd(site.port, launch(site, images=IMAGES, design=design, vocabularies=[vocabulary]))
        site.serve()
        for rater in crowd.raters:
            rater.insist("start", {})
        single = per_second([rater.answer for rater in crowd.raters], seconds)
        batched = 10 * per_second([partial(rater.answer, 10) for rater in crowd.raters], seconds)
        site.kill()
        if crowd.failures or stored_visits(site) != crowd.acknowledged:
            raise RuntimeError(f"Answers failed or were lost: {set(crowd.failures)}\n{site.log}")
    return single, batched


def peer(tool: Potato | LabelStudio, seconds: float) -> float:
    """Through the same light client as ours. Only successes count."""
    statuses: list[int] = []

    def saver(number: int) -> Callable[[], None]:
        with closing(tool.rater(f"rater{number}")) as client:
            headers = dict(client.build_request("POST", "/").headers) | {"content-type": "application/json"}
        del headers["content-length"]
        connection = http.client.HTTPConnection("127.0.0.1", tool.port, timeout=120)
        items = itertools.count(number * IMAGES // CLIENTS)

        def save() -> None:
            item = next(items) % IMAGES
            path, body = tool.save_request(item, CONCEPTS[: 1 + item % 3])
            connection.request("POST", path, json.dumps(body).encode(), headers)
            response = connection.getresponse()
            response.read()
            statuses.append(response.status)

        return save

    rate = per_second([saver(number) for number in range(CLIENTS)], seconds)
    return rate * sum(status in (200, 201) for status in statuses) / len(statuses)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="3 s each, and Potato as the only peer")
    quick = parser.parse_args().quick
    seconds = 3 if quick else 15
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        images = write_images(folder / "images", IMAGES)
        single, batched = ours(folder / "ours", seconds)
        with Potato(folder / "potato", images) as potato:
            rate = peer(potato, seconds)
        rows = [
            ("One answer a request", single, "Potato", rate, 2),
            ("Batches of ten", batched, "Potato", rate, 10),
        ]
        if not quick:
            with LabelStudio(folder / "label-studio") as studio:
                studio.import_images(images)
                rows.insert(1, ("One answer a request", single, studio.name, peer(studio, seconds), 25))
    print("| Saves per second, 16 clients | Raterlab | Peer | Ratio | Goal |\n|---|---|---|---|---|")
    for work, own, name, theirs, goal in rows:
        print(f"| {work} | {own:,.0f} | {name} {theirs:,.0f} | {own / theirs:.1f}× | {goal}× |")


if __name__ == "__main__":
    main()
