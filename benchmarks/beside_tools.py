"""Import, analysis, export and restart beside Potato and Label Studio: 600 images, 17 raters, 10,200 answers.

Each tool runs on its default server and is driven through its HTTP API. Each figure is a median of three.
"""

import csv
import io
import shutil
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.researcher import CREDENTIALS, Researcher
from benchmarks.tools.label_studio import LabelStudio
from benchmarks.tools.ours import SLUG, Raterlab
from benchmarks.tools.potato import Potato
from benchmarks.tools.tool import CONCEPTS, Tool, write_images
from tests.support.site import Site

Answers = list[list[list[str]]]
Times = dict[str, float]
GOALS = [
    ("Import of the images", "Label Studio", 1),
    ("Analysis with intervals", "Potato", 10),
    ("The same, first after a restart", "Potato", 10),
    ("Export", "Potato", 2),
    ("Export", "Label Studio", 10),
    ("Restart to first page", "Potato", 2),
]


def timed(work: Callable[[], object], before: Callable[[], object] = lambda: None) -> float:
    times = []
    for _ in range(3):
        before()
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return median(times)


def restart(tool: Tool) -> float:
    return timed(tool.start, before=tool.stop)


def analyses(tool: Tool, work: Callable[[], object]) -> Times:
    """Both tools work the statistics out anew at each call."""
    first = timed(work, before=lambda: (tool.stop(), tool.start()))
    return {"The same, first after a restart": first, "Analysis with intervals": timed(work)}


def ours(folder: Path, images: Path, raters: int) -> tuple[Times, Answers]:
    tool = Raterlab(folder, images, seats=raters)
    tool.ready_path = "/sign-in/"
    tool.table("study", "simulate", SLUG)
    archive, numbers = Path(shutil.make_archive(str(folder / "images"), "zip", images)), count()
    with tool, tool.client() as client:
        researcher = Researcher(client, *Site(folder).python(CREDENTIALS))

        def import_images() -> None:
            slug = researcher.post("studies/", json={"title": f"Import {next(numbers)}"})["slug"]
            researcher.upload(slug, archive)

        export = f"/api/studies/{SLUG}/downloads/judgements.csv"
        times = {
            "Import of the images": timed(import_images),
            "Export": timed(lambda: researcher.fetch(export)),
            **analyses(tool, lambda: researcher.post(f"studies/{SLUG}/analyses/")),
            "Restart to first page": restart(tool),
        }
        ticked: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for row in csv.DictReader(io.StringIO(client.get(export).text)):
            ticked[row["item"]][row["rater"]] += [row["concept"]] * int(row["value"])
    # Potato stores no answer with nothing ticked, so the peers get one tick in its place.
    return times, [[one or [CONCEPTS[0]] for one in ticked[item].values()] for item in sorted(ticked)]


def potato(folder: Path, images: list[Path], answers: Answers) -> Times:
    with Potato(folder, images) as tool:
        for rater in range(len(answers[0])):
            with closing(tool.rater(f"rater{rater}")) as client:
                for item, by_rater in enumerate(answers):
                    path, body = tool.save_request(item, by_rater[rater])
                    client.post(path, json=body).raise_for_status()
        return {
            **analyses(tool, tool.agreement),
            "Export": timed(tool.export),
            "Restart to first page": restart(tool),
        }


def label_studio(folder: Path, images: list[Path], answers: Answers) -> Times:
    with LabelStudio(folder) as tool:
        times = {"Import of the images": timed(lambda: tool.import_images(images))}
        tool.import_answers(answers)
        return times | {"Export": timed(tool.export)}


def main() -> None:
    items, raters = (40, 3) if "--quick" in sys.argv else (600, 17)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        images = write_images(folder / "images", items)
        own, answers = ours(folder / "ours", folder / "images", raters)
        peers = {
            "Potato": potato(folder / "potato", images, answers),
            "Label Studio": label_studio(folder / "label-studio", images, answers),
        }
    print("| Work | Raterlab | Peer | Ratio | Goal |\n|---|---|---|---|---|")
    for work, peer, goal in GOALS:
        theirs = peers[peer][work]
        print(f"| {work} | {own[work]:.3f} s | {peer} {theirs:.2f} s | {theirs / own[work]:.1f}× | {goal}× |")


if __name__ == "__main__":
    main()
