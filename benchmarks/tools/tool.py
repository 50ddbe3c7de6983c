"""What the tools have in common, and the task that each is given: small JPEGs and five check boxes."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Self

import httpx
import numpy as np
from PIL import Image

from tests.support.services import free_port
from tests.support.waiting import wait_for

CONCEPTS = ("Outdoor", "Sky", "Studio", "Building", "Vegetation")


def write_images(folder: Path, count: int) -> list[Path]:
    """JPEGs of 352 × 240 that weigh about as much as photographs do."""
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    paths = [folder / f"frame{number:05}.jpg" for number in range(count)]
    for path in paths:
        coarse = Image.fromarray(random.integers(256, size=(30, 44, 3), dtype=np.uint8))
        coarse.resize((352, 240), Image.Resampling.BICUBIC).save(path, quality=75)
    return paths


class Tool:
    """A server in a scratch folder. `with` starts and stops it; `stop` and `start` keep its data."""

    name: str
    ready_path = "/"
    # What a browser must not ask this tool for.
    blocked_addresses: tuple[str, ...] = ()

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process: subprocess.Popen[bytes] | None = None

    def command(self) -> list[str | Path]:
        raise NotImplementedError

    def environment(self) -> dict[str, str]:
        return {}

    def start(self) -> None:
        """Returns once the first page is served."""
        inherited = {name: os.environ[name] for name in ("PATH", "LANG") if name in os.environ}
        log = self.folder / "log"
        with log.open("a") as output:
            process = self.process = subprocess.Popen(
                self.command(),
                env=inherited | {"HOME": str(self.folder)} | self.environment(),
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        with self.client() as client:
            wait_for(lambda: process.poll() is not None or self._answers(client), seconds=600)
        if process.poll() is not None:
            raise RuntimeError(f"{self.name} did not start:\n{log.read_text()[-3000:]}")

    def stop(self) -> None:
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    def __enter__(self) -> Self:
        # The server has a session of its own, and would outlive a benchmark that is ended without unwinding.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def client(self, headers: dict[str, str] | None = None) -> httpx.Client:
        return httpx.Client(base_url=self.url, headers=headers, trust_env=False, verify=False, timeout=600)

    def _answers(self, client: httpx.Client) -> bool:
        with suppress(httpx.TransportError):
            return client.get(self.ready_path).status_code < 500
        return False
