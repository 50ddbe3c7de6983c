"""The data card: a README whose front matter tells `datasets` how to load the folder."""

import json
import re

from studies.reports.dataset.types import FIELDS, IMAGE_FIELD, About
from studies.reports.outline import SIMULATED
from studies.reports.text import one_line


def data_card(about: About, items: int) -> str:
    fields = ({"image": IMAGE_FIELD} if about.has_images else {}) | FIELDS
    lines = [
        "---",
        # JSON is YAML, and quotes whatever needs it.
        *(f"{key}: {json.dumps(value)}" for key, value in _front_matter(about).items()),
        "---",
        "",
        f"# {_plain(about.title)}",
        "",
        *([f"**{SIMULATED}**", ""] if about.simulated else []),
        f"{items:,} labelled items, from analysis {about.version} of {about.date}. A label is positive or "
        f"negative where its probability is at least {about.threshold:g}, and uncertain otherwise. A "
        "researcher's decision stands above the raters'. To load the unpacked folder:",
        "",
        "```python",
        "from datasets import load_dataset",
        "",
        'data = load_dataset("path/to/this/folder", split="train")',
        "```",
        "",
        "## Concepts",
        "",
        "| Place in the lists | Concept | Definition |",
        "|---|---|---|",
        *(
            f"| {place} | {_plain(name)} | {_plain(text)} |"
            for place, (name, text) in enumerate(about.concepts)
        ),
        "",
        "## Fields",
        "",
        "| Field | Meaning |",
        "|---|---|",
        *(f"| `{name}` | {meaning} |" for name, meaning in fields.items()),
        "",
        "## How the labels were made",
        "",
        _plain(about.methods),
        "",
        "## Limits and rights",
        "",
        "The labels are estimates from the raters' answers, and share any mistake that the raters share. "
        "Raters appear under pseudonyms. The items keep the rights of their sources: whoever publishes this "
        "data set has to add the licence and the credits.",
    ]
    return "\n".join([*lines, ""])


def _front_matter(about: About) -> dict[str, object]:
    paths = [about.data_file, "images/*"] if about.has_images else [about.data_file]
    return {
        "pretty_name": one_line(about.title),
        "language": [about.language.split("-")[0].lower()],
        "annotations_creators": ["machine-generated" if about.simulated else "other"],
        "task_categories": ["image-classification" if about.has_images else "text-classification"],
        "configs": [{"config_name": "default", "data_files": [{"split": "train", "path": paths}]}],
    }


def _plain(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"([\\`*_\[\]<>|#&!~$])", r"\\\1", one_line(text))
