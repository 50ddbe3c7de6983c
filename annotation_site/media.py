from pathlib import Path
from typing import IO, Any

from django.core.files.storage import FileSystemStorage


class DiskStorage(FileSystemStorage):
    def _save(self, name: str, content: IO[Any]) -> str:
        """Django leaves the part that it wrote behind, which would keep a full disk full."""
        try:
            saved: str = super()._save(name, content)  # type: ignore[misc]
        except OSError:
            if Path(self.path(name)).is_file():
                self.delete(name)
            raise
        return saved
