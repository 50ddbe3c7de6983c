"""Label Studio, on its default server and SQLite. Its raters all use the one account."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import httpx
from playwright.sync_api import Page

from benchmarks.peers import peer_environment
from benchmarks.tools.tool import CONCEPTS, Tool

EMAIL, PASSWORD, TOKEN = "owner@example.org", "a long password", "benchmarktoken"
FILES_PER_IMPORT = 100
CHOICES = "".join(f'<Choice value="{name}"/>' for name in CONCEPTS)
LAYOUT = (
    '<View><Image name="image" value="$image"/>'
    f'<Choices name="concepts" toName="image" choice="multiple">{CHOICES}</Choices></View>'
)


class LabelStudio(Tool):
    name = "Label Studio"
    ready_path = "/user/login/"
    next_key = "Control+Enter"
    image_address = "/upload/"
    # The server would fetch these tips from the internet.
    blocked_addresses = ("*heidi-tips*",)

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.bin = peer_environment("label-studio", "label-studio==1.23.2")
        self.project, self.tasks, self._answers_before = 0, list[int](), 0

    def command(self) -> list[str | Path]:
        address = ["--internal-host", "127.0.0.1", "-p", str(self.port)]
        account = ["--username", EMAIL, "--password", PASSWORD, "--user-token", TOKEN]
        return [
            self.bin / "label-studio",
            "start",
            "--no-browser",
            *address,
            *account,
            "--enable-legacy-api-token",
        ]

    def environment(self) -> dict[str, str]:
        return {
            "LABEL_STUDIO_BASE_DATA_DIR": str(self.folder),
            "COLLECT_ANALYTICS": "false",
            "SENTRY_DSN": "",
            "FRONTEND_SENTRY_DSN": "",
            "LATEST_VERSION_CHECK": "false",
            "FEATURE_FLAGS_OFFLINE": "true",
        }

    def import_images(self, images: Sequence[Path]) -> None:
        """Makes a new project of them, which the other methods then use."""
        self.tasks = []
        with self.rater() as api:
            made = api.post("/api/projects/", json={"title": "Benchmark", "label_config": LAYOUT})
            self.project = made.raise_for_status().json()["id"]
            for start in range(0, len(images), FILES_PER_IMPORT):
                files = {i.name: (i.name, i.read_bytes()) for i in images[start : start + FILES_PER_IMPORT]}
                done = api.post(f"/api/projects/{self.project}/import?return_task_ids=true", files=files)
                self.tasks += done.raise_for_status().json()["task_ids"]

    def import_answers(self, answers: Sequence[Sequence[Sequence[str]]]) -> None:
        """Adds tasks with their answers, by item and rater. Saving thousands singly takes too long."""
        tasks = [
            {"data": {"image": f"/{item}.jpg"}, "annotations": [_annotation(labels) for labels in by_rater]}
            for item, by_rater in enumerate(answers)
        ]
        with self.rater() as api:
            api.post(f"/api/projects/{self.project}/import", json=tasks).raise_for_status()

    def rater(self, name: str = "") -> httpx.Client:
        return self.client({"Authorization": f"Token {TOKEN}"})

    def save_request(self, item: int, labels: Sequence[str]) -> tuple[str, dict[str, Any]]:
        """The path and JSON body of one answer."""
        return f"/api/tasks/{self.tasks[item]}/annotations/", _annotation(labels)

    def export(self) -> str:
        """CSV with a row per answer."""
        return self._export("CSV").text

    def open_page(self, page: Page, rater: str) -> None:
        with self.client() as client:
            client.get(self.ready_path)
            form = {"email": EMAIL, "password": PASSWORD, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
            client.post(self.ready_path, data=form)
            page.context.add_cookies(
                [{"name": n, "value": v, "url": self.url} for n, v in client.cookies.items()]
            )
        self._answers_before = len(self._annotations())
        page.goto(f"{self.url}/projects/{self.project}/data?labeling=1", wait_until="commit")

    def recorded_ms(self, rater: str) -> list[float]:
        """The time on each item since the page was opened, in the order rated."""
        return [one["lead_time"] * 1000 for one in self._annotations()[self._answers_before :]]

    def _annotations(self) -> list[Any]:
        found = (one for task in self._export("JSON").json() for one in task["annotations"])
        return sorted(found, key=lambda one: one["id"])

    def _export(self, kind: str) -> httpx.Response:
        with self.rater() as api:
            return api.get(f"/api/projects/{self.project}/export?exportType={kind}").raise_for_status()


def _annotation(labels: Sequence[str]) -> dict[str, Any]:
    choice = {
        "from_name": "concepts",
        "to_name": "image",
        "type": "choices",
        "value": {"choices": list(labels)},
    }
    return {"result": [choice], "lead_time": 1.0}
