"""The data folder and the secret in it. Imports no Django, since the settings depend on it."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from studies.errors import InputError


def data_folder() -> Path:
    """Made on first use, for its owner's eyes only."""
    folder = Path(os.environ.get("RATERLAB_DATA") or user_data_path("raterlab", appauthor=False))
    folder = folder.expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{folder} cannot be the data folder: {error.strerror}. Set RATERLAB_DATA to another folder."
        ) from error
    return folder


def read_secret(folder: Path) -> str:
    path = folder / "secret"
    if not path.exists():
        with FileLock(folder / "secret.lock"):
            if not path.exists():
                write_secret(folder, secrets.token_urlsafe(50))
    return path.read_text().strip()


def write_secret(folder: Path, secret: str) -> None:
    """Whole or not at all, so that neither a crash nor another process meets half a secret."""
    partial = folder / "secret.partial"
    partial.touch(mode=0o600)
    with partial.open("w") as file:
        file.write(secret)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(folder / "secret")
