"""Potato, on its default server. It reads its items as it starts."""

import json
import shutil
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import httpx
from playwright.sync_api import Page

from benchmarks.peers import peer_environment
from benchmarks.tools.tool import CONCEPTS, Tool

ADMIN = {"X-API-Key": "benchmark-admin-key"}
SCHEME = {
    "annotation_type": "multiselect",
    "name": "concepts",
    "description": "Tick all that apply",
    "labels": CONCEPTS,
    "sequential_key_binding": True,
}
CONFIG = {
    "annotation_task_name": "Benchmark",
    "task_dir": ".",
    "output_annotation_dir": "output",
    "data_files": ["items.jsonl"],
    "item_properties": {"id_key": "id", "text_key": "text"},
    "instance_display": {"fields": [{"key": "image", "type": "image"}]},
    "annotation_schemes": [SCHEME],
    "user_config": {"allow_all_users": True},
    "admin_api_key": ADMIN["X-API-Key"],
}


class Potato(Tool):
    name = "Potato"
    next_key = "ArrowRight"
    image_address = "/media/"

    def __init__(self, folder: Path, images: Sequence[Path]) -> None:
        super().__init__(folder)
        self.bin = peer_environment("potato-annotation", "potato-annotation==2.12.1")
        self.items = [image.stem for image in images]
        (folder / "media").mkdir()
        for image in images:
            shutil.copy(image, folder / "media")
        rows = ({"id": image.stem, "text": image.stem, "image": f"/media/{image.name}"} for image in images)
        (folder / "items.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        # JSON is YAML too.
        (folder / "config.yaml").write_text(json.dumps(CONFIG))

    def command(self) -> list[str | Path]:
        return [self.bin / "potato", "start", "config.yaml", "--host", "127.0.0.1", "-p", str(self.port)]

    def rater(self, name: str) -> httpx.Client:
        """A new rater, signed in. Every rater is given every item."""
        client, account = self.client(), {"email": name, "pass": "a long password"}
        client.post("/register", data=account)
        client.post("/auth", data=account)
        client.get("/annotate").raise_for_status()
        return client

    def save_request(self, item: int, labels: Sequence[str]) -> tuple[str, dict[str, Any]]:
        """The path and JSON body of one answer. Potato stores none that has nothing ticked."""
        ticks = {f"concepts:{label}": label for label in labels}
        return "/updateinstance", {"instance_id": self.items[item], "annotations": ticks}

    def export(self) -> str:
        """CSV with a row per answer."""
        with self.client(ADMIN) as admin:
            done = admin.post("/admin/api/export", json={"format": "csv"}).raise_for_status().json()
        return (self.folder / done["files_written"][0]).read_text()

    def agreement(self) -> Any:
        with self.client(ADMIN) as admin:
            return admin.get("/admin/api/agreement").raise_for_status().json()

    def open_page(self, page: Page, rater: str) -> None:
        with closing(self.rater(rater)) as client:
            page.context.add_cookies(
                [{"name": n, "value": v, "url": self.url} for n, v in client.cookies.items()]
            )
        page.goto(f"{self.url}/annotate", wait_until="commit")

    def recorded_ms(self, rater: str) -> list[float]:
        """The time on each item, in the order rated."""
        state = json.loads((self.folder / "output" / rater / "user_state.json").read_text())
        seen = state["instance_id_to_behavioral_data"]
        return [seen[item]["total_time_ms"] for item in state["instance_id_ordering"] if item in seen]
